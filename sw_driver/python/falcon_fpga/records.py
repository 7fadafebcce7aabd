"""What an accelerator returns. Only imported when needed, since dataclasses is slow to load."""

import dataclasses
from typing import Any

from falcon_fpga._native import DEGREES, SCHEMES


@dataclasses.dataclass(frozen=True)
class KeyPair:
    private_key: bytes = dataclasses.field(repr=False)
    public_key: bytes = dataclasses.field(repr=False)
    degree: int
    scheme: str = dataclasses.field(default="falcon", repr=False)


@dataclasses.dataclass(frozen=True)
class Info:
    backend: str
    version: tuple[int, int]  # of the hardware
    signers: int
    keygens: int
    verifiers: int
    counts_cycles: bool
    verifies_after_sign: bool
    piece_bytes: int  # a longer message goes to the hardware in several jobs
    schemes: tuple[str, ...] = ("falcon",)
    degrees: tuple[int, ...] = (512, 1024)
    sign_contexts: int = 1  # signatures that a signing core works on at once; twice that at 512
    key_slots: int = 1  # keys that each signing core holds
    uses_rings: bool = False

    @classmethod
    def of(cls, facts: dict[str, Any]) -> "Info":
        """From the fields of a falcon_fpga_info."""
        facts = facts | {
            "backend": facts["backend"].decode(),
            "version": (facts["version_major"], facts["version_minor"]),
            "schemes": tuple(name for name, bit in SCHEMES.items() if facts["schemes"] & bit),
            "degrees": tuple(degree for degree in DEGREES if facts["degrees"] & degree),
        }
        fields = dataclasses.fields(cls)
        facts |= {field.name: bool(facts[field.name]) for field in fields if field.type is bool}
        return cls(**{field.name: facts[field.name] for field in fields})
