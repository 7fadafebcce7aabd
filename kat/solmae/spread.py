"""Tells a sound signer from one that leaks its key, which verification cannot.

At each root, signatures under one key are projected on the key's two Gram-Schmidt directions. The
real and imaginary parts of both projections must be independent standard normals.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from kat.solmae import judge
from kat.solmae.judge import PARAMETERS, Integers, Q, Reals, Values, fft

# Every figure of a sound signer is about standard normal, or the largest of some thousand such.
LIMIT = 6.0
LEAST_SIGNATURES = 1000
# The share of the variance that SOLMAE's norm bound leaves.
_KEPT_VARIANCE = {512: 0.99825, 1024: 0.99965}

# The σ of Falcon's specification, whose norm bound cuts off next to nothing.
_FALCON_WIDTH = {512: 165.736617183, 1024: 168.388571447}


def solmae_width(degree: int) -> float:
    """The deviation of a signature's coefficients."""
    p = PARAMETERS[degree]
    return float(p.eta * p.alpha * np.sqrt(Q * _KEPT_VARIANCE[degree]))


def project(f: Values, g: Values, vectors: Integers, width: float) -> Reals:
    """From N pairs (s1, s2), the parts Re a, Im a, Re b and Im b: an array 4 × N × n/2."""
    s1, s2 = fft(vectors[:, 0]), fft(vectors[:, 1])
    scale = width * np.sqrt((np.abs(f) ** 2 + np.abs(g) ** 2) * len(f))
    a, b = (f.conj() * s1 + g.conj() * s2) / scale, (f * s2 - g * s1) / scale
    return np.array([a.real, a.imag, b.real, b.imag])


def project_signatures(
    private_key: bytes, messages: Sequence[bytes], signatures: Sequence[bytes]
) -> tuple[Reals, Reals]:
    """What `figures` takes, from signatures of either scheme, in any format but CT."""
    f, g, _ = judge.decode_private_key(private_key)
    n, is_solmae = len(f), private_key[0] & 0xF0 == judge.PRIVATE_HEADER
    inverse = judge.inverse_mod_q(f)
    if inverse is None:
        raise ValueError("f is not invertible")
    # A Falcon signature is a SOLMAE signature under −h, with its first polynomial negated.
    sign = 1 if is_solmae else -1
    h = sign * judge.multiply(g, inverse) % Q
    vectors = []
    for message, signature in zip(messages, signatures, strict=True):
        vector = judge.recover(h, message, signature.ljust(PARAMETERS[n].signature_bytes, b"\0"))
        if vector is None or (is_solmae and not judge.is_short(*vector)):
            raise ValueError("a signature does not verify")
        vectors.append((sign * vector[0], vector[1]))
    width = solmae_width(n) if is_solmae else _FALCON_WIDTH[n]
    return project(fft(f), fft(g), np.array(vectors), width), judge.root_norms(f, g)


def project_attempts(key: judge.LoadedKey, count: int) -> Reals:
    """The parts of `count` signatures by the judge, whose key may have been spoiled on purpose."""
    n, stream = 2 * len(key.f), judge.Shake(b"spread")
    points = np.random.default_rng(1).integers(Q, size=(count, n))
    short = [next(s for s in judge.attempts(key, c, stream) if judge.is_short(*s)) for c in points]
    return project(key.f, key.g, np.array(short), solmae_width(n))


def _isotropy(parts: Reals) -> float:
    count = parts.shape[1]
    rows = np.concatenate(list(parts), axis=1)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    # The squared cosines of all pairs add up to the squared entries of the smaller Gram matrix.
    gram = rows @ rows.T if count < rows.shape[1] else rows.T @ rows
    mean_square = (np.sum(gram**2) - count) / (count * (count - 1))
    return float((rows.shape[1] * mean_square - 1) * count / 2)


def figures(parts: Reals, norms: Reals) -> dict[str, float]:
    """Each must lie within ±LIMIT. `norms` is |f|² + |g|² at each root."""
    _, count, roots = parts.shape
    if count < LEAST_SIGNATURES:
        raise ValueError(f"the test needs {LEAST_SIGNATURES} signatures, not {count}")
    n, e, squares = 2 * roots, 2 / (9 * count), parts**2
    variances = (np.cbrt(squares.mean(axis=1)) - 1 + e) / np.sqrt(e)
    products = [(x * y).mean(axis=0) for x, y in itertools.combinations(parts, 2)]
    scores = np.concatenate(
        [np.sqrt(count) * np.array([*parts.mean(axis=1), *products]), variances]
    )
    trend = np.log(norms) - np.log(norms).mean()

    def largest(values: Reals) -> float:
        return float(values.flat[np.abs(values).argmax()])

    # Above each is the mistake that it catches.
    return {
        # A wrong η or factor
        "width": float(variances.sum() / np.sqrt(2 * n)),
        # A real-only y, or y1 = y2
        "pooled": largest(scores.sum(axis=1) / np.sqrt(roots)),
        # A constant, swapped or misordered w
        "trend": largest(scores @ trend / np.linalg.norm(trend)),
        # Small errors everywhere
        "scatter": float((np.mean(scores**2) - 1) * np.sqrt(3.5 * n)),
        # One bad root, or a biased centre
        "worst": largest(scores),
        # Draws that roots share
        "isotropy": _isotropy(parts),
        # A wrong law of the radius
        "kurtosis": float(np.mean(squares * (squares - 6) + 3) * np.sqrt(2 * n * count / 24)),
    }
