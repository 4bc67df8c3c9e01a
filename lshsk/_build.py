"""The build step that compiles the kernels: every module whose first line is `# cython kernel`."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension
from setuptools.command.build_ext import build_ext

KERNEL_MARK = b"# cython kernel"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "cpow": True,
    "infer_types": True,
    "auto_pickle": False,
    "legacy_implicit_noexcept": True,  # A cfunc cannot raise: it reports failure by its result.
}
# No fused multiply-add: the same input must give the same bytes on every processor.
UNIX_FLAGS = ["-O3", "-w", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math", "-fno-wrapv"]


class BuildKernels(build_ext):  # type: ignore[misc]
    def finalize_options(self) -> None:
        declared = self.distribution.ext_modules
        if not declared[0].sources:
            kernels = [
                path for path in sorted(Path("lshsk").rglob("*.py")) if path.read_bytes().startswith(KERNEL_MARK)
            ]
            modules = [Extension(".".join(path.with_suffix("").parts), [str(path)]) for path in kernels]
            self.distribution.ext_modules = cythonize(  # type: ignore[no-untyped-call]
                [*declared, *modules],
                build_dir="build",
                compiler_directives=DIRECTIVES,
                shared_utility_qualified_name=declared[0].name,
            )
        super().finalize_options()
        self.parallel = os.cpu_count()

    def build_extension(self, extension: Extension) -> None:
        if self.compiler.compiler_type != "msvc":
            # CFLAGS come before ours, so they cannot change the optimization. These can.
            extension.extra_compile_args = UNIX_FLAGS + os.environ.get("LSHSK_CFLAGS", "").split()
        super().build_extension(extension)
