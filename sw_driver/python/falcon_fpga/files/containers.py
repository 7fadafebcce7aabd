"""The one key in a file of PEM blocks, DER elements or OpenSSH lines, joined in any order."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator

from falcon_fpga.files import der, openssh, raw, text
from falcon_fpga.files.raw import Key
from falcon_fpga.files.sources import ContentError

_KEY_LABELS = ("PRIVATE KEY", "PUBLIC KEY", "CERTIFICATE")
# Whole lines of hex or base64, all but the last too long to be a word.
_DIGITS = re.compile(r"(?:^ *[\w+/:-]{40,}=* *$\n?)+(?:^ *[\w+/:-]+=* *$)?", re.MULTILINE)


def read(data: bytes, name: str, private: bool) -> list[Key]:
    """Each key that the file could be taken to mean; none if it has no container."""
    content = text.tidy(data)
    blocks, around = text.split_pem(content)
    parts, keys = der.elements(data), openssh.read_public_keys(around)
    for block in blocks:
        if block.label == openssh.PEM_LABEL:
            keys.append(openssh.read_private_key(block.decode(), name))
        elif block.label.startswith("ENCRYPTED") and not private and len(blocks) > 1:
            continue  # nobody can mean this one by the public key
        elif block.label.endswith(_KEY_LABELS):
            parts += _elements_of(block, name)
    if blocks and not parts and not keys:
        raise ContentError(f"is a PEM file that holds no key or certificate: {blocks[0].label}")
    if not parts and not keys:
        return []
    for bare in _bare_parts(data, around):
        if (key := raw.as_key(bare)) is None:
            parts += der.elements(bare)
        # `openssl x509 -text` prints each certificate's key once more.
        elif raw.looks_real(key) and not any(key.standard[1:] in part for part in parts):
            keys.append(key)
    return keys + [key for part in _without_issuers(parts) if (key := der.read(part, name))]


def wanted_half(keys: list[Key], private: bool, derive: Callable[[bytes], bytes] | None) -> Key:
    """A server's file may hold both its private key and its certificate."""
    pair = _only(keys)
    if private or all(key.private_key for key in keys):
        return pair  # load_key() checks the halves
    if pair.private_key and not any(key.private_key and key.public_key for key in keys):
        if derive is None:
            raise ContentError(
                "holds a private key, and a public key that may be another's; "
                "`falcon-fpga convert --public` checks that one and writes it to a file of its own"
            )
        _only([*keys, Key(None, derive(pair.private_key))])
    return pair._replace(private_key=None)


def _only(keys: list[Key]) -> Key:
    """The halves of one pair. A private key that lacks its public half may still be another's."""
    private_keys = {key.private_key for key in keys if key.private_key}
    public_keys = {key.public_key for key in keys if key.public_key}
    # GUARD: one_key_in_a_file
    if (count := max(len(private_keys), len(public_keys))) > 1:
        raise ContentError(f"holds {count} different keys; put the one to use in a file of its own")
    padded = any(key.padded for key in keys)
    return Key(min(private_keys, default=None), min(public_keys, default=None), padded)


def _elements_of(block: text.PemBlock, name: str) -> list[bytes]:
    if "Proc-Type: 4,ENCRYPTED" in block.body:
        raise der.encrypted(name)
    if block.label.split()[0] in ("RSA", "EC", "DSA", "SSH2"):
        raise ContentError(f"has a PEM block, {block.label}, of a kind that is not supported")
    if not (elements := der.elements(block.decode())):
        raise ContentError(f"has a PEM block, {block.label}, that is damaged or cut short")
    return elements


def _bare_parts(data: bytes, around: str) -> Iterator[bytes]:
    """What `cat` may have put beside a container: a raw key at either end, or hex or base64."""
    for size in (*raw.PRIVATE.sizes.values(), *raw.PUBLIC.sizes.values()):
        ends = data[:size], data[-size:]
        yield from (end for end in ends if not end.isascii() and raw.as_key(end))
    for digits in _DIGITS.findall(around):
        for lines in (digits, *digits.split()):
            with contextlib.suppress(ContentError):
                yield text.from_hex_or_base64(lines) or b""


def _without_issuers(parts: list[bytes]) -> list[bytes]:
    """Leaves out all certificates but the first, if each issued the one before it."""
    chain = {part: found for part in parts if (found := der.certificate(part))}
    if all(issued.is_from(issuer) for issued, issuer in itertools.pairwise(chain.values())):
        return [part for part in parts if part not in list(chain)[1:]]
    return parts
