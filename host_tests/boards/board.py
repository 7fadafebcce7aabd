"""Python's side of board.h. The driver on that board must be preloaded, so into a new process."""

import ctypes
import functools
import os
import sys

from host_tests.driver.support import run
from host_tests.support.raw_jobs import ROOT

MEMORY_ADDRESS, MEMORY_BYTES, BUFFER_BYTES = 0x8_0000_0000, 2 << 20, 1 << 20
CYCLES_PER_MICROSECOND = 200


def design_path(name):
    return ROOT / f"build/sim/libfalcon_sim_{name}.so"


def preloading(backend):
    folder = "build/boards/xrt" if backend == "xrt" else "build/boards"
    return {"LD_PRELOAD": f"{ROOT}/{folder}/libfalcon_fpga.so"}


def run_cases(backend, name, folder, *options):
    """Runs a file of this folder's tests on the board, with $BOARD_BACKEND set."""
    environment = os.environ | preloading(backend) | {"BOARD_BACKEND": backend}
    pytest = sys.executable, "-m", "pytest", "-qx", "-pno:cacheprovider", f"--basetemp={folder}"
    print(run(*pytest, *options, ROOT / f"host_tests/boards/{name}.py", env=environment))


class Board(ctypes.Structure):
    _fields_ = (
        ("_sim", ctypes.c_void_p),
        ("_memory", ctypes.POINTER(ctypes.c_char * MEMORY_BYTES)),
        *(
            (name, ctypes.c_uint64)
            for names in (
                ("seed", "is_32_bit", "loses_interrupts", "sites", "ignored_site", "system_calls"),
                ("accesses", "lines_cleaned", "lines_invalidated", "interrupts", "aborts"),
            )
            for name in names
        ),
    )

    @property
    def memory(self):
        """As the design sees it."""
        return self._memory.contents.raw

    @property
    def microseconds(self):
        return self.sim("edges") / CYCLES_PER_MICROSECOND

    def sim(self, name, *arguments):
        """Calls falcon_sim_<name>."""
        function = getattr(self.design, f"falcon_sim_{name}")
        function.restype = ctypes.c_uint64
        return function(ctypes.c_void_p(self._sim), *map(ctypes.c_uint64, arguments))


@functools.cache
def library():
    found = ctypes.CDLL(None)
    found.board_map_memory.restype = found.board_interrupt_controller.restype = ctypes.c_void_p
    found.board_map_memory.argtypes = ctypes.c_size_t, ctypes.c_size_t, ctypes.c_bool
    return found


def power_on(design):
    library().board_power_on(bytes(design_path(design)))
    board = Board.in_dll(library(), "board")
    board.design = ctypes.CDLL(design_path(design))
    return board


def write_linux(root, sync_mode=2):
    """What the kernel shows of UIO and u-dma-buf, in plain files. Returns the backend's name."""
    for name, content in {
        "sys/class/uio/uio0/name": b"axi-pmon\n",
        "sys/class/uio/uio4/name": b"falcon\n",
        "sys/class/uio/uio4/maps/map0/addr": b"0x00000000a0000000\n",
        "sys/class/u-dma-buf/falcon-dma/phys_addr": b"0x%016x\n" % MEMORY_ADDRESS,
        "sys/class/u-dma-buf/falcon-dma/size": b"%d\n" % BUFFER_BYTES,
        "sys/class/u-dma-buf/falcon-dma/sync_mode": b"%d\n" % sync_mode,
        "dev/uio4": bytes(4096),
        "dev/falcon-dma": bytes(BUFFER_BYTES),
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return f"uio:root={root}"


def write_xclbin(folder):
    """Returns the backend's name."""
    bitstream, xclbin = folder / "falcon.bit", folder / "falcon.xclbin"
    bitstream.write_text("only its digest is used")
    run(sys.executable, ROOT / "vivado/linux/write_xclbin.py", bitstream, xclbin)
    return f"xrt:xclbin={xclbin}"
