"""The accelerator, through the C driver."""

from __future__ import annotations

import functools
import operator
import weakref
from collections.abc import Coroutine, Iterable
from typing import TYPE_CHECKING, Any

from falcon_fpga import _native
from falcon_fpga._asyncio import awaited
from falcon_fpga._native import ALONE, LATER, Batch, Signer, VerifyStream
from falcon_fpga.backends import admit_keys, resolve
from falcon_fpga.errors import ArgumentError
from falcon_fpga.transport import Transport

if TYPE_CHECKING:
    from falcon_fpga._native import Bytes, File, Progress
    from falcon_fpga.records import Info, KeyPair

    Triples = Iterable[tuple[Bytes, Bytes, Bytes]]
    Pairs = Iterable[tuple[Signer, Bytes]]

_MAX_TIMEOUT_SECONDS = 4_000_000  # fits 32 bits of milliseconds


def _check_algorithm(scheme: str, degree: int) -> None:
    if operator.index(degree) not in _native.DEGREES:
        raise ArgumentError(f"the degree must be 512 or 1024, not {degree}")
    if not isinstance(scheme, str) or scheme not in _native.SCHEMES:
        raise ArgumentError(f"the scheme must be 'falcon' or 'solmae', not {scheme!r}")


def _encoded(name: str) -> bytes:
    """A zero, at which C would stop, becomes text that no name has."""
    if not isinstance(name, str):
        raise TypeError(f"a key's name must be a str, not {type(name).__name__}")
    return name.replace("\0", r"\0").encode(errors="replace")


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
        self._named = backend
        milliseconds = round((timeout or 0) * 1e3)
        self._device = _native.Device(resolve(backend), verify_after_sign, milliseconds)
        # GUARD: python_wipes_at_exit
        weakref.finalize(self, self._device.close)
        self._facts = self._device.info()
        self.backend: str = self._facts["backend"].decode()

    @functools.cached_property
    def info(self) -> Info:
        from falcon_fpga.records import Info

        return Info.of(self._facts)

    # How many cores are out of use after a wrong known answer; see self_test().
    retired_signers = property(lambda self: self._device.info()["retired_signers"])
    retired_keygens = property(lambda self: self._device.info()["retired_keygens"])
    retired_verifiers = property(lambda self: self._device.info()["retired_verifiers"])

    def server_report(self) -> dict[str, Any] | None:
        """The server's counts, queue depth, latency and errors; None on any other backend."""
        import json

        return json.loads(self._device.server_report()) if self.backend == "server" else None

    def __repr__(self) -> str:
        return f"<Accelerator on {self.backend}{', closed' if self._device.is_closed else ''}>"

    def __enter__(self) -> Accelerator:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes every signer and stream, zeroizes the cores and releases the device."""
        self._device.close()

    @property
    def last_cycles(self) -> int | None:
        """The hardware's cycles for this thread's last call; None on the model.

        A lone job's own, or all that passed on the clock during a batch or a long message.
        """
        return getattr(self._device.thread, "cycles", None)

    def generate_keypair(
        self, degree: int, seed: Bytes | None = None, *, scheme: str = "falcon"
    ) -> KeyPair:
        """A key pair of degree 512 or 1024, for "falcon" or "solmae". A seed is as secret as it."""
        from falcon_fpga.records import KeyPair

        _check_algorithm(scheme, degree)
        admit_keys(self._named)
        halves = self._device.generate_keypair(_native.SCHEMES[scheme], degree, seed)
        return KeyPair(*halves, int(degree), scheme)

    def load_key(self, private_key: Bytes) -> Signer:
        """Checks and expands a private key. A bad one raises InvalidKeyError, a ValueError."""
        admit_keys(self._named)
        return Signer(self._device, self, private_key)

    def open_key(self, name: str) -> Signer:
        """A signer for a key that the server holds. A missing or forbidden one: InvalidKeyError."""
        return Signer(self._device, self, None, _encoded(name))

    def create_key(self, name: str, degree: int, *, scheme: str = "falcon") -> None:
        """Has the server generate and store a key under a new name. Only its own user may."""
        _check_algorithm(scheme, degree)
        self._device.create_key(_encoded(name), _native.SCHEMES[scheme], degree)

    def public_key_from_private(self, private_key: Bytes) -> bytes:
        with self.load_key(private_key) as signer:
            return signer.public_key

    def check(
        self, public_key: Bytes, message: Bytes, signature: Bytes, format: str | None = None
    ) -> None:
        """Like verify(), but raises InvalidSignatureError with the reason."""
        batch = Batch(self._device, ALONE | _native.RAISE_IF_INVALID)
        _: bool = batch.verify([(public_key, message, signature)], format).run()

    def verify(
        self, public_key: Bytes, message: Bytes, signature: Bytes, format: str | None = None
    ) -> bool:
        """Whether the signature is valid, in the given format if there is one.

        Any malformed signature gives False. A malformed public key raises InvalidKeyError.
        """
        return Batch(self._device, ALONE).verify([(public_key, message, signature)], format).run()

    def verify_stream(
        self, public_key: Bytes, signature: Bytes, format: str | None = None
    ) -> VerifyStream:
        """Starts a message that is given in parts: update() for each, then final()."""
        return VerifyStream(self._device, self, public_key, signature, format)

    def verify_file(
        self, public_key: Bytes, file: File, signature: Bytes, format: str | None = None
    ) -> bool:
        """Verifies a path or a binary file object, in bounded memory."""
        with self.verify_stream(public_key, signature, format) as stream:
            stream.update_from(file)
            return stream.final()

    def sign_many(
        self, requests: Pairs, format: str = "compressed", *, progress: Progress | None = None
    ) -> list[bytes]:
        """Signs (signer, message) pairs on all signing cores at once; results are in order.

        `progress(done, total)` is called about every 50 ms, and at the end.
        """
        return Batch(self._device, 0, progress).sign_pairs(requests, format).run()

    def sign_many_seeded(
        self,
        requests: Iterable[tuple[Signer, Bytes, Bytes, Bytes | None]],
        format: str = "compressed",
    ) -> list[bytes]:
        """For tests only: sign_many() of (signer, message, seed, nonce), as in sign_seeded()."""
        return Batch(self._device, 0).sign_seeded(requests, format).run()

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
        manner = _native.RETURN_ERRORS if return_errors else 0
        return Batch(self._device, manner, progress).verify(requests, format).run()

    # These three are not `async def`, so that they copy their arguments when they are called.

    def verify_async(
        self, public_key: Bytes, message: Bytes, signature: Bytes, format: str | None = None
    ) -> Coroutine[Any, Any, bool]:
        """verify(), to be awaited."""
        batch = Batch(self._device, ALONE | LATER)
        return awaited(batch.verify([(public_key, message, signature)], format))

    def verify_many_async(
        self, requests: Triples, format: str | None = None, *, return_errors: bool = False
    ) -> Coroutine[Any, Any, list[Any]]:
        """verify_many(), to be awaited."""
        manner = LATER | (_native.RETURN_ERRORS if return_errors else 0)
        return awaited(Batch(self._device, manner).verify(requests, format))

    def sign_many_async(
        self, requests: Pairs, format: str = "compressed"
    ) -> Coroutine[Any, Any, list[bytes]]:
        """sign_many(), to be awaited."""
        return awaited(Batch(self._device, LATER).sign_pairs(requests, format))

    def zeroize(self) -> None:
        """Wipes the cores. Open signers reload their keys when they next sign."""
        self._device.zeroize()

    def self_test(self) -> None:
        """Runs known answers on every core; a wrong one raises IntegrityError.

        A core that fails is retired, and a retired one that passes is used again.
        """
        self._device.self_test()

    def loopback(self, data: Bytes) -> bytes:
        """Sends data through the DMA engine and back, without any core."""
        return self._device.loopback(data)

    def clock_cycles(self) -> int | None:
        """The free-running counter of the core clock; None on the model."""
        cycles = self._device.clock_cycles()
        return cycles if self._facts["counts_cycles"] else None

    def run_job(self, job: Bytes, result_bytes: int = 8192) -> bytes:
        """For bring-up and tests: runs a job exactly as given, and returns its whole result."""
        return self._device.run_job(job, result_bytes)
