"""Prepares a folder of Verilator's output for the simulator.

Writes fast.cpp and slow.cpp, which include the code that runs every cycle and the code that runs
once, and model.h, which declares the model and lists its registers and memories.
"""

import argparse
import re
from pathlib import Path

# A member of the flattened design. Verilator's own helpers start with underscores. Unpacked structs
# are left out, as their padding is not state: only the register block, which holds nothing but what
# software wrote, has any.
MEMBER = re.compile(
    r"^\s+(?:VlUnpacked<)*(?:[CSIQ]Data|VlWide<\d+>)/\*(\d+):(\d+)\*/.* ([a-z]\w*?__DOT__(\w+));$",
    flags=re.MULTILINE,
)
# Wires that Verilator keeps as variables: its own, and those of the back end's blocks *_logic.
TEMPORARY = re.compile(r"__V|_logic__DOT__")


def readable(name: str) -> str:
    return name.replace("__DOT__", ".").replace("__BRA__", "[").replace("__KET__", "]")


def bundle(folder: Path, model: str) -> None:
    sources = sorted(path.name for path in folder.glob(f"{model}*.cpp"))
    for bundle_name, slow in ("fast.cpp", False), ("slow.cpp", True):
        chosen = (name for name in sources if ("__Slow" in name) == slow)
        (folder / bundle_name).write_text("".join(f'#include "{name}"\n' for name in chosen))

    members = MEMBER.findall((folder / f"{model}___024root.h").read_text())
    members = [member for member in members if not TEMPORARY.search(member[2])]
    if not members:
        raise SystemExit(f"{folder}: found no state in Verilator's header")
    rows = "".join(
        f'  {{"{readable(name)}", offsetof({model}___024root, {member}), '
        f"sizeof({model}___024root::{member}), {int(high) - int(low) + 1}}},\n"
        for high, low, member, name in members
    )
    (folder / "model.h").write_text(
        f'#pragma once\n#include "{model}.h"\n#include "{model}___024root.h"\n#include "core.h"\n'
        f"static const falcon_sim_detail::Member kModelMembers[] = {{\n{rows}}};\n"
        # Otherwise Verilator computes a wire only when the clock changes what feeds it.
        f"bool {model}___024root___eval_stl({model}___024root*, CData first_iteration);\n"
        f"static void settle_wires({model}& model) {{\n"
        f"  {model}___024root___eval_stl(model.rootp, 1);\n}}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("model", help="Verilator's --prefix")
    args = parser.parse_args()
    bundle(args.folder, args.model)


if __name__ == "__main__":
    main()
