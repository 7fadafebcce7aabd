"""Finds the key or signature in a file, whatever its form, or says what the file is instead."""

from collections.abc import Callable

from falcon_fpga._native import secret
from falcon_fpga.files import raw
from falcon_fpga.files.raw import Key
from falcon_fpga.files.sources import ContentError, Source, naming, read_secret, source_name

# The longest key, as spaced hex in UTF-16, takes 25 kB; a chain of ten certificates 45 kB.
MAX_KEY_FILE_BYTES = 64 * 1024

#: Gives a private key's public key, as Accelerator.public_key_from_private does.
Derive = Callable[[bytes], bytes]


def read_private_key(source: Source) -> bytes:
    """The private key in a file (a path or a binary stream), with its header byte."""
    return read_key(source, private=True).standard


def read_public_key(source: Source, derive: Derive | None = None) -> bytes:
    """The public key in a file (a path or a binary stream), with its header byte.

    If a private key stands beside it and lacks its public half, only `derive` can tell whether the
    two belong together. Without it, such a file is refused.
    """
    return read_key(source, private=False, derive=derive).standard


def read_key(source: Source, *, private: bool, derive: Derive | None = None) -> Key:
    """Like those two, but also gives the public half that came with a private key."""
    kind = raw.PRIVATE if private else raw.PUBLIC
    with naming(source):
        content = _unwrap(source, kind.name, private, derive)
        key = content if isinstance(content, Key) else raw.as_key(content)
        if key is not None and bool(key.private_key) == private:
            return _placed(key)
        if isinstance(content, Key) or _describe(content):
            raise ContentError(f"is {_describe(content)}, not a {kind.name}")
        raise _wrong_size(content, kind)


def read_signature(source: Source) -> bytes:
    """The detached signature in a file. A damaged one is returned, for verification to refuse."""
    with naming(source):
        content = _unwrap(source, "signature", private=False)
        if isinstance(content, bytes) and (
            raw.describe_signature(content) or not _describe(content)
        ):
            return bytes(content)
        raise ContentError(f"is {_describe(content)}, not a detached signature")


def read_key_or_signature(
    source: Source, *, prefer_private: bool, derive: Derive | None = None
) -> Key | bytes:
    """Whichever the file holds. Of a private key and a certificate, the preferred one."""
    with naming(source):
        content = _unwrap(source, "key or signature", prefer_private, derive)
        if isinstance(content, bytes) and raw.signature_degree(content):
            return bytes(content)
        key = content if isinstance(content, Key) else raw.as_key(content)
        if key and (key is content or raw.looks_real(key)):
            return _placed(key)
        assert isinstance(content, bytes)
        found = _describe(content) or f"{len(content):,} bytes of something else"
        raise ContentError(f"is {found}, not a key or a detached signature")


def _placed(key: Key) -> Key:
    """With the private half, and nothing else, in secret memory."""
    private_key, public_key, padded = key
    return Key(private_key and secret(private_key), public_key and bytes(public_key), padded)


def _unwrap(source: Source, what: str, private: bool, derive: Derive | None = None) -> Key | bytes:
    """The key in a container, or else the bare bytes."""
    name, data = source_name(source), read_secret(source, MAX_KEY_FILE_BYTES, what)
    if raw.is_plainly_bare(data):  # parsing is slow to load, and leaves copies of a key behind
        return _supported(data)
    from falcon_fpga.files import containers, text

    # Containers come first, since a certificate can be exactly as long as a bare key.
    keys = containers.read(data, name, private)
    if not keys and (decoded := text.from_hex_or_base64(text.tidy(data))) is not None:
        keys, data = containers.read(decoded, name, private), decoded
    return containers.wanted_half(keys, private, derive) if keys else _supported(data)


def _supported(data: bytes) -> bytes:
    if variant := raw.describe_unsupported(data):
        raise ContentError(f"is {variant}, which is not supported")
    return data


def _describe(content: Key | bytes) -> str | None:
    """What this surely is, for a message about a file given in the wrong place."""
    from falcon_fpga.files import der

    if isinstance(content, Key):
        return f"a {content.description}"
    if (key := raw.as_key(content)) and raw.looks_real(key):
        return f"a {key.description}"
    return (
        raw.describe_signature(content)
        or raw.describe_signed_message(content)
        or der.describe(content)
    )


def _wrong_size(content: bytes, kind: raw.KeyKind) -> ContentError:
    for degree, size in kind.sizes.items():
        if len(content) == size:
            return ContentError(
                f"is as long as a Falcon-{degree} {kind.name}, "
                f"but does not start with its header byte 0x{kind.header(degree).hex().upper()}"
            )
    return ContentError(
        f"holds {len(content):,} bytes, but a {kind.name} has "
        f"{kind.sizes[512]:,} (Falcon-512) or {kind.sizes[1024]:,} (Falcon-1024)"
    )
