"""Latency against load: the cycles of one call that signs N messages, for growing N."""

from __future__ import annotations

import argparse
import functools
import json
from pathlib import Path

from falcon_fpga import Accelerator

from scripts.reports.rates import check, messages, signers, timed


def measure(hw: Accelerator) -> dict[int, int]:
    """From one message to four times what the signers hold, at degree 512, each verified."""
    if not hw.info.signers:
        return {}
    most = 4 * hw.info.signers * hw.info.sign_contexts
    cycles = {}
    with signers(hw, 512, 1) as (signer,):
        # Brings the key to every signer, which is no part of any point.
        signer.sign_many(messages(most // 4 + 1))
        for count in (2**power for power in range(most.bit_length())):
            texts = messages(count)
            signatures, cycles[count] = timed(hw, functools.partial(signer.sign_many, texts))
            check([(signer, text) for text in texts], signatures)
    return cycles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend")
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    with Accelerator(args.backend) as hw:
        args.output.write_text(json.dumps(measure(hw)) + "\n")


if __name__ == "__main__":
    main()
