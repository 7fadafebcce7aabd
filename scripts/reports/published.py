"""Published figures for Falcon, to print beside our figures."""

from __future__ import annotations

from typing import NamedTuple


class Area(NamedTuple):
    luts: int
    dsps: int
    bram36: float


class Design(NamedTuple):
    name: str
    source: str
    cycles: dict[str, dict[int, int]]  # by operation, then degree
    builds: dict[str, tuple[float, Area]]  # by operation: MHz and area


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
        {
            "keygen": (100, Area(100_649, 1_215, 69)),
            "load": (214, Area(27_666, 139, 29)),
            "sign": (187.5, Area(45_223, 182, 37)),
            "verify": (214, Area(13_302, 15, 14)),
        },
    ),
    Design(
        "FalconSign (RTL)",
        "Ouyang et al., TCHES 2025; approximate, derived from the ratios in its abstract",
        {"sign": {512: 160_000, 1024: 320_000}},
        {"sign": (185, Area(80_000, 220, 58))},
    ),
)


class Rate(NamedTuple):
    """Falcon-512 operations a second, as their authors report them."""

    name: str
    platform: str
    signatures: float
    verifications: float | None


PUBLISHED_RATES = (
    Rate("Reference with AVX2 (GMUCERG/FALCON_NEON)", "One i7-1165G7 core", 1e6 / 78.7, 1e6 / 17.9),
    Rate("NEON code (GMUCERG/FALCON_NEON)", "One Apple M1 core", 1e6 / 115, 1e6 / 8.0),
    Rate("Reference (GMUCERG/FALCON_NEON)", "One Cortex-A72 core", 1e6 / 499, 1e6 / 70.2),
    Rate("NEON code (GMUCERG/FALCON_NEON)", "One Cortex-A72 core", 1e6 / 409, 1e6 / 34.6),
    Rate("algorand/falcon, pull request 15", "One Ryzen 9600X core", 1e6 / 61.91, 1e6 / 7.81),
    Rate("cuFalcon (ePrint 2025/249)", "A GPU", 201_000, None),
    # Its web abstract prints 42,020 signatures. Its ratios, and a third party's transcription of
    # its table, give ten times as many.
    Rate("GOLF (ePrint 2025/749)", "An RTX 4090 GPU", 420_250, 10_311_040),
)
