"""The accelerator, through the C driver."""

from __future__ import annotations

import contextlib
import ctypes
import dataclasses
import importlib
import operator
import os
import weakref
from collections.abc import Iterable
from typing import NamedTuple

from falcon_fpga import _native
from falcon_fpga._device import Device, Handle
from falcon_fpga._native import BytesLike, Output, as_bytes, format_code, sized
from falcon_fpga.errors import ArgumentError, InvalidSignatureError
from falcon_fpga.signer import Signer, sign_batch
from falcon_fpga.streams import File, VerifyStream
from falcon_fpga.transport import Transport

_MAX_TIMEOUT_SECONDS = 4_000_000  # fits 32 bits of milliseconds


@dataclasses.dataclass(frozen=True)
class KeyPair:
    private_key: bytes = dataclasses.field(repr=False)
    public_key: bytes = dataclasses.field(repr=False)
    degree: int


@dataclasses.dataclass(frozen=True)
class Info:
    backend: str
    version: tuple[int, int]  # of the hardware
    signers: int
    keygens: int
    verifiers: int
    counts_cycles: bool
    verifies_after_sign: bool
    piece_bytes: int  # a longer message goes to the hardware in several jobs


class NistSeeds(NamedTuple):
    key_seed: bytes
    nonce: bytes
    sign_seed: bytes


def nist_seeds(seed: BytesLike) -> NistSeeds:
    """For tests only: what NIST's generator yields from the `seed` of a vector in a .rsp file."""
    seed = as_bytes(seed, "the seed")
    if len(seed) != 48:
        raise ArgumentError(f"the seed of a NIST vector has 48 bytes, not {len(seed)}")
    outputs = [ctypes.create_string_buffer(size) for size in (48, _native.NONCE_BYTES, 48)]
    _native.call("nist_seeds", seed, *outputs)
    return NistSeeds(*(output.raw for output in outputs))


def _resolve(backend: str | Transport | None) -> str | Transport | None:
    """Opens the one backend that the C library cannot: PYNQ's, which is written in Python."""
    if backend is None:
        backend = os.environ.get("FALCON_FPGA_BACKEND")
    if not isinstance(backend, str | Transport | None):
        raise TypeError(f"the backend must be a name or a Transport, not {type(backend).__name__}")
    if not isinstance(backend, str) or backend.partition(":")[0] != "pynq":
        return backend
    settings = [
        setting.partition("=") for setting in backend.partition(":")[2].split(",") if setting
    ]
    pynq = importlib.import_module("falcon_fpga.pynq")
    transport: Transport = pynq.open_transport(**{name: value for name, _, value in settings})
    return transport


class Accelerator:
    """One falcon_accel. Threads may share it and its signers.

    `backend` is "model", "rtl", "pynq", "uio" or "xrt", with any settings after a colon, or a
    Transport; by default $FALCON_FPGA_BACKEND. `timeout` is in seconds, for each job.
    """

    def __init__(
        self,
        backend: str | Transport | None = None,
        *,
        timeout: float | None = None,
        verify_after_sign: bool = True,
    ) -> None:
        if timeout is not None and not 0.001 <= timeout <= _MAX_TIMEOUT_SECONDS:
            raise ArgumentError(f"the timeout must be 0.001 to {_MAX_TIMEOUT_SECONDS} seconds")
        flags = 0 if verify_after_sign else _native.SKIP_VERIFY_AFTER_SIGN
        options = _native.Options(
            ctypes.sizeof(_native.Options), flags, round((timeout or 0) * 1e3)
        )
        self._device = Device(_resolve(backend), options)
        self._root = self._device.root
        self._finalizer = weakref.finalize(self, self._device.close, self._root)
        info = _native.Info(ctypes.sizeof(_native.Info))
        self._device.query("get_info", self._root, info)
        self.backend: str = info.backend.decode()
        self.info = Info(
            backend=self.backend,
            version=(info.version_major, info.version_minor),
            signers=info.signers,
            keygens=info.keygens,
            verifiers=info.verifiers,
            counts_cycles=bool(info.counts_cycles),
            verifies_after_sign=bool(info.verifies_after_sign),
            piece_bytes=info.piece_bytes,
        )

    def __repr__(self) -> str:
        return f"<Accelerator on {self.backend}{', closed' if self._root.closed else ''}>"

    def __enter__(self) -> Accelerator:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes every signer and stream, zeroizes the cores and releases the device."""
        self._finalizer()

    @property
    def last_cycles(self) -> int | None:
        """The hardware's count for the own job of this thread's last call; None on the model.

        Summed over a message's pieces or a batch. Reloading a displaced key and verifying after
        signing are not included.
        """
        return getattr(self._device.thread, "cycles", None)

    def generate_keypair(self, degree: int, seed: BytesLike | None = None) -> KeyPair:
        """A key pair of degree 512 or 1024. A seed repeats the reference's key, and is secret."""
        if operator.index(degree) not in (512, 1024):
            raise ArgumentError(f"the degree must be 512 or 1024, not {degree}")
        private_key, public_key = Output(), Output()
        inputs = int(degree), *((None, 0) if seed is None else sized(seed, "the seed"))
        outputs = *private_key.arguments, *public_key.arguments
        self._device.operate("generate_keypair", self._root, *inputs, *outputs)
        return KeyPair(private_key.take(), public_key.take(), int(degree))

    def load_key(self, private_key: BytesLike) -> Signer:
        """Checks and expands a private key. A bad one raises InvalidKeyError, a ValueError."""
        handle = Handle("signer", "signer_close", self._root)
        self._device.create("load_key", handle, *sized(private_key, "the private key"))
        return Signer(self._device, handle, self)

    def public_key_from_private(self, private_key: BytesLike) -> bytes:
        with self.load_key(private_key) as signer:
            return signer.public_key

    def check(
        self,
        public_key: BytesLike,
        message: BytesLike,
        signature: BytesLike,
        format: str | None = None,
    ) -> None:
        """Like verify(), but raises InvalidSignatureError with the reason."""
        self._device.operate(
            "verify",
            self._root,
            format_code(format, allow_any=True),
            *sized(public_key, "the public key"),
            *sized(message, "the message"),
            *sized(signature, "the signature"),
        )

    def verify(
        self,
        public_key: BytesLike,
        message: BytesLike,
        signature: BytesLike,
        format: str | None = None,
    ) -> bool:
        """Whether the signature is valid, in the given format if there is one.

        Any malformed signature gives False. A malformed public key raises InvalidKeyError.
        """
        try:
            self.check(public_key, message, signature, format)
        except InvalidSignatureError:
            return False
        return True

    def verify_stream(
        self, public_key: BytesLike, signature: BytesLike, format: str | None = None
    ) -> VerifyStream:
        """Starts a message that is given in parts: update() for each, then final()."""
        handle = Handle("stream", "stream_free", self._root)
        inputs = *sized(public_key, "the public key"), *sized(signature, "the signature")
        self._device.create("verify_init", handle, format_code(format, allow_any=True), *inputs)
        return VerifyStream(self._device, handle, self)

    def verify_file(
        self, public_key: BytesLike, file: File, signature: BytesLike, format: str | None = None
    ) -> bool:
        """Verifies a path or a binary file object, in bounded memory."""
        with self.verify_stream(public_key, signature, format) as stream:
            stream.update_from(file)
            return stream.final()

    def sign_many(
        self, requests: Iterable[tuple[Signer, BytesLike]], format: str = "compressed"
    ) -> list[bytes]:
        """Signs (signer, message) pairs on all signing cores at once; results are in order."""
        return sign_batch(self._device, requests, format)

    def verify_many(
        self, requests: Iterable[tuple[BytesLike, BytesLike, BytesLike]], format: str | None = None
    ) -> list[bool]:
        """Verifies (public key, message, signature) triples; results are in order."""
        code, triples = format_code(format, allow_any=True), list(requests)
        batch = (_native.VerifyRequest * len(triples))()
        for index, triple in enumerate(triples):
            key, message, signature = (as_bytes(x, f"each part of request {index}") for x in triple)
            batch[index] = _native.VerifyRequest(
                key, len(key), message, len(message), signature, len(signature), code
            )
        with contextlib.suppress(InvalidSignatureError):
            self._device.operate("verify_many", self._root, batch, len(batch))
        return [done.status == 0 for done in batch]

    def zeroize(self) -> None:
        """Wipes the cores. Open signers reload their keys when they next sign."""
        self._device.operate("zeroize", self._root)

    def self_test(self) -> None:
        """Runs a known answer on every core; a wrong one raises IntegrityError."""
        self._device.operate("self_test", self._root)

    def loopback(self, data: BytesLike) -> bytes:
        """Sends data through the DMA engine and back, without any core."""
        pointer, size = sized(data, "the data")
        echo = ctypes.create_string_buffer(size)
        self._device.operate("loopback", self._root, pointer, echo, size)
        return echo.raw

    def clock_cycles(self) -> int | None:
        """The free-running counter of the core clock; None on the model."""
        cycles = ctypes.c_uint64()
        self._device.query("clock_cycles", self._root, cycles)
        return cycles.value if self.info.counts_cycles else None

    def run_job(self, job: BytesLike, result_bytes: int = 8192) -> bytes:
        """For bring-up and tests: runs a job exactly as given, and returns its whole result."""
        result = Output(result_bytes)
        self._device.operate("run_job", self._root, *sized(job, "the job"), *result.arguments)
        return result.take()
