"""The errors that a user can put right. The command line prints them without a traceback."""


class GlassgapError(Exception):
    """Base of every error whose message names a cause and what to do about it."""


class InputError(GlassgapError, ValueError):
    """A table, an option, a recipe or a search space cannot be used as given."""


class TaskError(GlassgapError):
    """A task raised, ran out of time, or took its worker down with it."""

    @classmethod
    def of(cls, cause: Exception) -> TaskError:
        error = cls(f"{type(cause).__name__}: {cause}")
        error.__cause__ = cause
        return error


class StoreError(GlassgapError):
    """The tracking store cannot be reached, or does not hold what was asked for."""
