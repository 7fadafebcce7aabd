"""Holds an accelerator against the vectors of a .rsp file."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple

from falcon_fpga._native import NONCE_BYTES, nist_draws
from falcon_fpga.accelerator import Accelerator
from falcon_fpga.errors import ArgumentError, InvalidKeyError, InvalidSignatureError

if TYPE_CHECKING:
    from falcon_fpga.rsp import Record

OPERATIONS = ("keygen", "sign", "verify")


class NistSeeds(NamedTuple):
    key_seed: bytes
    nonce: bytes
    sign_seed: bytes


def nist_seeds(seed: bytes) -> NistSeeds:
    """For tests only: what NIST's generator yields from the `seed` of a vector in a .rsp file."""
    return NistSeeds(*nist_draws(seed, (48, NONCE_BYTES, 48)))


def nist_inputs() -> list[tuple[bytes, bytes]]:
    """The seed and the message of each of NIST's 100 vectors."""
    draws = nist_draws(bytes(range(48)), [n for i in range(1, 101) for n in (48, 33 * i)])
    return list(zip(draws[::2], draws[1::2], strict=True))


class Outcome(NamedTuple):
    vector: int  # the file's `count`
    degree: int
    operation: str
    failure: str | None  # None if the answer is the file's
    cycles: int | None


def available_operations(hw: Accelerator) -> list[str]:
    """The operations for which this design has a core."""
    counts = hw.info.keygens, hw.info.signers, hw.info.verifiers
    return [operation for operation, count in zip(OPERATIONS, counts, strict=True) if count]


def check_record(
    hw: Accelerator, record: "Record", operations: Collection[str] | None = None
) -> Iterator[Outcome]:
    """Runs the operations (by default, all available) on a vector, each from the file's inputs."""
    checks = {"keygen": _check_keygen, "sign": _check_sign, "verify": _check_verify}
    operations = available_operations(hw) if operations is None else operations
    if not operations:
        raise ArgumentError("there is no operation to check, or no core for one")
    for operation in operations:
        try:
            failure, cycles = checks[operation](hw, record)
        except (InvalidKeyError, InvalidSignatureError) as error:
            failure, cycles = str(error), None
        yield Outcome(record.count, record.degree, operation, failure, cycles)


def _differences(**pairs: tuple[bytes, bytes]) -> str | None:
    names = [name for name, (ours, expected) in pairs.items() if ours != expected]
    return f"a different {' and '.join(names)} from the file's" if names else None


def _check_keygen(hw: Accelerator, record: "Record") -> tuple[str | None, int | None]:
    pair = hw.generate_keypair(
        record.degree, nist_seeds(record.seed).key_seed, scheme=record.scheme
    )
    failure = _differences(
        pk=(pair.public_key, record.public_key), sk=(pair.private_key, record.private_key)
    )
    return failure, hw.last_cycles


def _check_sign(hw: Accelerator, record: "Record") -> tuple[str | None, int | None]:
    _, nonce, seed = nist_seeds(record.seed)
    with hw.load_key(record.private_key) as signer:
        signature = signer.sign_seeded(record.message, seed, nonce, record.format)
        failure = _differences(
            pk=(signer.public_key, record.public_key),
            sm=(signature + record.message, record.signature + record.signed_message),
        )
        return failure, hw.last_cycles


def _check_verify(hw: Accelerator, record: "Record") -> tuple[str | None, int | None]:
    hw.check(record.public_key, record.signed_message, record.signature, record.format)
    cycles = hw.last_cycles
    if record.signed_message != record.message:
        return "the message inside sm is not msg", cycles
    # Without this, a verifier that accepts everything would pass.
    if hw.verify(record.public_key, record.message + b"\0", record.signature):
        return "the signature was also accepted for another message", cycles
    return None, cycles
