"""Public icon packs, fetched once with npm. Fluent Emoji is by Microsoft (MIT), and Lucide is under ISC."""

import json
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "build" / "packs"
EMOJI, LUCIDE = "fluent-emoji-flat@1.2.6", "lucide@1.2.164"


def open_package(package: str) -> tarfile.TarFile:
    archive = FOLDER / f"{re.sub('[@/]', '-', package.removeprefix('@'))}.tgz"
    if not archive.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=FOLDER) as aside:  # Another worker must not meet half a file.
            subprocess.run(["npm", "pack", "--silent", package], cwd=aside, check=True, stdout=subprocess.DEVNULL)
            Path(aside, archive.name).replace(archive)
    return tarfile.open(archive)


def icons_of(pack: str) -> dict[str, str]:
    """An Iconify pack's icons by name, each as SVG in a square of 100 units. One-color icons are in `currentColor`."""
    with open_package(f"@iconify-json/{pack}") as files:
        listing = json.load(files.extractfile("package/icons.json"))
    icons = {}
    for name, icon in sorted(listing["icons"].items()):
        width, height = (icon.get(key, listing.get(key, 16)) for key in ("width", "height"))
        if not icon.get("hidden"):
            place = f"translate(50 50) scale({100 / max(width, height)}) translate({-width / 2} {-height / 2})"
            icons[name] = f'<g transform="{place}">{icon["body"]}</g>'
    return icons


def families(icons: dict[str, str], pattern: str = "") -> list[list[str]]:
    """The icons whose names match, grouped by their first word, and the shortest name first."""
    groups: dict[str, list[str]] = {}
    for name in sorted(icons, key=len):
        if re.search(pattern, name):
            groups.setdefault(name.split("-")[0], []).append(name)
    return list(groups.values())
