"""Signing and verifying messages of any length, in bounded memory."""

from __future__ import annotations

import os
import threading
import weakref
from pathlib import Path
from typing import IO, TypeVar

from falcon_fpga import _native
from falcon_fpga._device import Device, Handle
from falcon_fpga._native import BytesLike
from falcon_fpga.errors import InvalidSignatureError

File = str | os.PathLike[str] | IO[bytes]
_Self = TypeVar("_Self", bound="Resource")
_READ_BYTES = 1 << 20


class Resource:
    """Something to close, by close() or a with statement. Closing its Accelerator closes it too."""

    def __init__(self, device: Device, handle: Handle) -> None:
        self._device, self._handle = device, handle
        self._finalizer = weakref.finalize(self, device.abandoned.append, handle)

    def close(self) -> None:
        self._finalizer.detach()
        self._device.close(self._handle)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Stream(Resource):
    def __init__(self, device: Device, handle: Handle, owner: object) -> None:
        super().__init__(device, handle)
        self._owner = owner  # whose finalizer would close this stream
        self._turn = threading.Lock()

    def update(self, data: BytesLike) -> None:
        """Appends to the message."""
        with self._turn:
            self._device.query("update", self._handle, *_native.sized(data, "the message"))

    def update_from(self, file: File) -> None:
        """Appends a file: a path, or a binary file object from its position to its end."""
        if isinstance(file, str | os.PathLike):
            with Path(file).open("rb") as opened:
                return self.update_from(opened)
        while (data := file.read(_READ_BYTES)) != b"":
            self.update(data)

    def _finish(self, name: str, *arguments: object) -> None:
        with self, self._turn:
            self._device.operate(name, self._handle, *arguments)


class SignStream(Stream):
    """From Signer.sign_stream()."""

    def final(self) -> bytes:
        """Returns the signature, and closes the stream."""
        signature = _native.Output()
        self._finish("sign_final", *signature.arguments)
        return signature.take()


class VerifyStream(Stream):
    """From Accelerator.verify_stream()."""

    def check(self) -> None:
        """Like final(), but raises InvalidSignatureError with the reason."""
        self._finish("verify_final")

    def final(self) -> bool:
        """Returns whether the signature is valid, and closes the stream."""
        try:
            self.check()
        except InvalidSignatureError:
            return False
        return True
