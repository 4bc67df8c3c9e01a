import ast
from pathlib import Path

import lshsk

LAYERS = [
    "errors",
    "notices",
    "workers",
    "batch",
    "core",
    "formats",
    "inputs",
    "search",
    "store",
    "concepts",
    "api",
    "cli",
]


def test_imports_run_one_way():
    root = Path(lshsk.__file__).parent
    against = []
    for path in root.rglob("*.py"):
        own = path.relative_to(root).parts[0].removesuffix(".py")
        imports = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom)]
        names = [node.module.removeprefix("cython.cimports.").split(".") for node in imports]
        used = {name[1] for name in names if name[0] == "lshsk" and len(name) > 1}
        if not own.startswith("_"):
            against += [(path.name, layer) for layer in used if LAYERS.index(layer) > LAYERS.index(own)]
    assert against == []
