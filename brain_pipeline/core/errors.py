"""Expected failures. Each message names its cause and its remedy, and is shown without a traceback."""

IN_USE_ON_WINDOWS = (5, 32, 33)
"""The codes with which Windows refuses a file that another program has open."""


class BrainError(Exception):
    """The work failed, and the published brain is as it was."""

    exit_status = 1


class UsageError(BrainError):
    """The command, an argument or the configuration is wrong."""

    exit_status = 2


class NotFoundError(UsageError):
    """The brain has no such thing as the one that was named."""


class NotCompiledError(BrainError):
    """The brain has no snapshot to read."""

    def __init__(self, message: str = "this brain has not been compiled yet. Run `brain compile` first.") -> None:
        super().__init__(message)


class FormatVersionError(BrainError):
    """Something on disk was written by a newer release."""

    def __init__(self, what: object, found: object, supported: int) -> None:
        super().__init__(
            f"{what} has format version {found}, and this release reads up to version {supported}. "
            "Upgrade brain-pipeline to open it."
        )


class DamageError(BrainError):
    """A file of the brain is missing or does not hold what was written."""


class AuditError(BrainError):
    """The new tables break a rule that every snapshot keeps."""


class SourceFolderError(BrainError):
    """A source folder cannot be listed, so its files cannot be told from deleted ones."""


class ModelError(BrainError):
    """A model cannot be downloaded, loaded or reached."""


class UnreadableSource(Exception):
    """One file cannot be read. It is recorded in `sources`, and costs no other file."""


def install_extra(name: str) -> str:
    """The remedy for a missing extra. A tool that uv or pipx installed has no pip of its own."""
    wanted = f'"brain-pipeline[{name}] @ SOURCE"'
    return f"Run `uv tool install {wanted}`, or the same with pipx or pip; SOURCE is what you installed it from."


def describe(error: BaseException) -> str:
    """Word any failure for a person."""
    if isinstance(error, BrainError):
        return str(error)
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        if getattr(error, "winerror", None) in IN_USE_ON_WINDOWS:
            return (
                f"{error.strerror}{where}. Close any program that has it open, check the permissions, and run it again."
            )
        return f"{error.strerror or error}{where}. Check the disk's free space and the permissions, and run it again."
    return f"{type(error).__name__}: {error}"
