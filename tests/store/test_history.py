"""Whatever an index has been through, it answers as a fresh one does."""

import shutil
import tempfile
from pathlib import Path
from unittest import mock

from drawings import answers, drawing, save
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from lshsk import Index
from lshsk.store import merging, writer

FOLDERS = ["a", "a/deep", "b"]
NAMES = [f"{folder}/{number}.png" for folder in FOLDERS for number in range(4)]
names, folders, seeds = st.sampled_from(NAMES), st.sampled_from(FOLDERS), st.integers(0, 3)


class History(RuleBasedStateMachine):
    """Few drawings under many names, so that ties are common. `disk` and `held` map paths to seeds."""

    @initialize(growth=st.sampled_from([1.01, 8]), waste=st.sampled_from([0.1, 1]))
    def start(self, growth, waste):
        self.patches = [
            mock.patch.multiple(writer, LIGHTEST=0, GROWTH=growth, MAX_WASTE=waste),
            mock.patch.object(merging, "POSTINGS_AT_ONCE", 300),
            mock.patch("os.fsync"),
        ]
        for patch in self.patches:
            patch.start()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.index = Index.create(self.root / "db")
        self.disk, self.held = {}, {}
        for number, name in enumerate(NAMES):
            self.write(name, number % 4)
        self.add("a")

    def under(self, paths, name):
        return {path: seed for path, seed in paths.items() if path.is_relative_to(self.root / name)}

    @rule(name=names, seed=seeds)
    def write(self, name, seed):
        self.disk[save(self.root / name, seed)] = seed

    @rule(name=names)
    def delete(self, name):
        (self.root / name).unlink(missing_ok=True)
        self.disk.pop(self.root / name, None)

    @rule(name=names | folders)
    def add(self, name):
        found = self.under(self.disk, name)
        changes = self.index.add(self.root / name)
        assert changes.added == len(found.keys() - self.held.keys())
        assert changes.unchanged == len(found.items() & self.held.items())
        self.held |= found

    @rule(name=names | folders)
    def remove(self, name):
        found = self.under(self.held, name)
        assert self.index.remove(self.root / name).removed == len(found)
        self.held = {path: seed for path, seed in self.held.items() if path not in found}

    @rule(folder=folders)
    def sync(self, folder):
        self.index.add(self.root / folder, sync=True)
        before = self.under(self.held, folder).keys()
        if before & self.disk.keys():
            self.held = {path: seed for path, seed in self.held.items() if path in self.disk or path not in before}
        self.held |= self.under(self.disk, folder)

    @rule(folder=folders)
    def merge(self, folder):
        Index.create(self.root / "shard").add(self.root / folder)
        self.index.add(self.root / "shard")
        shutil.rmtree(self.root / "shard")
        self.held |= self.under(self.disk, folder)

    @invariant()
    def holds_what_it_should(self):
        assert [member.path for member in self.index] == sorted(map(str, self.held))
        assert len(list((self.root / "db").glob("*.segment"))) == self.index.summary()["segments"]

    def teardown(self):
        if not hasattr(self, "root"):
            return
        try:
            fresh = Index.create(self.root / "fresh")
            fresh.add_images({str(path): drawing(seed) for path, seed in self.held.items()})
            assert answers(self.index, range(4)) == answers(fresh, range(4))
            assert self.index.summary()["dictionary"] == fresh.summary()["dictionary"]
        finally:
            for patch in self.patches:
                patch.stop()
            shutil.rmtree(self.root)


TestHistory = History.TestCase
TestHistory.settings = settings(max_examples=12, stateful_step_count=15)
