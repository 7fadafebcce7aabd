"""SOLMAE through the driver, where only key generation names the scheme."""

import pytest
from falcon_fpga import IntegrityError

from host_tests.driver.support import damage_before_the_check, observed
from kat.solmae import judge
from kat.solmae.outside import outside_cases
from kat.vectors import nist_vectors, solmae_vectors


def test_each_outside_case_gets_its_verdict(hw):
    cases = outside_cases()
    verdicts = hw.verify_many([(case.public_key, case.message, case.signature) for case in cases])
    assert list(verdicts) == [case.valid for case in cases]


def test_a_solmae_key_from_birth_to_verification(hw):
    pair = hw.generate_keypair(512, b"10", scheme="solmae")
    assert (pair.private_key, pair.public_key) == judge.generate_keypair(512, b"10")
    messages = [b"", b"short", bytes(hw.info.piece_bytes + 1)]
    with hw.load_key(pair.private_key) as signer:
        signatures = signer.sign_many(messages)
        stream = signer.sign_stream()
        stream.update(messages[1])
        signatures.append(stream.final())
    for message, signature in zip([*messages, messages[1]], signatures, strict=True):
        assert judge.verify(pair.public_key, message, signature)
        assert hw.verify(pair.public_key, message, signature)


def test_neither_scheme_accepts_the_others_signatures(model):
    for vector, header in [(solmae_vectors(512)[0], b"\x09"), (nist_vectors(512)[0], b"\x89")]:
        inputs = vector.message, vector.signature.ljust(666, b"\0")
        assert model.verify(vector.public_key, *inputs)
        assert not model.verify(header + vector.public_key[1:], *inputs)


def test_a_damaged_solmae_signature_is_withheld():
    with observed() as (sim, hw):
        signer = hw.load_key(solmae_vectors(512)[0].private_key)
        damage_before_the_check(sim, 300)
        with pytest.raises(IntegrityError, match="failed verification and was withheld"):
            signer.sign(b"")
