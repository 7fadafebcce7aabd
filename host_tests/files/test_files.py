"""Key and signature files in the forms that users have, and the safe writing of them."""

import base64
import io

import pytest
from falcon_fpga import files
from falcon_fpga.files import FileFormatError
from hypothesis import example, given
from hypothesis import strategies as st

from host_tests.support.fuzzing import fuzzed
from kat import nist, reference
from kat.vectors import DEGREES, nist_vectors

READERS = {
    "private_key": files.read_private_key,
    "public_key": files.read_public_key,
    "signature": files.read_signature,
}
FORMS = {
    "raw": bytes,
    "hex": lambda data: data.hex().encode(),
    "upper hex, CRLF": lambda data: data.hex("\n", -32).upper().replace("\n", "\r\n").encode(),
    "spaced hex": lambda data: f"  {data.hex(' ')} \n\n".encode(),
    "0x": lambda data: f"0x{data.hex()}\n".encode(),
    "colons": lambda data: data.hex(":").encode(),
    "hex with a byte-order mark": lambda data: data.hex().encode("utf-8-sig"),
    "UTF-16": lambda data: f"{data.hex()}\r\n".encode("utf-16"),
    "base64": base64.b64encode,
    "wrapped base64": base64.encodebytes,
    "unpadded base64url": lambda data: base64.urlsafe_b64encode(data).rstrip(b"="),
}


def read(kind, content):
    return READERS[kind](io.BytesIO(content))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("degree", DEGREES)
def test_every_form_gives_the_clean_bytes(degree, form):
    for vector in nist_vectors(degree):
        for kind in READERS:
            clean = getattr(vector, kind)
            assert read(kind, FORMS[form](clean)) == clean
            if kind != "signature":
                assert read(kind, FORMS[form](clean[1:])) == clean, "without its header byte"


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize("format", ["padded", "ct"])
def test_fixed_length_signatures_are_not_taken_for_keys(degree, format):
    signature = reference.sign(nist_vectors(degree)[0].private_key, b"", b"seed", format=format)
    assert read("signature", signature) == signature
    for kind in ("private_key", "public_key"):
        with pytest.raises(FileFormatError, match=f"is a Falcon-{degree} .*signature, not a"):
            read(kind, signature)


@pytest.mark.parametrize("mark", [b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf"])
def test_a_raw_key_may_start_like_a_byte_order_mark(mark):
    body = mark + nist_vectors(512)[0].private_key[1 + len(mark) :]
    assert read("private_key", body) == b"\x59" + body


@pytest.mark.parametrize("form", ["raw", "hex"])
@pytest.mark.parametrize("degree", DEGREES)
def test_a_file_in_the_wrong_place_is_named_for_what_it_is(degree, form):
    vector = nist_vectors(degree)[3]
    signed = nist.signed_message(vector.message, vector.signature)
    for kind, content, message in [
        ("signature", signed, r"is a NIST signed message \(sm\).*not a detached signature"),
        ("signature", vector.private_key, f"is a Falcon-{degree} private key, not a detached"),
        ("signature", vector.public_key, f"is a Falcon-{degree} public key, not a detached"),
        ("private_key", vector.public_key, f"is a Falcon-{degree} public key, not a private key"),
        ("private_key", vector.public_key[1:], "public key, not a private key"),
        ("public_key", vector.private_key, f"is a Falcon-{degree} private key, not a public key"),
    ]:
        with pytest.raises(FileFormatError, match=message):
            read(kind, FORMS[form](content))


def test_a_bare_public_key_may_start_like_any_header():
    for first in range(0xC0):  # the top bits of a coefficient below q
        body = bytes([first]) + nist_vectors(512)[0].public_key[2:]
        assert read("public_key", body) == b"\x09" + body


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \r\n", "is empty"),
        (b"59a", "odd number of hex digits"),
        (b"this is my key!", "neither hex nor base64"),
        (("59 04 41 " * 99).encode() + "é".encode(), "neither hex nor base64"),
        (
            b"-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n",
            "PRIVATE KEY, that is damaged",
        ),
        (b"\x59" + b"\x80" * 1000, "holds 1,001 bytes, but a private key has 1,281"),
        (b"\x58" + b"\x80" * 1280, "does not start with its header byte 0x59"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_name_and_the_cause(tmp_path, content, message):
    (tmp_path / "my.key").write_bytes(content)
    with pytest.raises(FileFormatError, match=f"my.key .*{message}"):
        files.read_private_key(tmp_path / "my.key")


@pytest.mark.parametrize("kind", READERS)
def test_an_oversized_file_is_refused_without_being_read_whole(kind):
    stream = io.BytesIO(bytes(1 << 20))
    with pytest.raises(FileFormatError, match="is over 64 KiB"):
        READERS[kind](stream)
    assert stream.tell() == files.MAX_KEY_FILE_BYTES + 1


def test_a_stream_that_trickles_is_read_to_its_end():
    class Trickle(io.BytesIO):
        def read(self, size):
            return super().read(min(size, 7))

    key = nist_vectors(512)[0].public_key
    assert files.read_public_key(Trickle(key)) == key


@fuzzed
@given(st.sampled_from(list(READERS)), st.binary() | st.text().map(str.encode))
def test_any_short_content_is_refused_by_name_or_is_a_damaged_signature(kind, content):
    try:
        read(kind, content)
    except FileFormatError as error:
        assert str(error).startswith("the input ")
    else:
        assert kind == "signature"


@fuzzed
@given(
    kind=st.sampled_from(list(READERS)),
    encode=st.sampled_from([FORMS["hex"], FORMS["base64"]]),
    gaps=st.lists(st.tuples(st.integers(0, 2000), st.text(" \t\r\n\xa0", min_size=1, max_size=4))),
    codec=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_white_space_anywhere_changes_nothing(kind, encode, gaps, codec):
    clean = getattr(nist_vectors(512)[1], kind)
    text = encode(clean).decode()
    for position, gap in gaps:
        text = text[:position] + gap + text[position:]
    assert read(kind, text.encode(codec)) == clean


@fuzzed
@example("hex", 0, 1, b"C")  # which makes the header that of a SOLMAE key
@given(st.sampled_from(list(FORMS)), st.integers(0, 3000), st.integers(0, 3), st.binary(max_size=3))
def test_a_damaged_key_file_gives_a_whole_key_or_an_error_that_quotes_nothing(form, at, cut, new):
    content = FORMS[form](nist_vectors(512)[2].private_key)
    try:
        key = read("private_key", content[:at] + new + content[at + cut :])
    except FileFormatError as error:
        assert max(map(len, str(error).split())) < 16
    else:
        assert len(key) == 1281 and key[0] in (0x59, 0xC9)
