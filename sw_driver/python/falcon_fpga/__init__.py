"""Falcon and SOLMAE on the falcon_accel accelerator, its simulation or its C model."""

# ruff: noqa: E402, F403, F405
from typing import TYPE_CHECKING

# A wheel has the native module here. In a checkout, `make driver` builds it.
__path__.append(f"{__path__[0]}/../../../build/driver/python")

from falcon_fpga._native import Signer, SignStream, VerifyStream
from falcon_fpga.accelerator import Accelerator
from falcon_fpga.errors import *
from falcon_fpga.known_answers import NistSeeds, nist_seeds
from falcon_fpga.transport import Transport

__version__ = "1.2.0"
__all__ = ["Accelerator", "Failed", "SignStream", "Signer", "Transport", "VerifyStream"]
__all__ += ["Info", "KeyPair", "NistSeeds", "nist_seeds"]
__all__ += [name for name in dir() if name.endswith("Error")]

if TYPE_CHECKING:
    from falcon_fpga.records import Info, KeyPair
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'falcon_fpga' has no attribute {name!r}")
        from falcon_fpga import records

        return getattr(records, name)
