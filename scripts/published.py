"""Published Falcon hardware, to print beside our figures."""

from __future__ import annotations

from typing import NamedTuple


class Design(NamedTuple):
    name: str
    source: str
    cycles: dict[str, dict[int, int]]  # by operation, then degree


PUBLISHED = (
    Design(
        "Schmid (HLS)",
        "Schmid et al., ePrint 2023/1885; from a third party's transcription of its table",
        {
            "keygen": {512: 11_400_000, 1024: 32_000_000},
            "load": {512: 544_000, 1024: 1_191_000},
            "sign": {512: 787_000, 1024: 1_638_000},
            "verify": {512: 132_000, 1024: 270_000},
        },
    ),
    Design(
        "FalconSign (RTL)",
        "Ouyang et al., TCHES 2025; approximate, derived from the ratios in its abstract",
        {"sign": {512: 160_000, 1024: 320_000}},
    ),
)
