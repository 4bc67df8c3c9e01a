"""What a caller may ask of the tracer."""

from dataclasses import dataclass, fields

from lshsk.errors import InputError

DEFAULT_DEGREE = 2
MAX_DEGREE = 5


@dataclass(frozen=True)
class TraceOptions:
    """An option that was not given has its default here, which is None or False."""

    tolerance: float | None = None
    degree: int | None = None

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 <= self.tolerance <= 255:
            raise InputError(f"the tolerance must lie from 0 to 255 levels, not {self.tolerance:g}")
        if self.degree is not None and self.degree not in range(1, MAX_DEGREE + 1):
            raise InputError(f"the degree must lie from 1 to {MAX_DEGREE}, not {self.degree}")

    @property
    def is_default(self) -> bool:
        return all(getattr(self, option.name) is option.default for option in fields(TraceOptions))

    @property
    def max_degree(self) -> int:
        return self.degree or DEFAULT_DEGREE


DEFAULTS = TraceOptions()
