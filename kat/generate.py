"""Regenerate NIST's .rsp files and the rare paths with the reference, and check their digests."""

from __future__ import annotations

import argparse
import dataclasses
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kat import nist, reference
from kat.vectors import DEGREES, Vector


def check_digest(what: str, data: bytes, expected: str) -> None:
    if (digest := hashlib.sha256(data).hexdigest()) != expected:
        sys.exit(f"{what}: the reference gives SHA-256 {digest}, not {expected}")


def nist_vector(degree: int, count: int, request: nist.Request) -> Vector:
    private, public = reference.generate_keypair(degree, request.key_seed)
    signature = reference.sign(private, request.message, request.sign_seed, request.nonce)
    inputs = request.key_seed, request.nonce, request.sign_seed, request.message
    code = reference.FORMATS["compressed"]
    return Vector(degree, count, code, *inputs, private, public, signature)


def rare_paths(vectors: dict[int, list[Vector]]) -> Iterator[Vector]:
    for case in json.loads(Path(__file__).with_name("rare-paths.json").read_text()):
        keys = vectors[case["degree"]][case["key"]]
        message, seed = bytes.fromhex(case["message"]), bytes.fromhex(case["seed"])
        signature = reference.sign(keys.private_key, message, seed, format=case["format"])
        check_digest(case["reaches"], signature, case["sha256"])
        yield dataclasses.replace(
            keys,
            format_code=reference.FORMATS[case["format"]],
            nonce=None,
            sign_seed=seed,
            message=message,
            signature=signature,
        )


def write_vectors(path: Path, vectors: Iterable[Vector]) -> None:
    path.write_text("".join(f"{vector.line()}\n" for vector in vectors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    vectors = {}
    for degree in DEGREES:
        with ThreadPoolExecutor() as pool:  # ctypes releases the interpreter lock
            jobs = [pool.submit(nist_vector, degree, *each) for each in enumerate(nist.requests())]
        vectors[degree] = [job.result() for job in jobs]
        name, text = f"falcon{degree}-KAT.rsp", nist.rsp_file(vectors[degree])
        check_digest(name, text, nist.RSP_DIGESTS[degree])
        (folder / name).write_bytes(text)
        write_vectors(folder / f"falcon{degree}.vectors", vectors[degree])
        print(f"{name} has the published SHA-256", flush=True)
    write_vectors(folder / "rare-paths.vectors", rare_paths(vectors))


if __name__ == "__main__":
    main()
