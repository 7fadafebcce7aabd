"""Write the .xclbin that describes the accelerator to XRT, in the layout of XRT's xclbin.h.

It holds no bitstream, since the device-tree overlay has loaded that. AMD's xclbinutil could write
it, but needs Vitis: Debian 12 packages only its launcher script.
"""

from __future__ import annotations

import argparse
import hashlib
import struct
from pathlib import Path

# As in vivado/block_design.tcl.
REGISTER_ADDRESS = 0xA000_0000
REGISTER_BYTES = 0x1000
LOW_MEMORY_BYTES = 0x8000_0000

EMBEDDED_METADATA, MEM_TOPOLOGY, IP_LAYOUT = 2, 6, 8
MEM_DRAM = 2
IP_KERNEL = 1
# The registers have no ap_start, so XRT's scheduler must leave them alone. No interrupt is given.
AP_CTRL_NONE = 2 << 8

# XRT takes the size of the register window from here, but only for a kernel with an argument.
METADATA = f"""<?xml version="1.0" encoding="UTF-8"?>
<project name="falcon">
  <platform vendor="xilinx" boardid="zynqmp" name="falcon" featureRomTime="0">
    <version major="1" minor="0"/>
    <device name="fpga0" fpgaDevice="zynquplus">
      <core name="OCL_REGION_0" target="bitstream" type="clc_region" numComputeUnits="1">
        <kernel name="falcon_accel" language="ip" hwControlProtocol="user_managed">
          <port name="s_axi" mode="slave" range="{REGISTER_BYTES:#x}" dataWidth="32"
                portType="addressable" base="0x0"/>
          <arg name="id" id="0" addressQualifier="0" port="s_axi" offset="0x0" size="0x4"
               hostOffset="0x0" hostSize="0x4" type="uint"/>
          <instance name="falcon">
            <addrRemap base="{REGISTER_ADDRESS:#x}" range="{REGISTER_BYTES:#x}" port="s_axi"/>
          </instance>
        </kernel>
      </core>
    </device>
  </platform>
</project>
"""

# struct axlf up to its sections: magic, no signature, key block, unique ID; then axlf_header:
# length, two time stamps, version (patch, major, minor), flat mode, platform, UUID, section count.
HEADER = struct.Struct("<8si284sQ Q16xHBB4x16x64x16s16xI4x")
SECTION_HEADER = struct.Struct("<I20xQQ")


def xclbin(identity: bytes) -> bytes:
    """`identity` is the 16-byte UUID by which XRT tells whether this design is the loaded one."""
    sections = {
        MEM_TOPOLOGY: struct.pack(
            "<i4xBB6xQQ16s", 1, MEM_DRAM, 1, LOW_MEMORY_BYTES >> 10, 0, b"HP0"
        ),
        IP_LAYOUT: struct.pack(
            "<i4xIIQ64s", 1, IP_KERNEL, AP_CTRL_NONE, REGISTER_ADDRESS, b"falcon_accel:falcon"
        ),
        EMBEDDED_METADATA: METADATA.encode(),  # last, as its length would misalign the others
    }
    offset, table = HEADER.size + len(sections) * SECTION_HEADER.size, b""
    for kind, content in sections.items():
        table += SECTION_HEADER.pack(kind, offset, len(content))
        offset += len(content)
    unique_id = int.from_bytes(identity[:8], "little")
    start = b"xclbin2", -1, b"\xff" * 284, unique_id
    header = HEADER.pack(*start, offset, 0, 2, 8, identity, len(sections))
    return header + table + b"".join(sections.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bitstream", type=Path, help="gives the file its UUID")
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    args.output.write_bytes(xclbin(hashlib.sha256(args.bitstream.read_bytes()).digest()[:16]))


if __name__ == "__main__":
    main()
