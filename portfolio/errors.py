"""Every failure that a user can cause or must act on. Anything else is a bug."""


class RebalancerError(Exception):
    """The message names the cause and, where there is one, the fix."""


class InputError(RebalancerError, ValueError):
    """A setting, file or argument is wrong. Commands exit with status 2."""


class InfeasibleError(InputError):
    """No portfolio meets the constraints; the message names those that conflict."""


class DataError(RebalancerError):
    """Prices are too few, too poor or out of reach to decide on."""


class SolverError(RebalancerError):
    """No solver gave weights that pass the independent check."""


class BlockedError(RebalancerError):
    """The request is valid, but the stored state forbids it now."""


class StorageError(RebalancerError):
    """The database is unreachable or cannot be used by this release."""
