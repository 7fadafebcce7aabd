"""Key and signature files: reading them in the forms that other tools write, and writing them.

The readers return the standard encoding. They judge only what a file is; whether its numbers are
right is for the cores to say. No error message quotes a key.
"""

# ruff: noqa: F403, F405
from falcon_fpga._native import Signer
from falcon_fpga._native import key_scheme as key_scheme
from falcon_fpga.accelerator import Accelerator
from falcon_fpga.errors import InvalidKeyError
from falcon_fpga.files.raw import *
from falcon_fpga.files.reading import *
from falcon_fpga.files.sources import *
from falcon_fpga.files.writing import *

ENCODINGS = ("raw", "hex", "base64")
KEY_ENCODINGS = (*ENCODINGS, "pem", "der")


def load_key(hw: Accelerator, key: Key) -> Signer:
    """Loads a private key from read_key(), and checks any public half that came with it."""
    signer = hw.load_key(key.standard)
    # GUARD: halves_match
    if key.public_key not in (None, signer.public_key):
        signer.close()
        raise InvalidKeyError("the public key in the file does not belong to its private key")
    return signer


def check_encoding(encoding: str, scheme: str) -> None:
    """Raises the error that encode() would for a key of this scheme."""
    if encoding not in KEY_ENCODINGS:
        raise ValueError(f"the encoding must be one of {', '.join(KEY_ENCODINGS)}")
    if encoding not in ENCODINGS and scheme == "solmae":
        raise FileFormatError(
            f"SOLMAE has no OID, and so no {encoding.upper()} form; use raw, hex or base64"
        )


def encode(content: Key | bytes, encoding: str) -> bytes:
    """The file for a key or a signature. Only PEM and DER keep a private key's public half."""
    check_encoding(encoding, key_scheme(content.standard) if isinstance(content, Key) else "")
    data = content.standard if isinstance(content, Key) else content
    if encoding == "raw":
        return data
    import base64

    from falcon_fpga.files import der, text

    if encoding in ENCODINGS:
        return (data.hex().encode() if encoding == "hex" else base64.b64encode(data)) + b"\n"
    if not isinstance(content, Key):
        raise FileFormatError(f"a signature has no {encoding.upper()} form; use raw, hex or base64")
    if encoding == "der":
        return der.write(content)
    return text.to_pem("PRIVATE KEY" if content.private_key else "PUBLIC KEY", der.write(content))
