"""The exceptions. Bad arguments raise ValueError or TypeError, and bad paths OSError."""


class Error(RuntimeError):
    """The base of failures that come from the machine."""


class NotInstalledError(Error):
    """The library of a compute API, or the worker, is missing."""


class HiddenError(Error):
    """A mask or container hides the GPU from the API."""


class ForkedError(Error):
    """The API was started before a fork, and this is the child."""


class UnsupportedError(Error):
    """The API, driver or architecture has no such thing, or it is not known."""


class DriverError(Error):
    """A driver failed."""


class ShortfallError(Error):
    """Too few GPUs fit, or are free. The message says why each was passed over."""


class LeaseTimeoutError(ShortfallError, TimeoutError):
    """The GPUs did not come free in time."""


class NoSuchDeviceError(Error, IndexError, KeyError, ValueError):
    """No device, or more than one, has that name or number."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would quote it.


class UnknownPropertyError(KeyError, ValueError):
    """No property has that name."""

    def __str__(self) -> str:
        return Exception.__str__(self)


class ExecutionPlacementError(Exception):
    """The operands of an operation are not in one place."""
