"""The accelerator, through the C driver."""

from __future__ import annotations

import ctypes
import dataclasses
import json
import operator
import os
import weakref
from collections.abc import Coroutine, Iterable
from typing import Any, Literal, NamedTuple, overload

from falcon_fpga import _native
from falcon_fpga._batches import Progress, SignBatch, VerifyBatch, is_settled
from falcon_fpga._buffers import LARGE_BYTES, BytesLike, Loans, Output, as_bytes, copied
from falcon_fpga._device import Device
from falcon_fpga._mailbox import Mailboxes
from falcon_fpga._native import format_code
from falcon_fpga.backends import Unchosen
from falcon_fpga.errors import ArgumentError, Failed, InvalidSignatureError
from falcon_fpga.signer import Signer, as_nonce
from falcon_fpga.streams import File, VerifyStream
from falcon_fpga.transport import Transport

Triples = Iterable[tuple[BytesLike, BytesLike, BytesLike]]

_MAX_TIMEOUT_SECONDS = 4_000_000  # fits 32 bits of milliseconds


@dataclasses.dataclass(frozen=True)
class KeyPair:
    private_key: bytes = dataclasses.field(repr=False)
    public_key: bytes = dataclasses.field(repr=False)
    degree: int
    scheme: str = dataclasses.field(default="falcon", repr=False)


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
    schemes: tuple[str, ...] = ("falcon",)
    degrees: tuple[int, ...] = (512, 1024)
    sign_contexts: int = 1  # signatures that each signing core works on at once
    key_slots: int = 1  # keys that each signing core holds
    uses_rings: bool = False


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
    if len({name for name, _, _ in settings}) < len(settings):
        raise ArgumentError(f"a setting is given twice in {backend!r}")
    from falcon_fpga._pynq_board import open_transport

    return open_transport(**{name: value for name, _, value in settings})


class Accelerator:
    """One falcon_accel. Threads may share it and its signers.

    `backend` is "model", "rtl", "pynq", "uio", "xrt" or "server", with any settings after a
    colon, or a Transport; by default $FALCON_FPGA_BACKEND. `timeout` is in seconds, for each job.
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
        self._named = backend
        device = self._device = Device()
        self._mailboxes = Mailboxes(device)
        # At exit other threads may still be in a call, so the handles are then left as they are.
        weakref.finalize(self, device.dispose).atexit = False
        weakref.finalize(self, device.shut_down)
        device.open(_resolve(backend), options)
        self.info = self._read_info()
        self.backend: str = self.info.backend

    def _read_info(self) -> Info:
        info = _native.Info(ctypes.sizeof(_native.Info))
        self._device.query("get_info", self._device.pointer, info)
        return Info(
            backend=info.backend.decode(),
            version=(info.version_major, info.version_minor),
            signers=info.signers,
            keygens=info.keygens,
            verifiers=info.verifiers,
            counts_cycles=bool(info.counts_cycles),
            verifies_after_sign=bool(info.verifies_after_sign),
            piece_bytes=info.piece_bytes,
            schemes=_native.scheme_names(info.schemes),
            degrees=tuple(degree for degree in (512, 1024) if info.degrees & degree),
            sign_contexts=info.sign_contexts,
            key_slots=info.key_slots,
            uses_rings=bool(info.uses_rings),
        )

    @property
    def retired_signers(self) -> int:
        """How many signing cores are out of use after a wrong known answer; see self_test()."""
        info = _native.Info(ctypes.sizeof(_native.Info))
        self._device.query("get_info", self._device.pointer, info)
        return int(info.retired_signers)

    def server_report(self) -> dict[str, Any] | None:
        """The server's counts, queue depth, latency and errors; None on any other backend."""
        if self.backend != "server":
            return None
        report = Output(1 << 16)
        self._device.query("server_report", self._device.pointer, *report.arguments)
        return dict(json.loads(report.take()))

    def __repr__(self) -> str:
        return f"<Accelerator on {self.backend}{', closed' if self._device.is_closed else ''}>"

    def __enter__(self) -> Accelerator:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes every signer and stream, zeroizes the cores and releases the device."""
        try:
            self._device.shut_down()
        except BaseException:
            self._device.shut_down()  # Ctrl-C must not skip the wipe
            raise
        self._mailboxes.close()

    @property
    def last_cycles(self) -> int | None:
        """The hardware's count for the own job of this thread's last call; None on the model.

        Summed over a message's pieces or a batch. Reloading a displaced key and verifying after
        signing are not included.
        """
        return getattr(self._device.thread, "cycles", None)

    def generate_keypair(
        self, degree: int, seed: BytesLike | None = None, *, scheme: str = "falcon"
    ) -> KeyPair:
        """A key pair of degree 512 or 1024, for "falcon" or "solmae". A seed is as secret as it."""
        if operator.index(degree) not in (512, 1024):
            raise ArgumentError(f"the degree must be 512 or 1024, not {degree}")
        if not isinstance(scheme, str) or scheme not in _native.SCHEMES:
            raise ArgumentError(f"the scheme must be 'falcon' or 'solmae', not {scheme!r}")
        self._admit_keys()
        private_key, public_key = Output(), Output()
        with Loans() as loans:
            self._operate(
                "generate_scheme_keypair",
                _native.SCHEMES[scheme],
                int(degree),
                *((None, 0) if seed is None else loans.secret(seed, "the seed")),
                *private_key.arguments,
                *public_key.arguments,
            )
        return KeyPair(private_key.take(), public_key.take(), int(degree), scheme)

    def _admit_keys(self) -> None:
        # GUARD: keys_need_a_chosen_backend
        if isinstance(self._named, Unchosen):
            raise self._named.refusal()

    def _operate(self, name: str, *arguments: object) -> None:
        self._device.operate(name, self._device.pointer, *arguments)

    def load_key(self, private_key: BytesLike) -> Signer:
        """Checks and expands a private key. A bad one raises InvalidKeyError, a ValueError."""
        self._admit_keys()
        return Signer(self._device, self._mailboxes, self, private_key)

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
        code, key = format_code(format, allow_any=True), copied(public_key, "the public key")
        with Loans() as loans:
            inputs = *loans.message(message), *copied(signature, "the signature")
            if inputs[1] <= 16 * LARGE_BYTES:
                return self._operate("verify", code, *key, *inputs)
            batch = VerifyBatch(self._device, loans, is_single=True)  # a batch hears Ctrl-C
            if not batch.fill([(public_key, message, signature)], format).run()[0]:
                raise _native.error_for(_native.INVALID_SIGNATURE, batch.structure.error)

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
        inputs = *copied(public_key, "the public key"), *copied(signature, "the signature")
        code = format_code(format, allow_any=True)
        return VerifyStream(self._device, self, "verify_init", self._device.pointer, code, *inputs)

    def verify_file(
        self, public_key: BytesLike, file: File, signature: BytesLike, format: str | None = None
    ) -> bool:
        """Verifies a path or a binary file object, in bounded memory."""
        with self.verify_stream(public_key, signature, format) as stream:
            stream.update_from(file)
            return stream.final()

    def sign_many(
        self,
        requests: Iterable[tuple[Signer, BytesLike]],
        format: str = "compressed",
        *,
        progress: Progress | None = None,
    ) -> list[bytes]:
        """Signs (signer, message) pairs on all signing cores at once; results are in order.

        `progress(done, total)` is called about every 50 ms, and at the end.
        """
        may_borrow = is_settled(requests) and all(map(is_settled, requests))
        with Loans() as loans:
            batch = SignBatch(self._device, loans).fill(
                requests, format, may_borrow=may_borrow, has_progress=progress is not None
            )
            return batch.run(progress)

    def sign_many_seeded(
        self,
        requests: Iterable[tuple[Signer, BytesLike, BytesLike, BytesLike | None]],
        format: str = "compressed",
    ) -> list[bytes]:
        """For tests only: sign_many() of (signer, message, seed, nonce), as in sign_seeded()."""
        pairs, seeds = [], []
        for signer, message, seed, nonce in requests:
            pairs.append((signer, as_bytes(message, "the message")))
            seeds.append((as_bytes(seed, "the seed"), as_nonce(nonce)))
        return SignBatch(self._device, None).fill(pairs, format).add_seeds(seeds).run()

    @overload
    def verify_many(
        self,
        requests: Triples,
        format: str | None = None,
        *,
        progress: Progress | None = None,
        return_errors: Literal[False] = False,
    ) -> list[bool]: ...

    @overload
    def verify_many(
        self,
        requests: Triples,
        format: str | None = None,
        *,
        progress: Progress | None = None,
        return_errors: bool,
    ) -> list[bool | Failed]: ...

    def verify_many(
        self,
        requests: Triples,
        format: str | None = None,
        *,
        progress: Progress | None = None,
        return_errors: bool = False,
    ) -> list[Any]:
        """Verifies (public key, message, signature) triples; results are in order.

        If a request has an error, such as a malformed key, the first is raised. Its `results`
        has each request's verdict, or a Failed. With `return_errors` that list is returned instead.
        """
        with Loans() as loans:
            batch = VerifyBatch(self._device, loans)
            batch.fill(requests, format, has_progress=progress is not None)
            return batch.run(progress, return_errors)

    # These three are not `async def`, so that they copy their arguments when they are called.

    def verify_async(
        self,
        public_key: BytesLike,
        message: BytesLike,
        signature: BytesLike,
        format: str | None = None,
    ) -> Coroutine[Any, Any, bool]:
        """verify(), to be awaited."""
        batch = VerifyBatch(self._device, None, is_single=True)
        return self._mailboxes.run_single(batch.fill([(public_key, message, signature)], format))

    def verify_many_async(
        self, requests: Triples, format: str | None = None, *, return_errors: bool = False
    ) -> Coroutine[Any, Any, list[Any]]:
        """verify_many(), to be awaited."""
        batch = VerifyBatch(self._device, None).fill(requests, format)
        return self._mailboxes.run(batch, return_errors)

    def sign_many_async(
        self, requests: Iterable[tuple[Signer, BytesLike]], format: str = "compressed"
    ) -> Coroutine[Any, Any, list[bytes]]:
        """sign_many(), to be awaited."""
        return self._mailboxes.run(SignBatch(self._device, None).fill(requests, format))

    def zeroize(self) -> None:
        """Wipes the cores. Open signers reload their keys when they next sign."""
        self._operate("zeroize")

    def self_test(self) -> None:
        """Runs known answers on every core; a wrong one raises IntegrityError.

        A signing core that fails is retired, and a retired one that passes is used again.
        """
        self._operate("self_test")

    def loopback(self, data: BytesLike) -> bytes:
        """Sends data through the DMA engine and back, without any core."""
        pointer, size = copied(data, "the data")
        echo = ctypes.create_string_buffer(size)
        self._operate("loopback", pointer, echo, size)
        return echo.raw

    def clock_cycles(self) -> int | None:
        """The free-running counter of the core clock; None on the model."""
        cycles = ctypes.c_uint64()
        self._device.query("clock_cycles", self._device.pointer, cycles)
        return cycles.value if self.info.counts_cycles else None

    def run_job(self, job: BytesLike, result_bytes: int = 8192) -> bytes:
        """For bring-up and tests: runs a job exactly as given, and returns its whole result."""
        result = Output(result_bytes)
        with Loans() as loans:
            self._operate("run_job", *loans.secret(job, "the job"), *result.arguments)
        return result.take()
