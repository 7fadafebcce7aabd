"""Faults in the signer on RTL: its FIFOs' parity, and a short form of `make sweep-faults`."""

import contextlib
import re

import pytest
from falcon_fpga import IntegrityError

from host_tests.faults import sweep
from host_tests.faults.faulty_signer import RELEASE, Outcome, session
from host_tests.support.raw_jobs import ROOT
from kat.vectors import solmae_vectors

LIBRARY = ROOT / "build/sim/libfalcon_sim_s1k0v1.so"

# Each FIFO that carries secrets through a memory, and a bit of them in its word.
FALCON_FIFOS = {
    "to_shake": 40,
    "from_shake": 0,
    "words": 0,
    "residues": 0,
    "points": 0,
    "integers": 0,
    "seeds": 0,
    "random_words": 20,
    "requests": 30,
    "doubts": 30,
}
SOLMAE_FIFOS = {
    "perturbation_seeds": 0,
    "key_stream": 0,
    "perturbations": 0,
    "centres": 30,
    "rounded": 0,
}


def variable_named(sim, name):
    (variable,) = (each for each in sim.storage(f"sign0.{name}") if each.name == f"sign0.{name}")
    return variable


@pytest.mark.parametrize(
    ("fifo", "bit"),
    [pytest.param(*each, id=each[0]) for each in (FALCON_FIFOS | SOLMAE_FIFOS).items()]
    + [pytest.param("integers", 50, id="second word of integers")],
)
def test_a_damaged_word_out_of_a_fifo_is_an_error(fifo, bit):
    with session(LIBRARY, verify_after_sign=False) as run:
        signer = run.signer
        if fifo in SOLMAE_FIFOS:
            signer = run.hw.load_key(solmae_vectors(512)[0].private_key)
        head = variable_named(run.sim, f"{fifo}_0_head")
        run.sim.sim("stick", *head.place(0, bit), 1)
        with pytest.raises(IntegrityError, match="parity"):
            signer.sign_seeded(b"", b"seed")
        run.sim.sim("stick", 0, 0, RELEASE)
        assert run.sign([b"next"]) == [Outcome.HARMLESS]


def test_a_short_sweep_finds_nothing():
    tally, failures = sweep.flip_bits(LIBRARY, 0, 6)
    assert (tally.total(), failures) == (6, [])


@pytest.mark.parametrize(
    ("verifies", "outcome"), [(True, Outcome.VERIFIER), (False, Outcome.INVALID)]
)
def test_the_sweep_sees_an_invalid_signature_unless_it_is_withheld(verifies, outcome):
    with session(LIBRARY, verify_after_sign=verifies) as run:
        draft = variable_named(run.sim, "writer_unit_0.drafts_words_0")
        run.sim.sim("stick", *draft.place(1, 0), 1)  # in the nonce
        assert outcome in run.sign(run.messages)


def test_the_sweep_sees_a_word_that_is_read_without_its_parity(monkeypatch):
    """Two flips in a word of the key pass parity, as one would if nothing checked it."""

    def flip_in_the_key(_, variables):
        keys = [each for each in variables if "keys_pages" in each.name]
        return (keys[0] if keys else variables[0]), 0, 0

    monkeypatch.setattr(sweep, "pick_bit", flip_in_the_key)
    monkeypatch.setattr(sweep.random.Random, "randrange", lambda *_: 0)
    # With no flip at all, the first run is harmless too.
    monkeypatch.setattr(sweep, "session", without_single_flips(sweep.session))
    _, failures = sweep.flip_bits(LIBRARY, 0, 2)
    assert [re.sub(r"^key 0: ", "", each) for each in failures] == [
        "a flipped word was read, and parity let it pass"
    ]


def without_single_flips(real_session):
    @contextlib.contextmanager
    def opened(*arguments):
        with real_session(*arguments) as run:
            real_run = run.run
            run.run = lambda flips=(): real_run([each for each in flips if len(each[1]) > 1])
            yield run

    return opened


def test_a_stall_ends_in_a_timeout_and_the_next_call_works():
    with session(LIBRARY) as run:
        token = variable_named(run.sim, "writer_unit_0.writer_unit_1_stage")
        assert run.run([(0, [token.place(0, 0)])])[0] == Outcome.TIMEOUT
        assert run.run()[0] == Outcome.HARMLESS


def test_a_parity_error_of_a_whole_batch_is_not_put_down_to_the_verifier():
    with session(LIBRARY) as run:
        pages = variable_named(run.sim, "expanding_butterfly_unit_0.group_keys_pages_0")
        run.sim.sim("flip", *pages.place(0, 0))
        # Those that had not come back yet are signed again, with the key loaded afresh.
        assert set(run.sign(run.messages)) - {Outcome.HARMLESS} == {Outcome.PARITY}


def test_a_damaged_table_is_not_blamed_on_the_key():
    with session(LIBRARY) as run:
        twiddle = variable_named(run.sim, "finisher_unit_0.kTables_at_1").place(217, 4)
        run.sim.sim("flip", *twiddle)
        run.hw.zeroize()
        with pytest.raises(IntegrityError, match="core 0 refused a key that had loaded before"):
            run.signer.sign(b"")
        run.sim.sim("flip", *twiddle)
        assert run.sign([b"next"]) == [Outcome.HARMLESS]


def test_known_answers_catch_a_stuck_bit_whose_signatures_verify():
    with session(LIBRARY) as run:
        centre = variable_named(run.sim, "sampler_unit_0.t_0")  # from a centre's fraction
        run.sim.sim("stick", *centre.place(0, 13), 1)
        assert set(run.sign(run.messages)) == {Outcome.DIFFERENT}
        assert sweep.answers_until_caught(run.hw) == run.hw.info.sign_contexts
        assert run.hw.retired_signers == 1
