"""The shared parts of hls/common/, through common_parts/common_probe.cpp."""

import hashlib
import random

import pytest

from host_tests.support import bit_strings
from host_tests.support.raw_jobs import JOB, WHOLE, cycles_of, open_core
from kat import reference
from kat.vectors import DEGREES, nist_vectors

SHAKE, HASH_TO_POINT, RECODE_PRIVATE_KEY, ENCODE_SIGNATURE = range(0x80, 0x84)
PUBLIC_KEY = 0x90
RATE = 136
NONCE = bytes(range(40))


@pytest.fixture(scope="module", params=["csim", "cosim"])
def probe(request):
    with open_core("common_probe", request.param, {"OPEN_HLS_STALL_SEED": "1"}) as core:
        yield core


def logn_of(degree):
    return degree.bit_length() - 1


def point_of(data, degree):
    return bit_strings.public_key(bit_strings.hash_to_point(hashlib.shake_256(data), degree))


def test_shake256_of_every_length_up_to_two_blocks(probe):
    data = random.Random(1).randbytes(3 * RATE)
    for length in range(2 * RATE + 10):
        result = probe.run(SHAKE, message=data[:length], key_handle=36)
        assert result.first == hashlib.shake_256(data[:length]).digest(36 * 8), length


def test_shake256_of_inputs_whose_blocks_are_read_ahead(probe):
    data = random.Random(3).randbytes(6 * RATE)
    for length in range(2 * RATE, len(data), 7):
        result = probe.run(SHAKE, message=data[:length], key_handle=2)
        assert result.first == hashlib.shake_256(data[:length]).digest(2 * 8), length


def test_a_block_of_a_long_input_takes_only_its_rounds():
    jobs = [{"opcode": SHAKE, "message": bytes(n * RATE), "key_handle": 1} for n in (10, 10, 110)]
    _, short, long = cycles_of("common_probe", jobs)
    assert long - short == 100 * 24


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize("format", [JOB.FORMAT_COMPRESSED, JOB.FORMAT_CT])
def test_hash_to_point(probe, degree, format):
    for length in (0, 1, 95, 96, 97, 1000):
        message = random.Random(length).randbytes(length)
        job = {"flags": WHOLE, "logn": logn_of(degree), "format": format, "message": message}
        assert probe.run(HASH_TO_POINT, nonce=NONCE, **job).first == point_of(
            NONCE + message, degree
        )


@pytest.mark.parametrize("degree", DEGREES)
def test_hashing_takes_the_same_time_for_every_message(degree):
    job = {"opcode": HASH_TO_POINT, "flags": WHOLE, "logn": logn_of(degree), "nonce": NONCE}
    jobs = [job | {"message": bytes([byte]) * 50} for byte in range(20)]
    assert len(set(cycles_of("common_probe", jobs))) == 1


def test_nonce_from_seed(probe):
    flags = WHOLE | JOB.FLAG_NONCE_FROM_SEED
    result = probe.run(HASH_TO_POINT, flags=flags, logn=9, nonce=b"seed", message=b"text")
    assert result.first == point_of(hashlib.shake_256(b"seed").digest(40) + b"text", 512)


def first_piece(probe, message):
    return probe.run(HASH_TO_POINT, flags=JOB.FLAG_FIRST_PIECE, nonce=NONCE, message=message).first


def last_piece(probe, context, message):
    return probe.run(
        HASH_TO_POINT, flags=JOB.FLAG_LAST_PIECE, logn=9, context=context, message=message
    )


def test_pieces_cut_at_every_position_of_a_block(probe):
    rng = random.Random(2)
    for words in range(19):
        pieces = [rng.randbytes(length) for length in (8 * words, 8 * rng.randrange(20), words)]
        context = first_piece(probe, pieces[0])
        probe.run(SHAKE, message=b"another job in between", key_handle=words)
        context = probe.run(HASH_TO_POINT, context=context, message=pieces[1]).first
        assert last_piece(probe, context, pieces[2]).first == point_of(
            NONCE + b"".join(pieces), 512
        )


def test_long_pieces_that_begin_at_every_position_of_a_block(probe):
    rng = random.Random(4)
    for words in range(17):
        pieces = [rng.randbytes(length) for length in (4 * RATE + 8 * words, 5 * RATE + 3)]
        result = last_piece(probe, first_piece(probe, pieces[0]), pieces[1])
        assert result.first == point_of(NONCE + b"".join(pieces), 512)


@pytest.mark.parametrize(("offset", "value"), [(0, 17), (0, 31), (0, 32), (3, 0), (7, 0)])
def test_context_with_a_wrong_position_or_tag(probe, offset, value):
    context = bytearray(first_piece(probe, b""))
    context[offset] = value
    assert last_piece(probe, bytes(context), b"rest").status == JOB.STATUS_BAD_CONTEXT


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize("lanes", [1, 2, 4])
def test_public_key(probe, degree, lanes):
    for vector in nist_vectors(degree)[:3]:
        assert probe.run(PUBLIC_KEY + lanes, key=vector.private_key).first == vector.public_key


@pytest.mark.parametrize("degree", DEGREES)
def test_public_key_takes_the_same_time_for_every_key(degree):
    jobs = [{"opcode": PUBLIC_KEY + 2, "key": v.private_key} for v in nist_vectors(degree)[:5]]
    assert len(set(cycles_of("common_probe", jobs))) == 1


def random_key(rng, degree):
    limit = (1 << (14 - logn_of(degree))) - 1
    return [[rng.randint(-m, m) for _ in range(degree)] for m in (limit, limit, 127)]


@pytest.mark.parametrize("degree", DEGREES)
def test_invertibility_is_judged_as_by_the_reference(probe, degree):
    rng = random.Random(degree)
    refused = 0
    while refused < 2:  # about one random f in 12 to 24 has a zero in its transform
        key = bit_strings.private_key(*random_key(rng, degree))
        try:
            expected = (JOB.STATUS_OK, reference.public_key(key), b"")
        except reference.RefusedError:
            expected = (JOB.STATUS_KEY_NOT_INVERTIBLE, b"", b"")
            refused += 1
        assert probe.run(PUBLIC_KEY + 2, key=key) == expected


@pytest.mark.parametrize("degree", DEGREES)
def test_private_key_codec(probe, degree):
    parts = random_key(random.Random(3), degree)
    key = bit_strings.private_key(*parts)
    assert probe.run(RECODE_PRIVATE_KEY, key=key).first == key

    for part in parts:
        for index in (0, degree - 1):
            kept, part[index] = part[index], -max(part) - 1
            result = probe.run(RECODE_PRIVATE_KEY, key=bit_strings.private_key(*parts))
            assert result.status == JOB.STATUS_KEY_COEFFICIENT
            part[index] = kept

    for damaged, status in [
        (b"", JOB.STATUS_KEY_LENGTH),
        (key[:-1], JOB.STATUS_KEY_LENGTH),
        (key + b"\0", JOB.STATUS_KEY_LENGTH),
        (b"\x58" + key[1:], JOB.STATUS_BAD_DEGREE),
        (nist_vectors(degree)[0].public_key, JOB.STATUS_KEY_HEADER),
    ]:
        assert probe.run(RECODE_PRIVATE_KEY, key=damaged).status == status


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize("format", ["compressed", "padded", "ct"])
def test_signature_encoder(probe, degree, format):
    rng = random.Random(4)
    spare_bits = 8 * (bit_strings.PADDED_BYTES[degree] - 41) - 9 * degree
    cases = [[0] * degree, [-2047] * degree, [rng.randint(-2047, 2047) for _ in range(degree)]]
    cases += [[-128] * bits + [127] * (degree - bits) for bits in (spare_bits, spare_bits + 1)]
    cases += [[round(rng.gauss(0, 165)) for _ in range(degree)] for _ in range(10)]
    for s2 in cases:
        expected = bit_strings.signature(NONCE, s2, format)
        if format == "padded" and len(expected) > bit_strings.PADDED_BYTES[degree]:
            expected = b""
        words = b"".join(value.to_bytes(8, "little", signed=True) for value in s2)
        job = {"logn": logn_of(degree), "format": reference.FORMATS[format], "nonce": NONCE}
        assert probe.run(ENCODE_SIGNATURE, message=words, **job).first == expected


LOAD = {"opcode": JOB.OP_LOAD_KEY, "key": b"k", "key_handle": 1}
SIGN = {"opcode": JOB.OP_SIGN, "flags": WHOLE, "format": 1, "nonce": NONCE, "seed": b"s"}
MIDDLE = {"opcode": JOB.OP_SIGN, "context": bytes(JOB.JOB_CONTEXT_BYTES), "message": bytes(8)}
KEYGEN = {"opcode": JOB.OP_GENERATE_KEYPAIR, "logn": 9, "seed": b"s"}
ZEROIZE = {"opcode": JOB.OP_ZEROIZE}
HEADERS = {
    "OK": [LOAD, SIGN, MIDDLE, KEYGEN, ZEROIZE, SIGN | {"flags": 7, "nonce": b"seed"}],
    "BAD_VERSION": [LOAD | {"version": 0}, KEYGEN | {"version": 2}],
    "BAD_OPCODE": [{"opcode": 0x13}, {"opcode": 0x23}, {"opcode": JOB.OP_VERIFY}],
    "BAD_FLAGS": [LOAD | {"flags": 1}, SIGN | {"flags": 11}, KEYGEN | {"flags": 2}],
    "BAD_FORMAT": [SIGN | {"format": 0}, SIGN | {"format": 4}, LOAD | {"format": 1}],
    "BAD_DEGREE": [KEYGEN | {"logn": 8}, KEYGEN | {"logn": 11}, SIGN | {"logn": 9}],
    "BAD_KEY_HANDLE": [LOAD | {"key_handle": 0}],
    "BAD_SECTION": [
        *(SIGN | {name: b"x"} for name in ("key", "signature", "context", "nonce")),
        *(MIDDLE | {name: b"x"} for name in ("context", "nonce", "message", "seed")),
        *(job | {"seed": b""} for job in (SIGN, KEYGEN)),
        *(job | {"message": bytes(8)} for job in (LOAD, KEYGEN, ZEROIZE)),
        SIGN | {"flags": 7, "nonce": b""},
    ],
}


@pytest.mark.parametrize("status", HEADERS)
def test_header_checks(probe, status):
    for job in HEADERS[status]:
        assert probe.run(**job).status == getattr(JOB, f"STATUS_{status}"), job
