"""A private key that is loaded for signing."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable

from falcon_fpga import _native
from falcon_fpga._device import Device, Handle
from falcon_fpga._native import BytesLike, Output, format_code, sized
from falcon_fpga.errors import ArgumentError
from falcon_fpga.streams import File, Resource, SignStream


class Signer(Resource):
    """From Accelerator.load_key(). Closing it wipes the key from the cores and the driver."""

    def __init__(self, device: Device, handle: Handle, owner: object) -> None:
        super().__init__(device, handle)
        self._owner = owner  # whose finalizer would close this signer
        public_key = Output()
        device.query("signer_public_key", handle, *public_key.arguments)
        self.public_key = public_key.take()
        self.degree = 1 << (self.public_key[0] & 15)

    def __repr__(self) -> str:
        return f"<Signer for Falcon-{self.degree}{', closed' if self._handle.closed else ''}>"

    def sign(self, message: BytesLike, format: str = "compressed") -> bytes:
        """Signs with fresh randomness. The format is "compressed", "padded" or "ct"."""
        signature = Output()
        inputs = format_code(format), *sized(message, "the message")
        self._device.operate("sign", self._handle, *inputs, *signature.arguments)
        return signature.take()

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
        if nonce is not None:
            nonce = _native.as_bytes(nonce, "the nonce")
            if len(nonce) != _native.NONCE_BYTES:
                raise ArgumentError(f"a nonce has {_native.NONCE_BYTES} bytes, not {len(nonce)}")
        signature = Output()
        inputs = format_code(format), *sized(message, "the message"), *sized(seed, "the seed")
        self._device.operate("sign_seeded", self._handle, *inputs, nonce, *signature.arguments)
        return signature.take()

    def sign_stream(self, format: str = "compressed") -> SignStream:
        """Starts a message that is given in parts: update() for each, then final()."""
        handle = Handle("stream", "stream_free", self._handle)
        self._device.create("sign_init", handle, format_code(format))
        return SignStream(self._device, handle, self)

    def sign_file(self, file: File, format: str = "compressed") -> bytes:
        """Signs a path or a binary file object, in bounded memory."""
        with self.sign_stream(format) as stream:
            stream.update_from(file)
            return stream.final()

    def sign_many(self, messages: Iterable[BytesLike], format: str = "compressed") -> list[bytes]:
        """Signs the messages on all signing cores at once; signatures are in their order."""
        return sign_batch(self._device, ((self, message) for message in messages), format)


def sign_batch(
    device: Device, requests: Iterable[tuple[Signer, BytesLike]], format: str
) -> list[bytes]:
    code, pairs = format_code(format), list(requests)
    batch = (_native.SignRequest * len(pairs))()
    buffers = [ctypes.create_string_buffer(_native.MAX_OUTPUT_BYTES) for _ in pairs]
    for index, ((signer, data), buffer) in enumerate(zip(pairs, buffers, strict=True)):
        if not isinstance(signer, Signer) or signer._device is not device:
            raise ArgumentError(f"request {index}: not a signer of this accelerator")
        message = _native.as_bytes(data, f"the message of request {index}")
        output = ctypes.addressof(buffer), len(buffer)
        batch[index] = _native.SignRequest(
            signer._handle.pointer, message, len(message), *output, code
        )
    with device.using(*{signer._handle for signer, _ in pairs}):
        device.operate("sign_many", device.root, batch, len(batch))
    return [ctypes.string_at(done.signature, done.signature_bytes) for done in batch]
