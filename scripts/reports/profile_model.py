"""Any profile's area and pace, from the units and cycles of the designs in vivado/boards/*.json.

Each part of a design has one parameter that its size follows, and lies on the straight line through
that part's recorded sizes. The large memories are counted apart, from their words and bits.
"""

from __future__ import annotations

import functools
import json
import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from scripts.reports import chip
from scripts.reports.estimate_design import RECORDS

Area = dict[str, float]  # by the names of chip.RESOURCES
Record = dict[str, Any]

# For one Falcon-512 signature. docs/signer.md, wrapper.md and boards.md say where each comes from.
BUTTERFLIES = 7_681
# Of a lane's cycles, by its SIGN_CONTEXTS. The first two are estimates.
BUSY_SHARE = {1: 0.25, 2: 0.42, 4: 0.68, 8: 0.95}
FINISHER_CYCLES = {True: 1_020, False: 2_200}  # by has_many_lanes; the second is an estimate
WRAPPER_CYCLES = {"sign-512": 310, "verify": 215}

# Half a BRAM36 as words and bits. The first shape has no room for two ports that both write.
HALF_BLOCKS = (512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16384, 1)
ULTRA_WORDS, ULTRA_BITS = 4096, 72


class Profile(NamedTuple):
    """With the names of design.json."""

    signers: int
    keygens: int
    verifiers: int
    sign_lanes: int
    sign_contexts: int
    key_slots: int
    verify_lanes: int
    ultraram: int | str  # 0, 1 or "half"

    @classmethod
    def of(cls, design: Mapping[str, Any]) -> Profile:
        return cls(*(design[name] for name in cls._fields))

    @property
    def group_lanes(self) -> int:
        return 1 if self.sign_lanes == 1 else 3 if self.sign_lanes % 3 == 0 else 2

    @property
    def groups(self) -> int:
        return self.sign_lanes // self.group_lanes

    @property
    def lane_contexts(self) -> int:
        return self.sign_contexts // self.sign_lanes

    @property
    def has_many_lanes(self) -> bool:
        return self.sign_lanes >= 4


class Part(NamedTuple):
    copies: int
    parameter: float
    memories: Area  # of one copy


def blocks(
    copies: int, words: int, bits: int, *, ultra: bool = False, two_ports: bool = False
) -> Area:
    if ultra:
        return {"uram": copies * math.ceil(words / ULTRA_WORDS) * math.ceil(bits / ULTRA_BITS)}
    halves = min(math.ceil(words / w) * math.ceil(bits / b) for w, b in HALF_BLOCKS[two_ports:])
    return {"bram36": copies * halves / 2}


def total(areas: Iterable[Mapping[str, float]]) -> Area:
    listed = list(areas)
    return {name: sum(area.get(name, 0) for area in listed) for name in chip.RESOURCES}


def group_memories(profile: Profile, *, ultra: bool) -> Area:
    lanes, contexts = profile.group_lanes, profile.lane_contexts
    workspaces = blocks(4 * lanes, 1024 * math.ceil(contexts / 2), 129, ultra=ultra)
    banks = 2 if lanes == 3 else 1
    pages = blocks(banks, 6144 * profile.key_slots // banks, 129, ultra=ultra, two_ports=True)
    leaves = blocks(1, 1024 * profile.key_slots, 65, two_ports=True)
    random_words = blocks(4, 128 * lanes * contexts, 33)
    columns = 8 if profile.has_many_lanes else 4 if lanes == 3 else lanes
    narrow = profile.ultraram == 1 and not profile.has_many_lanes
    samples = blocks(columns, 1024 * lanes * contexts // columns, 29, ultra=narrow)
    return total([workspaces, pages, leaves, random_words, samples])


@functools.cache
def signer_memories(profile: Profile) -> tuple[Area, Area]:
    """Those that grow with the profile: a mean group's, and those that all share."""
    columns = 2 if profile.has_many_lanes else 1
    in_ultraram = {0: 0, "half": 1, 1: profile.groups}[profile.ultraram]
    groups = total(group_memories(profile, ultra=i < in_ultraram) for i in range(profile.groups))
    points = blocks(4, 128 * profile.sign_contexts // columns, 28 * columns + 1)
    jobs = blocks(1, 256 * profile.sign_contexts, 65, ultra=profile.ultraram == 1)
    return {name: n / profile.groups for name, n in groups.items()}, total([points, jobs])


def parts_of(profile: Profile) -> dict[str, Part]:
    signers, lanes, verify_lanes = profile.signers, profile.sign_lanes, profile.verify_lanes
    of_group, shared = signer_memories(profile._replace(signers=1, verifiers=0))
    # With 16 lanes the verifier's banks are LUT RAM.
    banks = blocks(2 * verify_lanes * (verify_lanes < 16), 1024 // verify_lanes, 14)
    return {
        "lane": Part(signers * lanes, profile.lane_contexts, {}),
        "group": Part(signers * profile.groups, profile.group_lanes, of_group),
        "sign": Part(signers, profile.has_many_lanes, shared),
        "keygen": Part(profile.keygens, 0, {}),
        "verify": Part(profile.verifiers, verify_lanes, banks),
        "wrapper": Part(1, signers + profile.keygens + profile.verifiers, {}),
    }


def units_of(record: Record) -> Iterator[tuple[str, Area]]:
    """The first group's butterflies also expand keys, and count as one kind with the others."""
    for kind, figures in record["estimate"]["units"].items():
        yield kind.replace("expanding_", ""), figures


def parts_of_kinds(widest: Record) -> dict[str, str]:
    """Whether a signer has each kind of unit once for each lane, for each group, or at all."""
    parts = parts_of(Profile.of(widest["design"]))
    by_copies = {parts[name].copies: name for name in ("lane", "group", "sign")}
    copies: Counter[str] = Counter()
    for kind, figures in units_of(widest):
        copies[kind] += int(figures["copies"])
    return {
        kind: by_copies.get(n, "sign") for kind, n in copies.items() if kind.startswith("sign.")
    }


class Line(NamedTuple):
    slope: float
    start: float

    @classmethod
    def through(cls, points: list[tuple[float, float]]) -> Line:
        xs, ys = [x for x, _ in points], [y for _, y in points]
        if len(set(xs)) == 1:
            return cls(0, statistics.fmean(ys))
        return cls(*statistics.linear_regression(xs, ys))

    def at(self, x: float) -> float:
        return max(0, self.start + self.slope * x)


class Model:
    def __init__(self, records: list[Record]) -> None:
        signing = [each for each in records if each["design"]["signers"]]
        part_of = parts_of_kinds(max(signing, key=lambda each: each["design"]["sign_lanes"]))
        points: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for record in records:
            units = [(part_of.get(k, k.partition(".")[0]), area) for k, area in units_of(record)]
            for name, part in parts_of(Profile.of(record["design"])).items():
                measured = total(area for owner, area in units if owner == name)
                for resource in chip.RESOURCES if part.copies else ():
                    rest = measured[resource] / part.copies - part.memories.get(resource, 0)
                    points.setdefault((name, resource), []).append((part.parameter, rest))
        self._lines = {key: Line.through(own) for key, own in points.items()}
        verifying = [each for each in records if each["design"]["verifiers"] == 1]
        self._verify_cycles = Line.through(
            [(1 / each["design"]["verify_lanes"], each["cycles"]["verify"]) for each in verifying]
        )

    def area(self, profile: Profile) -> Area:
        """Without the interconnect."""
        area = dict.fromkeys(chip.RESOURCES, 0.0)
        for name, part in parts_of(profile).items():
            for resource in area if part.copies else ():
                rest = self._lines[name, resource].at(part.parameter)
                area[resource] += part.copies * (rest + part.memories.get(resource, 0))
        return {
            name: round(2 * n) / 2 if name == "bram36" else round(n) for name, n in area.items()
        }

    def cycles(self, profile: Profile) -> dict[str, float]:
        """Between two results of a batch, by the names of rates.py. Signatures are checked too."""
        cycles = {}
        if profile.verifiers:
            each = self._verify_cycles.at(1 / profile.verify_lanes)
            cycles["verify"] = max(each / profile.verifiers, WRAPPER_CYCLES["verify"])
        if profile.signers:
            lanes = BUTTERFLIES / (profile.sign_lanes * BUSY_SHARE[profile.lane_contexts])
            each = max(lanes, FINISHER_CYCLES[profile.has_many_lanes])
            cycles["sign-512"] = max(
                each / profile.signers, cycles.get("verify", 0), WRAPPER_CYCLES["sign-512"]
            )
        return cycles


def read_records() -> dict[str, Record]:
    return {path.stem: json.loads(path.read_text()) for path in sorted(RECORDS.glob("*.json"))}
