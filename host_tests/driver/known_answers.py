"""Run as a module, this writes sw_driver/src/local/known_answers/ from the judges."""

import functools

from host_tests.support.raw_jobs import ROOT
from kat import reference
from kat.solmae import judge

FOLDER = ROOT / "sw_driver/src/local/known_answers"
SEED, MESSAGE, SIGNATURES = b"falcon-fpga self-test", b"known answer", 16
JUDGES = {
    "falcon": (reference.generate_keypair, functools.partial(reference.sign, format="padded")),
    "solmae": (judge.generate_keypair, judge.sign),
}
KINDS = [(scheme, degree) for scheme in JUDGES for degree in (512, 1024)]


def digest_of(data):
    digest = len(data)
    for start in range(0, len(data) + 1, 8):
        word = int.from_bytes(data[start : start + 8], "little")
        digest = (digest ^ word) * 0x9E3779B97F4A7C15 % 2**64
        digest ^= digest >> 32
    return digest


def content(scheme, degree):
    generate_keypair, sign = JUDGES[scheme]
    private_key, public_key = generate_keypair(degree, SEED)
    signatures = [sign(private_key, MESSAGE, bytes([number])) for number in range(SIGNATURES)]
    digests = b"".join(digest_of(signature).to_bytes(8, "little") for signature in signatures)
    return digests + private_key + public_key + signatures[0]


if __name__ == "__main__":
    for scheme, degree in KINDS:
        (FOLDER / f"{scheme}{degree}.bin").write_bytes(content(scheme, degree))
