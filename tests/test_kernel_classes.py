"""mypy cannot see a class that a kernel cimports, and Cython lets a name that it lacks fail at run time."""

import ast
import re
from pathlib import Path

import lshsk

ROOT = Path(lshsk.__file__).parent
KERNELS = [path for path in sorted(ROOT.rglob("*.py")) if path.read_bytes().startswith(b"# cython kernel")]


def members():
    """For each class that a header declares: the words of that header, the methods of its kernel, and its base's."""
    own, bases = {}, {}
    for kernel in (kernel for kernel in KERNELS if kernel.with_suffix(".pxd").exists()):
        module = ".".join(kernel.relative_to(ROOT.parent).with_suffix("").parts)
        header = kernel.with_suffix(".pxd").read_text()
        for name, base in re.findall(r"^cdef class (\w+)\(?(\w*)", header, re.MULTILINE):
            own[module, name] = {*re.findall(r"\w+", header), *re.findall(r" def (\w+)", kernel.read_text())}
            bases[module, name] = base
    by_name = {name: words for (_, name), words in own.items()}
    return {key: words | by_name.get(bases[key], set()) for key, words in own.items()}


def uses(kernel, classes):
    """Each attribute that is taken from a name annotated with a cimported class, and that class."""
    nodes = list(ast.walk(ast.parse(kernel.read_bytes())))
    sources = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    names = {(node.module.removeprefix("cython.cimports."), alias.name) for node in sources for alias in node.names}
    for module, name in names & classes:
        holders = set(re.findall(rf"(\w+): {name}\b", kernel.read_text()))
        for node in nodes:
            if isinstance(node, ast.Attribute) and ast.unparse(node.value).rpartition(".")[2] in holders:
                yield node.attr, (module, name)


def test_a_kernel_uses_only_what_a_cimported_class_has():
    known = members()
    used = [(kernel.name, *use) for kernel in KERNELS for use in uses(kernel, known.keys())]
    assert ("voxel_coder.py", "split", ("lshsk.files.stored.range_coder", "RangeCoder")) in used
    assert [(kernel, attribute) for kernel, attribute, owner in used if attribute not in known[owner]] == []
