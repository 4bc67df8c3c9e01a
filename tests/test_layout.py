import ast
from pathlib import Path

import lshsk

ROOT = Path(lshsk.__file__).parent
LAYERS = ["errors", "notices", "run", "core", "files", "search", "store", "duplicates", "classification", "api", "cli"]


def imports(path):
    """Each name that a module takes from lshsk, however it is spelled, without the leading `lshsk.`."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if (name := name.removeprefix("cython.cimports.")).startswith("lshsk."):
                    yield name.removeprefix("lshsk.")


def rank(name):
    """What `lshsk` itself exports is the API."""
    layer = name.partition(".")[0]
    return LAYERS.index(layer if layer in LAYERS else "api")


def test_imports_run_one_way():
    modules = {path: ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in ROOT.rglob("*.py")}
    against = [
        (module, name)
        for path, module in modules.items()
        for name in imports(path)
        if not module.startswith("_") and rank(name) > rank(module)
    ]
    assert against == []


def test_geometry_knows_nothing_of_sketches():
    names = {name for path in (ROOT / "core" / "geometry").glob("*.py") for name in imports(path)}
    below = "core.arrays.", "core.geometry.", "core.types.", "core.polynomials."
    assert {name for name in names if not name.startswith(below)} == set()


def test_the_commands_call_the_public_api_and_nothing_else():
    names = {name for path in (ROOT / "cli").glob("*.py") for name in imports(path)}
    assert {name for name in names if not name.startswith("cli.")} <= {*lshsk.__all__, "__version__"}
