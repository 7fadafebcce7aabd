"""The real pynq package on the board of board.h, with its own probe, EmbeddedDevice and buffers.

What lies below it is replaced: XRT, which 3.0 reaches by ctypes and later releases by pyxrt;
/dev/mem; /proc/interrupts; and the FPGA manager. As zocl does, XRT maps a cacheable buffer cached
and any other write-combining.
"""

import collections
import contextlib
import ctypes
import io
import sys
import types
from pathlib import Path
from unittest import mock

import numpy
import pynq
from pynq.pl_server import embedded_device, xrt_device
from pynqmetadata.frontends import Metadata

from host_tests.amd_tools import Workstation
from host_tests.amd_tools.design import Design, handoff
from host_tests.boards.board import BUFFER_BYTES, MEMORY_ADDRESS, MEMORY_BYTES, library, power_on

if pynq.__version__.startswith("3."):
    from pynq.metadata.runtime_metadata_parser import RuntimeMetadataParser
else:
    from pynqmetadata.views.runtime import RuntimeMetadataParser

IOPLL_CTRL, INTERRUPT_CONTROLLER, PAGE = 0xFF5E_0020, 0xA001_0000, 4096
PROC_INTERRUPTS = (
    " 61:          0          0          0          0     GICv2 121 Level     fabric\n"
)


def write_overlay(folder, reference_mhz=100):
    """falcon.bit and a falcon.hwh of the block design that vivado/bitstream.tcl really asks for."""
    (folder / "workstation").mkdir()
    machine = Workstation(folder / "workstation", "vivado")
    machine.succeed("overlay", "BOARD=kv260")
    clock = {"ACT_FREQMHZ": reference_mhz, "DIVISOR0": 1500 // reference_mhz, "DIVISOR1": 1}
    settings = {f"PSU__CRL_APB__PL0_REF_CTRL__{name}": str(value) for name, value in clock.items()}
    (folder / "falcon.hwh").write_text(handoff(Design(machine.calls), settings))
    (folder / "falcon.bit").write_bytes(b"")
    return folder / "falcon.bit"


class BufferObject:
    """pyxrt.bo. It has no `sync`, which is a system call and, from 3.1 on, covers all of it."""

    flags = types.SimpleNamespace(normal=0, cacheable=xrt_device.ZOCL_BO_FLAGS_CACHEABLE)
    taken: set[int]

    def __init__(self, _device, size, flags, _bank=0):
        assert size <= BUFFER_BYTES
        self._taken, self._size = self.taken, size
        self._offset = min(set(range(0, MEMORY_BYTES, BUFFER_BYTES)) - self.taken)
        self.taken.add(self._offset)
        self.pointer = library().board_map_memory(self._offset, size, flags & self.flags.cacheable)

    def free(self):
        self._taken.discard(self._offset)
        self._taken = set()

    __del__ = free

    def map(self):
        return memoryview((ctypes.c_char * self._size).from_address(self.pointer)).cast("B")

    def size(self):
        return self._size

    def address(self):
        return MEMORY_ADDRESS + self._offset


def xrt_of_pynq_3_0():
    """Where a buffer object is a number."""
    objects = []

    def allocate(device, size, _kind, flags):
        objects.append(BufferObject(device, size, flags))
        return len(objects) - 1

    def describe(_device, number, properties):
        properties.size, properties.paddr = objects[number].size(), objects[number].address()

    return {
        "xclOpen": mock.Mock(),
        "xclGetDeviceInfo2": mock.Mock(),
        "xclAllocBO": allocate,
        "xclMapBO": lambda _device, number, _writes: objects[number].pointer,
        "xclGetBOProperties": describe,
        "xclFreeBO": lambda _device, number: objects[number].free(),
    }


class PynqBoard:
    def __init__(self, board):
        self.board, self.downloads = board, []
        self._pages = collections.defaultdict(lambda: numpy.zeros(PAGE // 4, "u4"))
        controller = (ctypes.c_char * PAGE).from_address(library().board_interrupt_controller())
        self._pages[INTERRUPT_CONTROLLER // PAGE] = numpy.frombuffer(controller, "u4")
        self.set_io_pll(1500)

    def set_io_pll(self, megahertz):
        self.mmap(IOPLL_CTRL, 4)[0] = 1 << 16 | round(2 * megahertz / 33.333) << 8

    def mmap(self, address, length):
        """Plain memory. The driver's accesses go to board.h in its place."""
        return self._pages[address // PAGE][address % PAGE // 4 :][: length // 4]

    def download(self, bitstream, parser=None):
        self.downloads.append(pynq.Clocks.fclk0_mhz)
        if pynq.__version__ >= "3.1":
            Path("loaded.xclbin").write_bytes(b"")
        self.board.sim("reset")
        self._pages[INTERRUPT_CONTROLLER // PAGE][:] = 0
        pynq.Device.active_device.post_download(bitstream, parser)


def _forget_the_board():
    for owner, name in [
        (pynq.Device, "_devices"),
        (pynq.Device, "_active_device"),
        (pynq.Clocks, "_real_instance"),
    ]:
        if name in vars(owner):
            delattr(owner, name)


def _parse(_device, bitfile_name, partial=False):
    return RuntimeMetadataParser(Metadata(input=bitfile_name.replace(".bit", ".hwh")))


@contextlib.contextmanager
def pynq_on(board):
    """As on a board that has just booted."""
    found, device = PynqBoard(board), embedded_device.EmbeddedDevice
    ps_memory = {"idx": 0, "size": 1 << 31, "base_address": 0}
    changes = [
        (device, "BS_FPGA_MAN", sys.executable),  # any file that exists
        (device, "mmap", found.mmap),
        (device, "download", found.download),
        (device, "get_bitfile_metadata", _parse),
        (device, "default_memory", property(lambda self: self.get_memory(ps_memory))),
        (embedded_device, "platform", mock.Mock(machine=lambda: "aarch64")),
        (BufferObject, "taken", set()),
        (xrt_device, "pyxrt", mock.Mock(bo=BufferObject)),
        (pynq.buffer, "ctypes", ctypes),  # which it imports only on a board
        (pynq.buffer, "libc", ctypes.CDLL(None)),
        (pynq.ps, "CPU_ARCH", "aarch64"),
        (pynq.interrupt, "open", lambda *_: io.StringIO(PROC_INTERRUPTS)),
        (pynq.interrupt, "get_uio_device", {"fabric": "/dev/uio0"}.get),
        (sys.modules["os"], "geteuid", lambda: 0),
    ]
    if hasattr(xrt_device, "xrt"):
        changes += [(xrt_device.xrt, *each) for each in xrt_of_pynq_3_0().items()]
    with contextlib.ExitStack() as stack:
        for owner, name, value in changes:
            stack.enter_context(mock.patch.object(owner, name, value, create=True))
        _forget_the_board()
        stack.callback(_forget_the_board)
        yield found


def simulated_board(design="s1k1v1"):
    return pynq_on(power_on(design))
