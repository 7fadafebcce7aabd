"""Transports written in Python, such as PYNQ's, under the C driver."""

from __future__ import annotations

import abc
import time
from typing import Any, Literal

from falcon_fpga import _native


class Transport(abc.ABC):
    """Access to one falcon_accel: its registers and one DMA buffer.

    Methods are called one at a time, from any thread that uses the Accelerator, and must not call
    it. An exception in one fails the operation with a BackendError that has it as its cause.
    """

    name: str
    #: A writable, contiguous buffer, 64-byte aligned. 1 MiB suits any design.
    memory: Any
    memory_bus_address: int
    #: How it is mapped. The driver keeps a "cached" buffer coherent by itself.
    memory_type: Literal["device", "write-combining", "cached"] = "device"
    #: The registers' physical address, which names the lock that keeps other processes out.
    #: 0 for a private simulation.
    register_address: int = 0
    #: The registers as a writable buffer, if they are mapped into this process. The driver then
    #: reaches them itself, and does not call read32 and write32.
    registers: Any = None
    #: In place of wait(): the UIO device that the interrupt reaches. If an axi_intc lies between,
    #: its registers as a writable buffer, and the number of its input.
    interrupt_device: str | None = None
    interrupt_controller: Any = None
    interrupt_input: int = 0

    @abc.abstractmethod
    def read32(self, offset: int) -> int: ...

    @abc.abstractmethod
    def write32(self, offset: int, value: int) -> None: ...

    def sync_for_device(self, offset: int, size: int) -> None:  # noqa: B027
        """Makes the processor's writes to this part of the buffer visible to the accelerator."""

    def sync_for_cpu(self, offset: int, size: int) -> None:  # noqa: B027
        """Makes the accelerator's writes to this part of the buffer visible to the processor."""

    def wait(self, seconds: float) -> bool | None:
        """Returns when the interrupt line is high or the time is up, or sooner. This one polls.

        One that listens returns whether the interrupt came, so that a lost one is reported.
        """
        time.sleep(min(seconds, 1e-5))
        return None

    def now(self) -> float:
        """The clock for time-outs, in seconds."""
        return time.monotonic()

    def close(self) -> None:  # noqa: B027
        """Frees the buffer. Not called while a timed-out job may still write to it."""


def bridge(transport: Transport) -> _native.Bridge:
    """What a transport leaves as it is, the driver does without entering Python."""
    overridden = [
        name
        for name in ("sync_for_device", "sync_for_cpu", "wait", "now")
        if getattr(getattr(transport, name), "__func__", None) is not _DEFAULTS[name]
    ]
    return _native.Bridge(transport, overridden)


_DEFAULTS = dict(vars(Transport))
