"""The notebooks. On a board, `pynq get-notebooks falcon-fpga` copies them out."""

import json
import os
import re
from pathlib import Path

from falcon_fpga import Accelerator


def describe_design(hw: Accelerator, backend: str) -> tuple[str, float | None]:
    """What runs, and the clock in MHz that a design.json beside its bitstream or library plans."""
    info, facts = hw.info, {}
    cores = {"signers": info.signers, "keygens": info.keygens, "verifiers": info.verifiers}
    usual = {"pynq": ("BITSTREAM", "falcon.bit"), "rtl": ("RTL_LIBRARY", "")}.get(hw.backend)
    named = re.search(r"(?:bitstream|library)=([^,]*)", backend)
    beside = named[1] if named else usual and os.environ.get(f"FALCON_FPGA_{usual[0]}", usual[1])
    if beside and (path := Path(beside).with_name("design.json")).is_file():
        facts = json.loads(path.read_text())
    if not cores.items() <= facts.items():  # it describes another design
        facts = {}
    counts = {"board": facts.get("board"), **cores, "lanes": facts.get("sign_lanes")}
    counts |= {"contexts": info.sign_contexts, "schemes": " and ".join(info.schemes)}
    parts = ", ".join(f"{name}: {value}" for name, value in counts.items() if value is not None)
    return f"{hw.backend} ({parts})", facts.get("clock_mhz")
