"""Falcon and SOLMAE on the falcon_accel accelerator, its simulation or its C model."""

# ruff: noqa: E402
from typing import TYPE_CHECKING

# A wheel has the native module here. In a checkout, `make driver` builds it.
__path__.append(f"{__path__[0]}/../../../build/driver/python")

from falcon_fpga.accelerator import Accelerator, NistSeeds, nist_seeds
from falcon_fpga.errors import (
    ArgumentError,
    BackendError,
    BitstreamError,
    BusError,
    CancelledError,
    ClosedError,
    DeviceBusyError,
    DeviceResetError,
    DeviceTimeoutError,
    Failed,
    FalconError,
    IntegrityError,
    InvalidKeyError,
    InvalidSignatureError,
    JobError,
    MissingCoreError,
    ResourceError,
    ShortBufferError,
)
from falcon_fpga.signer import Signer
from falcon_fpga.streams import SignStream, VerifyStream
from falcon_fpga.transport import Transport

if TYPE_CHECKING:
    from falcon_fpga.records import Info, KeyPair
else:

    def __getattr__(name):
        if name not in ("Info", "KeyPair"):
            raise AttributeError(f"module 'falcon_fpga' has no attribute {name!r}")
        from falcon_fpga import records

        return getattr(records, name)


__version__ = "1.1.0"

__all__ = [
    "Accelerator",
    "ArgumentError",
    "BackendError",
    "BitstreamError",
    "BusError",
    "CancelledError",
    "ClosedError",
    "DeviceBusyError",
    "DeviceResetError",
    "DeviceTimeoutError",
    "Failed",
    "FalconError",
    "Info",
    "IntegrityError",
    "InvalidKeyError",
    "InvalidSignatureError",
    "JobError",
    "KeyPair",
    "MissingCoreError",
    "NistSeeds",
    "ResourceError",
    "ShortBufferError",
    "SignStream",
    "Signer",
    "Transport",
    "VerifyStream",
    "nist_seeds",
]
