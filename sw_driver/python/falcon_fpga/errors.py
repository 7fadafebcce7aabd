"""The package's exceptions: one for each failure that the C library distinguishes."""

from typing import Any

# By falcon_fpga_status; a test holds this against the header.
BY_STATUS: dict[int, type["FalconError"]] = {}


class FalconError(Exception):
    """The base of every error that the driver reports. Its text names the cause."""

    #: From a batch: each request's result, or a Failed. Otherwise None.
    results: list[Any] | None = None

    def __init_subclass__(cls, status: int = 0) -> None:
        if status:
            BY_STATUS[status] = cls


class Failed:
    """Stands in a batch's results for a request that had an error."""

    def __init__(self, error: FalconError) -> None:
        self.error = error

    def __repr__(self) -> str:
        return f"Failed(error={self.error!r})"

    def __bool__(self) -> bool:
        """False, so that among verdicts it never passes for a valid signature."""
        return False


class InvalidSignatureError(FalconError, ValueError, status=1):
    """A signature is malformed, or was not made for this key and message."""


class ArgumentError(FalconError, ValueError, status=2):
    """An argument is out of range, or an object is used after it was closed."""


class ClosedError(ArgumentError, status=16):
    """The accelerator, signer or stream has been closed."""


class InvalidKeyError(FalconError, ValueError, status=3):
    """A private or public key was refused."""


class ShortBufferError(FalconError, ValueError, status=4):
    """A raw job's result does not fit the room that was given."""


class JobError(FalconError, ValueError, status=12):
    """The hardware refused a job as malformed."""


class MissingCoreError(FalconError, RuntimeError, status=5):
    """The design was built without the core or the scheme that the operation needs."""


class BackendError(FalconError, RuntimeError, status=6):
    """The backend is unavailable, or its transport failed."""


class DeviceBusyError(BackendError, status=7):
    """Another handle or process holds the device."""


class BitstreamError(BackendError, status=8):
    """The device is not a falcon_accel, or not a version that this driver knows."""


class DeviceTimeoutError(FalconError, TimeoutError, status=9):
    """A job did not complete in time."""


class BusError(FalconError, RuntimeError, status=10):
    """Memory answered the accelerator with an error."""


class DeviceResetError(FalconError, RuntimeError, status=11):
    """The accelerator was reset during the job."""


class IntegrityError(FalconError, RuntimeError, status=13):
    """A fault was detected, and the output withheld."""


class ResourceError(FalconError, OSError, status=14):
    """The operating system gave no memory or no randomness."""


class CancelledError(FalconError, RuntimeError, status=15):
    """The call was stopped before this request was done."""
