"""Transports written in Python, such as PYNQ's, under the C driver."""

from __future__ import annotations

import abc
import ctypes
import threading
import time
from collections.abc import Callable
from typing import Any

from falcon_fpga import _native

_POLL_SECONDS = 20e-6
# Transports whose buffer a timed-out job may still write to. They live as long as the process.
_quarantine: list[Transport] = []


class Transport(abc.ABC):
    """Access to one falcon_accel: its registers and one DMA buffer.

    Methods are called one at a time, from any thread that uses the Accelerator, and must not call
    it. An exception in one fails the operation with a BackendError that has it as its cause.
    """

    name: str
    #: A writable, contiguous buffer, 64-byte aligned. 1 MiB suits any design.
    memory: Any
    memory_bus_address: int
    #: The registers' physical address, which names the lock that keeps other processes out.
    #: 0 for a private simulation.
    register_address: int = 0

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
        time.sleep(min(seconds, _POLL_SECONDS))
        return None

    def now(self) -> float:
        """The clock for time-outs, in seconds."""
        return time.monotonic()

    def close(self) -> None:  # noqa: B027
        """Frees the buffer. Not called while a timed-out job may still write to it."""


class Bridge:
    """A Transport as the C structure, and the exception that one of its methods last raised."""

    def __init__(self, transport: Transport) -> None:
        self._thread = threading.local()  # a failure belongs to the call that ran the callback
        self._seconds = 0.0
        memory = memoryview(transport.memory).cast("B")

        def read32(offset: int, value: Any) -> None:
            value[0] = int(transport.read32(offset))

        def wait(microseconds: int) -> int:
            return _native.NO_INTERRUPT if transport.wait(microseconds / 1e6) is False else 0

        def read_clock() -> None:
            self._seconds = transport.now()

        def now_microseconds(context: int) -> int:
            self._guarded(read_clock)(context)
            return round(self._seconds * 1e6)

        def close(memory_in_use: int) -> None:
            if memory_in_use:
                _quarantine.append(transport)
            else:
                transport.close()

        self.structure = _native.Transport(
            size=ctypes.sizeof(_native.Transport),
            name=transport.name.encode(),
            register_address=int(transport.register_address),
            memory=ctypes.addressof(ctypes.c_char.from_buffer(memory)),
            memory_bytes=len(memory),
            memory_bus_address=int(transport.memory_bus_address),
            read32=_native.Read32(self._guarded(read32)),
            write32=_native.Write32(self._guarded(transport.write32)),
            sync_for_device=_native.Sync(self._guarded(transport.sync_for_device)),
            sync_for_cpu=_native.Sync(self._guarded(transport.sync_for_cpu)),
            wait=_native.Wait(self._guarded(wait, returns=True)),
            now_microseconds=_native.Now(now_microseconds),
            close=_native.Close(self._guarded(close)),
        )

    def _guarded(self, method: Callable[..., Any], returns: bool = False) -> Callable[..., int]:
        def callback(_context: int, *arguments: object) -> int:
            try:
                outcome = method(*arguments)
            except BaseException as failure:  # nothing can unwind through C, not even Ctrl-C
                self._thread.failure = self.take_failure() or failure
                return -1
            return int(outcome) if returns else 0

        return callback

    def take_failure(self) -> BaseException | None:
        failure: BaseException | None = vars(self._thread).pop("failure", None)
        return failure
