"""Signing and verifying messages of any length, in bounded memory."""

from __future__ import annotations

import mmap
import os
from pathlib import Path
from typing import IO, TypeVar

from falcon_fpga import _native
from falcon_fpga.errors import ClosedError, InvalidSignatureError

BytesLike = bytes | bytearray | memoryview | mmap.mmap
File = str | os.PathLike[str] | IO[bytes]
_Self = TypeVar("_Self")
_READ_BYTES = 1 << 20


class Resource:
    """Something to close, by close() or a with statement. Closing its Accelerator closes it too."""

    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Stream(Resource):
    def __init__(self, device: _native.Device, owner: object, of: object, format: str | None):
        self._device = device
        self._open: _native.Stream | None = _native.Stream(device, of, format)
        self._owner = owner  # whose finalizer would close this stream

    def _held(self) -> _native.Stream:
        if not (held := self._open):
            raise ClosedError("the stream is closed")
        return held

    def close(self) -> None:
        self._open = None
        self._device.tidy_up()

    def update(self, data: BytesLike) -> None:
        """Appends to the message. If this is interrupted, the stream cannot be finished."""
        self._held().update(data)

    def update_from(self, file: File) -> None:
        """Appends a file: a path, or a binary file object from its position to its end."""
        if isinstance(file, str | os.PathLike):
            with Path(file).open("rb") as opened:
                return self.update_from(opened)
        try:
            while (data := file.read(_READ_BYTES)) != b"":
                self.update(data)
        except BaseException:
            self.close()  # or final() would take a part of the file for the whole
            raise

    def _finish(self) -> bytes:
        with self:
            return self._held().final()


class SignStream(Stream):
    """From Signer.sign_stream()."""

    def final(self) -> bytes:
        """Returns the signature, and closes the stream."""
        return self._finish()


class VerifyStream(Stream):
    """From Accelerator.verify_stream()."""

    def check(self) -> None:
        """Like final(), but raises InvalidSignatureError with the reason."""
        self._finish()

    def final(self) -> bool:
        """Returns whether the signature is valid, and closes the stream."""
        try:
            self.check()
        except InvalidSignatureError:
            return False
        return True
