"""A private key that is loaded for signing."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from falcon_fpga import _mailbox
from falcon_fpga._native import ALONE, LATER, WATCHED, Batch, Device, Key, key_scheme
from falcon_fpga.streams import BytesLike, File, Resource, SignStream

Progress = Callable[[int, int], object]


class Signer(Resource):
    """From Accelerator.load_key(). Closing it wipes the key from the cores and the driver."""

    def __init__(self, device: Device, owner: object, private_key: BytesLike) -> None:
        self._device, self._key = device, Key(device, private_key)
        self._owner = owner  # whose finalizer would close this signer
        self.public_key = self._key.public_key
        self.degree, self.scheme = 1 << (self.public_key[0] & 15), key_scheme(self.public_key)

    def __repr__(self) -> str:
        name = "SOLMAE" if self.scheme == "solmae" else "Falcon"
        is_closed = self._key.is_closed or self._device.is_closed
        return f"<Signer for {name}-{self.degree}{', closed' if is_closed else ''}>"

    def close(self) -> None:
        self._key.close()

    def sign(self, message: BytesLike, format: str = "compressed") -> bytes:
        """Signs with fresh randomness. The format is "compressed", "padded" or "ct"."""
        return Batch(self._device, ALONE).sign(self, (message,), format).run()

    def sign_seeded(
        self,
        message: BytesLike,
        seed: BytesLike,
        nonce: BytesLike | None = None,
        format: str = "compressed",
    ) -> bytes:
        """For tests only: a seed or nonce that is known or used twice can reveal the private key.

        With no nonce, it is the first 40 bytes of SHAKE256(seed), as in the reference.
        """
        return Batch(self._device, ALONE).sign_seeded([(self, message, seed, nonce)], format).run()

    def sign_stream(self, format: str = "compressed") -> SignStream:
        """Starts a message that is given in parts: update() for each, then final()."""
        return SignStream(self._device, self, self._key, format)

    def sign_file(self, file: File, format: str = "compressed") -> bytes:
        """Signs a path or a binary file object, in bounded memory."""
        with self.sign_stream(format) as stream:
            stream.update_from(file)
            return stream.final()

    def sign_many(
        self,
        messages: Iterable[BytesLike],
        format: str = "compressed",
        *,
        progress: Progress | None = None,
    ) -> list[bytes]:
        """Signs the messages on all signing cores at once; signatures are in their order."""
        manner = 0 if progress is None else WATCHED
        return Batch(self._device, manner).sign(self, messages, format).run(progress)

    # These two are not `async def`, so that they copy their messages when they are called.

    def sign_async(
        self, message: BytesLike, format: str = "compressed"
    ) -> Coroutine[Any, Any, bytes]:
        """sign(), to be awaited."""
        batch = Batch(self._device, ALONE | LATER).sign(self, (message,), format)
        return _mailbox.run(self._device, batch)

    def sign_many_async(
        self, messages: Iterable[BytesLike], format: str = "compressed"
    ) -> Coroutine[Any, Any, list[bytes]]:
        """sign_many(), to be awaited."""
        return _mailbox.run(self._device, Batch(self._device, LATER).sign(self, messages, format))
