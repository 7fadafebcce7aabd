"""The signing core as native C++, against the reference. The programs are in host_tests/signer/."""

import random
import re
import subprocess

import pytest

from host_tests.signer.keys import plus_shifted, polynomials
from host_tests.support import bit_strings
from host_tests.support.raw_jobs import JOB, ROOT, WHOLE, open_core
from kat import reference
from kat.vectors import DEGREES, nist_vectors, rare_paths

HANDLE = 7


def named_tests(program):
    source = (ROOT / f"host_tests/signer/{program}.cpp").read_text()
    names = re.findall(r'\{"(\w+)",\s+\1\}', source)
    assert names
    return [(program, name) for name in names]


def run(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("program", "name"),
    [test for part in ("fft", "sampler", "queue", "core") for test in named_tests(f"{part}_test")],
)
def test_part(program, name):
    run(f"build/signer/{program}", name)


def test_all_nist_vectors_and_rare_paths():
    checks = 2 * (200 + len(rare_paths())) + 6
    assert f"{checks} of {checks}" in run("build/csim/sign_bench", "build/kat", "100")


def test_fresh_signatures():
    assert "400 of 400" in run("build/signer/fresh_signatures", "400", "1", "20")


@pytest.mark.parametrize("profile", ["wide", "narrow"])
@pytest.mark.parametrize("order_of_units", ["0", "1"])
def test_vectors_in_company(profile, order_of_units, monkeypatch):
    monkeypatch.setenv("OPEN_HLS_STALL_SEED", order_of_units)
    run(f"build/signer/company_{profile}", "build/kat", "2", "2")


@pytest.fixture(scope="module")
def core():
    with open_core("falcon_sign", "csim") as opened:
        yield opened


def load(core, key, handle=HANDLE):
    return core.run(JOB.OP_LOAD_KEY, key_handle=handle, key=key)


def sign(core, **changes):
    flags = WHOLE | JOB.FLAG_NONCE_FROM_SEED
    fields = {"flags": flags, "key_handle": HANDLE, "format": JOB.FORMAT_COMPRESSED}
    fields |= {"nonce": b"seed", "message": b"message", "seed": b"seed"}
    return core.run(JOB.OP_SIGN, **fields | changes)


def check_refused(core, key, *statuses):
    assert load(core, nist_vectors(512)[1].private_key).status == JOB.STATUS_OK
    assert load(core, key).status in statuses
    assert sign(core).status == JOB.STATUS_KEY_NOT_LOADED


@pytest.mark.parametrize("degree", DEGREES)
def test_keys_that_do_not_solve_the_ntru_equation(core, degree):
    f, g, big_f = polynomials(degree)
    for parts in ((f, g, [0] * degree), (f, g, [-c for c in big_f]), (f, [0] * degree, big_f)):
        check_refused(core, bit_strings.private_key(*parts), JOB.STATUS_KEY_NOT_NTRU)
    swapped = bit_strings.private_key(g, f, big_f)
    check_refused(core, swapped, JOB.STATUS_KEY_NOT_NTRU, JOB.STATUS_KEY_NOT_INVERTIBLE)


@pytest.mark.parametrize("degree", DEGREES)
def test_keys_with_one_bit_flipped(core, degree):
    key = nist_vectors(degree)[2].private_key
    causes = (JOB.STATUS_KEY_NOT_NTRU, JOB.STATUS_KEY_NOT_INVERTIBLE, JOB.STATUS_KEY_COEFFICIENT)
    for bit in random.Random(degree).sample(range(8, 8 * len(key)), 150):
        damaged = bytearray(key)
        damaged[bit // 8] ^= 1 << bit % 8
        check_refused(core, bytes(damaged), *causes)


@pytest.mark.parametrize("degree", DEGREES)
def test_badly_encoded_keys(core, degree):
    key = nist_vectors(degree)[0].private_key
    f, g, big_f = polynomials(degree)
    check_refused(core, b"", JOB.STATUS_KEY_LENGTH)
    check_refused(core, key[:-1], JOB.STATUS_KEY_LENGTH)
    check_refused(core, key + b"\0", JOB.STATUS_KEY_LENGTH)
    check_refused(core, b"\x58" + key[1:], JOB.STATUS_BAD_DEGREE)
    check_refused(core, nist_vectors(degree)[0].public_key, JOB.STATUS_KEY_HEADER)
    check_refused(core, key[:-1] + b"\x80", JOB.STATUS_KEY_COEFFICIENT)
    no_f = bit_strings.private_key([0] * len(f), g, big_f)
    check_refused(core, no_f, JOB.STATUS_KEY_NOT_INVERTIBLE)


def test_a_solution_whose_basis_is_too_long(core):
    # Adding x times one column of the basis to the other keeps its determinant, and F.
    f, g, big_f = polynomials(512)
    key = bit_strings.private_key(f, plus_shifted(g, f, 1), big_f)
    reference.sign(key, b"the reference takes it", b"seed")
    check_refused(core, key, JOB.STATUS_KEY_OUT_OF_RANGE)


def test_unreduced_solutions_load_while_g_is_small(core):
    # (F, G) + k (f, g) is a solution too. The reference takes it until G leaves -127..127.
    f, g, big_f = polynomials(512)
    chance = random.Random(1)
    loaded = refused = 0
    while min(loaded, refused) < 3:
        longer = big_f
        for _ in range(60):
            longer = plus_shifted(longer, f, chance.randrange(512))
        if max(map(abs, longer)) > 127:
            continue
        key = bit_strings.private_key(f, g, longer)
        try:
            expected = reference.sign(key, b"message", b"seed")
        except reference.RefusedError:
            check_refused(core, key, JOB.STATUS_KEY_NOT_NTRU)
            refused += 1
        else:
            assert load(core, key).status == JOB.STATUS_OK
            assert sign(core).first == expected
            loaded += 1


def test_a_malformed_job_keeps_the_key(core):
    key = nist_vectors(512)[0].private_key
    assert load(core, key).status == JOB.STATUS_OK
    later_piece = {
        "flags": JOB.FLAG_LAST_PIECE,
        "nonce": b"",
        "context": bytes(JOB.JOB_CONTEXT_BYTES),
    }
    for result, status in (
        (sign(core, version=2), JOB.STATUS_BAD_VERSION),
        (sign(core, format=JOB.FORMAT_ANY), JOB.STATUS_BAD_FORMAT),
        (sign(core, seed=b""), JOB.STATUS_BAD_SECTION),
        (sign(core, **later_piece), JOB.STATUS_BAD_CONTEXT),
        (sign(core, key_handle=HANDLE + 1), JOB.STATUS_KEY_NOT_LOADED),
        (load(core, key, handle=0), JOB.STATUS_BAD_KEY_HANDLE),
        (core.run(JOB.OP_VERIFY, message=bytes(100)), JOB.STATUS_BAD_OPCODE),
        (core.run(JOB.OP_ZEROIZE, message=b"x"), JOB.STATUS_BAD_SECTION),
    ):
        assert result.status == status
    assert sign(core).first == reference.sign(key, b"message", b"seed")


def test_handle_zero_never_signs(core):
    assert core.run(JOB.OP_ZEROIZE).status == JOB.STATUS_OK
    assert sign(core, key_handle=0).status == JOB.STATUS_KEY_NOT_LOADED


def test_early_pieces_need_no_key_and_survive_other_jobs(core):
    key = nist_vectors(1024)[0].private_key
    assert core.run(JOB.OP_ZEROIZE).status == JOB.STATUS_OK
    first = {"flags": JOB.FLAG_FIRST_PIECE | JOB.FLAG_NONCE_FROM_SEED, "seed": b""}
    context = sign(core, **first, message=b"8 bytes.").first
    assert load(core, key).status == JOB.STATUS_OK
    assert sign(core, seed=b"another secret", nonce=b"another secret").status == JOB.STATUS_OK
    assert sign(core, **first, message=b"8 bytes.").first == context
    last = {"flags": JOB.FLAG_LAST_PIECE | JOB.FLAG_NONCE_FROM_SEED, "nonce": b""}
    signature = sign(core, **last, context=context).first
    assert signature == reference.sign(key, b"8 bytes.message", b"seed")


def test_a_slot_holds_one_key_under_its_own_handle(core):
    other_slot = 1 << JOB.JOB_KEY_SLOT_SHIFT
    keys = [nist_vectors(degree)[0].private_key for degree in DEGREES]
    assert load(core, keys[0]).status == JOB.STATUS_OK
    assert core.run(JOB.OP_LOAD_KEY, flags=other_slot, key_handle=9, key=keys[1]).first
    in_other_slot = {"flags": WHOLE | JOB.FLAG_NONCE_FROM_SEED | other_slot}
    assert sign(core, **in_other_slot).status == JOB.STATUS_KEY_NOT_LOADED
    assert sign(core, key_handle=9).status == JOB.STATUS_KEY_NOT_LOADED
    expected = [reference.sign(key, b"message", b"seed") for key in keys]
    assert [sign(core).first, sign(core, **in_other_slot, key_handle=9).first] == expected
