"""The package's exceptions: one for each failure that the C library distinguishes."""

from __future__ import annotations

from typing import Any


class FalconError(Exception):
    """The base of every error that the driver reports. Its text names the cause."""

    #: From a batch: each request's result, or a Failed. Otherwise None.
    results: list[Any] | None = None


class Failed:
    """Stands in a batch's results for a request that had an error."""

    def __init__(self, error: FalconError) -> None:
        self.error = error

    def __repr__(self) -> str:
        return f"Failed(error={self.error!r})"

    def __bool__(self) -> bool:
        """False, so that among verdicts it never passes for a valid signature."""
        return False


class InvalidSignatureError(FalconError, ValueError):
    """A signature is malformed, or was not made for this key and message."""


class ArgumentError(FalconError, ValueError):
    """An argument is out of range, or an object is used after it was closed."""


class ClosedError(ArgumentError):
    """The accelerator, signer or stream has been closed."""


class InvalidKeyError(FalconError, ValueError):
    """A private or public key was refused."""


class ShortBufferError(FalconError, ValueError):
    """A raw job's result does not fit the room that was given."""


class JobError(FalconError, ValueError):
    """The hardware refused a job as malformed."""


class MissingCoreError(FalconError, RuntimeError):
    """The design was built without the core or the scheme that the operation needs."""


class BackendError(FalconError, RuntimeError):
    """The backend is unavailable, or its transport failed."""


class DeviceBusyError(BackendError):
    """Another handle or process holds the device."""


class BitstreamError(BackendError):
    """The device is not a falcon_accel, or not a version that this driver knows."""


class DeviceTimeoutError(FalconError, TimeoutError):
    """A job did not complete in time."""


class BusError(FalconError, RuntimeError):
    """Memory answered the accelerator with an error."""


class DeviceResetError(FalconError, RuntimeError):
    """The accelerator was reset during the job."""


class IntegrityError(FalconError, RuntimeError):
    """A fault was detected, and the output withheld."""


class ResourceError(FalconError, OSError):
    """The operating system gave no memory or no randomness."""


class CancelledError(FalconError, RuntimeError):
    """The call was stopped before this request was done."""


# By falcon_fpga_status; a test holds this against the header.
BY_STATUS: dict[int, type[FalconError]] = {
    1: InvalidSignatureError,
    2: ArgumentError,
    3: InvalidKeyError,
    4: ShortBufferError,
    5: MissingCoreError,
    6: BackendError,
    7: DeviceBusyError,
    8: BitstreamError,
    9: DeviceTimeoutError,
    10: BusError,
    11: DeviceResetError,
    12: JobError,
    13: IntegrityError,
    14: ResourceError,
    15: CancelledError,
    16: ClosedError,
}
