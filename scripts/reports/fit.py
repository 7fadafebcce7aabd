"""`make fit`: the fastest profile that fits a board, by profile_model.py and without synthesis."""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from scripts.reports import chip
from scripts.reports.profile_model import BUSY_SHARE, Model, Profile, read_records

SIGN_LANES = 1, 2, 3, 4, 6
KEY_SLOTS = 1, 2, 4
VERIFY_LANES = 1, 2, 4, 8, 16
ULTRARAM = 0, 1, "half"
MOST_OF_A_KIND = 8
KINDS = "sign", "keygen", "verify"
RATES = {"sign-512": "signatures", "verify": "verifications"}


def profiles(counts: Sequence[Sequence[int]]) -> Iterator[Profile]:
    """Every profile, for each number of signers, key generators and verifiers in `counts`."""
    signer = itertools.product(SIGN_LANES, BUSY_SHARE, KEY_SLOTS, ULTRARAM)
    signers = list(signer) if any(counts[0]) else [(1, 1, 1, 0)]
    verifiers = VERIFY_LANES if any(counts[2]) else (1,)
    for cores, own, verify_lanes in itertools.product(
        itertools.product(*counts), signers, verifiers
    ):
        lanes, contexts, slots, ultraram = own
        yield Profile._make((*cores, lanes, lanes * contexts, slots, verify_lanes, ultraram))


def fastest(
    model: Model, board: dict[str, Any], counts: Sequence[Sequence[int]], most_luts: float
) -> Profile | None:
    """Of equally fast signers, the one with most key slots, and then the fastest verifiers."""

    def rank(profile: Profile) -> tuple[float, ...]:
        cycles = model.cycles(profile)
        return cycles.get("sign-512", 0), -profile.key_slots, cycles.get("verify", 0)

    for _, equals in itertools.groupby(sorted(profiles(counts), key=rank), rank):
        fits = {profile: chip.Fit(board, model.area(profile)) for profile in equals}
        room = {
            profile: (fit.used("lut"), fit.share(fit.fullest))
            for profile, fit in fits.items()
            if not fit.overfull and fit.used("lut") <= most_luts
        }
        if room:
            return min(room, key=room.__getitem__)
    return None


def settings(profile: Profile) -> str:
    cores = ",".join(f"{kind}={n}" for kind, n in zip(KINDS, profile, strict=False) if n)
    names = ["sign_lanes", "sign_contexts", "key_slots", "ultraram"] * bool(profile.signers)
    names += ["verify_lanes"] * bool(profile.verifiers)
    return " ".join([f"CORES={cores}", *(f"{n.upper()}={getattr(profile, n)}" for n in names)])


def describe(model: Model, board: dict[str, Any], profile: Profile) -> Iterator[str]:
    yield f"make estimate-design BOARD={board['board']} {settings(profile)}"
    yield from chip.Fit(board, model.area(profile)).area_lines()
    mhz = board["clock_mhz"]
    for name, cycles in sorted(model.cycles(profile).items()):
        rate = round(1e6 * mhz / cycles, -2)
        yield f"  About {rate:,.0f} Falcon-512 {RATES[name]} a second at {mhz:g} MHz."
    yield "These are estimates from other designs' units. The command above checks area and clock."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board", required=True)
    parser.add_argument("--clock-mhz", type=float, required=True)
    parser.add_argument("--area", type=int, nargs=4, required=True, help="LUT, DSP, BRAM36, URAM")
    parser.add_argument("--lut-percent", type=int, required=True, help="how many it may use")
    parser.add_argument("--most-luts", type=float, default=float("inf"))
    parser.add_argument("--cores", type=int, nargs=len(KINDS), metavar=KINDS, required=True)
    parser.add_argument("--any-count", action="store_true", help="of signers and of verifiers")
    args = parser.parse_args()
    if not any(args.cores):
        sys.exit("error: CORES names no core")
    board = vars(args) | {
        "chip": dict(zip(("lut", "dsp", "bram36", "uram"), args.area, strict=True))
    }
    counts = [
        range(1, MOST_OF_A_KIND + 1) if n and args.any_count and kind != "keygen" else [n]
        for kind, n in zip(KINDS, args.cores, strict=True)
    ]
    model = Model(list(read_records().values()))
    profile = fastest(model, board, counts, args.most_luts)
    if not profile:
        least = min(model.area(each)["lut"] for each in profiles([own[:1] for own in counts]))
        sys.exit(
            f"error: no profile with these cores fits {args.board}. The smallest takes about "
            f"{least + chip.INTERCONNECT_LUTS:,.0f} LUTs; try fewer CORES, or more LUTS."
        )
    print(*describe(model, board, profile), sep="\n")


if __name__ == "__main__":
    main()
