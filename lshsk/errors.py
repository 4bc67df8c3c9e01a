"""The errors that lshsk raises on purpose. Each message is one line that a user can act on."""


class LshskError(Exception):
    """The base of them all."""


class InputError(LshskError):
    """An image, a spec or an option that cannot be used."""


class LimitError(InputError):
    """An input past one of the stated limits."""


class DamagedError(LshskError):
    """A sketch, an index or a model that is cut short or corrupt."""


class VersionError(LshskError):
    """A sketch, an index or a model written by a newer lshsk."""


class WorkerError(LshskError):
    """An input on which a worker process died."""


def explain(error: Exception) -> str:
    """One line for the user."""
    if isinstance(error, LshskError):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror or str(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    return f"a fault in lshsk itself: {error!r} (LSHSK_TRACEBACK=1 shows where)"
