"""Programming the fabric with PYNQ 3.0 to 4.0, and the transport to the accelerator in it."""

from __future__ import annotations

import asyncio
import contextlib
import fcntl
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from falcon_fpga.errors import BackendError, BitstreamError, DeviceBusyError
from falcon_fpga.transport import Transport

try:
    import pynq
except ImportError as error:
    raise BackendError(
        f"the pynq backend needs the pynq package ({error}); on a PYNQ board, work as root "
        "after `source /etc/profile.d/pynq_venv.sh`"
    ) from error

__all__ = ["IP_TYPES", "CheckedOverlay", "open_transport", "pynq", "transport_to"]

IP_TYPES = (
    "xilinx.com:module_ref:falcon_accel_bd:1.0",  # make bitstream
    "falcon_fpga:ip:falcon_accel:1.0",  # make ip
)

_BUFFER_BYTES = 1 << 20
# vivado/block_design.tcl makes the core clock from pl_clk0 at this rate.
_REFERENCE_CLOCK_MHZ = 100
_CLOCK_TOLERANCE = 0.005
_INTC_MASTER_ENABLE, _INTC_BYTES = 0x1C, 0x20


class CheckedOverlay(pynq.Overlay):
    """Loads falcon.bit, by default $FALCON_FPGA_BITSTREAM or wherever PYNQ finds that name."""

    def __init__(self, bitfile: str | os.PathLike[str] | None = None, **options: Any) -> None:
        name = os.fspath(bitfile or os.environ.get("FALCON_FPGA_BITSTREAM") or "falcon.bit")
        device = options.pop("device", None) or _find_board()
        try:
            path = Path(pynq.Bitstream(name, device=device).bitfile_name)
        except OSError as error:
            raise BackendError(
                f"{name} is not here or among PYNQ's overlays; build it with `make bitstream`, "
                "and name it in FALCON_FPGA_BITSTREAM"
            ) from error
        if path.suffix == ".bit" and not path.with_suffix(".hwh").is_file():
            raise BackendError(f"{path.with_suffix('.hwh')} is missing; copy it with the .bit")
        if device.has_capability("MEMORY_MAPPED") and os.geteuid() != 0:
            raise BackendError("PYNQ needs root to program the fabric and reach its registers")
        super().__init__(str(path.absolute()), device=device, **options)

    def download(self, dtbo: str | None = None) -> None:
        """Programs the fabric, unless a program is using the accelerator that is in it now."""
        dtbo = dtbo and os.fspath(Path(dtbo).resolve() if Path(dtbo).exists() else dtbo)
        with _device_lock(self.ip_dict[self._falcon_name()]["phys_addr"]), _scratch_folder():
            super().download(dtbo)
            # PYNQ 3 copies the design's divisors onto whatever rate the image's PLL has. A core
            # clock that is too fast gives wrong results, so correct it and start the MMCM afresh.
            if abs(_reference_clock_error()) > _CLOCK_TOLERANCE:
                pynq.Clocks.fclk0_mhz = _REFERENCE_CLOCK_MHZ
                pynq.Bitstream.download(self, self.parser)
        if _reference_clock_error() > _CLOCK_TOLERANCE:  # a slower one is safe
            raise BackendError(
                f"pl_clk0 runs at {pynq.Clocks.fclk0_mhz:.1f} MHz, "
                f"and cannot be set to the {_REFERENCE_CLOCK_MHZ} MHz that the design needs"
            )

    def _falcon_name(self) -> str:
        for name, description in self.ip_dict.items():
            if description["type"] in IP_TYPES:
                return str(name)
        raise BitstreamError(f"{self.bitfile_name} holds no falcon_accel, by its .hwh")


def _find_board() -> Any:
    """PYNQ's probe needs an event loop, and remembers a failure for good. So it is lent one."""

    async def probe() -> Any:
        return pynq.Device.active_device

    try:
        with warnings.catch_warnings(), contextlib.closing(asyncio.new_event_loop()) as loop:
            warnings.filterwarnings("ignore", "No devices found")
            if asyncio._get_running_loop():
                return pynq.Device.active_device
            return loop.run_until_complete(probe())
    except RuntimeError as error:
        raise BackendError(f"PYNQ finds no board ({error}); on one, set XILINX_XRT=/usr") from error


def _reference_clock_error() -> float:
    return float(pynq.Clocks.fclk0_mhz / _REFERENCE_CLOCK_MHZ - 1)


def open_transport(**settings: str) -> Transport:
    """What Accelerator("pynq") and Accelerator("pynq:bitstream=PATH") run on."""
    if unknown := settings.keys() - {"bitstream"}:
        raise BackendError(
            f"the pynq backend has the setting `bitstream`, but not `{min(unknown)}`"
        )
    overlay = CheckedOverlay(settings.get("bitstream"))
    block = overlay.ip_dict[overlay._falcon_name()]
    return transport_to(pynq.MMIO(block["phys_addr"], block["addr_range"], device=overlay.device))


@contextlib.contextmanager
def _scratch_folder() -> Iterator[None]:
    """From 3.1 on, PYNQ writes loaded.xclbin into the working directory, which may be read-only."""
    home = os.open(".", os.O_PATH)
    try:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            yield
    finally:
        os.fchdir(home)
        os.close(home)


@contextlib.contextmanager
def _device_lock(register_address: int) -> Iterator[None]:
    """Briefly takes the lock that the C driver holds while the device is open."""
    folder = Path(os.environ.get("FALCON_FPGA_LOCK_DIR") or "/run/lock")
    path = folder / f"falcon-fpga-{register_address:x}.lock"
    # In a sticky folder, O_CREAT is refused on another user's file.
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | (0 if path.exists() else os.O_CREAT)
    with os.fdopen(os.open(path, flags, 0o644)) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DeviceBusyError(
                "the accelerator is in use, so the bitstream was not loaded; close the other "
                "Accelerator, or shut down the notebook that has it"
            ) from None
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # a child that was forked meanwhile must not keep it


def transport_to(mmio: Any) -> _Board:
    return (_Board if mmio.device.has_capability("MEMORY_MAPPED") else _UnmappedBoard)(mmio)


class _Board(Transport):
    """Hands the driver addresses, after which it needs no Python.

    PYNQ's own flush and invalidate are of no use: from 3.1 on, each covers the whole buffer.
    """

    name = "pynq"

    def __init__(self, mmio: Any) -> None:
        self._mmio, self.register_address, options = mmio, mmio.base_addr, {}
        if mmio.device.has_capability("MEMORY_MAPPED"):
            self.registers = mmio.array
            options["cacheable"] = cached = pynq.ps.CPU_ARCH != pynq.ps.ZYNQ_ARCH  # 32-bit Arm
            self.memory_type = "cached" if cached else "write-combining"
        self.memory = pynq.allocate((_BUFFER_BYTES,), dtype="u1", target=mmio.device, **options)
        self.memory_bus_address = self.memory.device_address

    def listen(self, pin: dict[str, Any]) -> None:
        """`pin` is irq's entry in PYNQ's description of the IP."""
        device, name = self._mmio.device, pin.get("controller")
        controller = device.interrupt_controllers.get(name)
        if not controller or controller["parent"] or self.registers is None:
            raise BackendError("irq does not reach pl_ps_irq0 through one axi_intc in this overlay")
        self.interrupt_device = pynq.interrupt.get_uio_irq(controller["raw_irq"])
        if not self.interrupt_device:
            raise BackendError(f"no UIO device has interrupt {controller['raw_irq']}")
        mmio = pynq.MMIO(device.ip_dict[name]["phys_addr"], _INTC_BYTES, device=device)
        mmio.write(_INTC_MASTER_ENABLE, 3)
        self.interrupt_controller, self.interrupt_input = mmio.array, pin["index"]

    def read32(self, offset: int) -> int:
        return int(self._mmio.read(offset))

    def write32(self, offset: int, value: int) -> None:
        self._mmio.write(offset, value)

    def close(self) -> None:
        self.memory.freebuffer()


class _UnmappedBoard(_Board):
    """A pynq.Device whose memory is elsewhere, such as a simulator's, and is copied to and fro."""

    def sync_for_device(self, offset: int, size: int) -> None:
        self.memory[offset : offset + size].flush()

    def sync_for_cpu(self, offset: int, size: int) -> None:
        self.memory[offset : offset + size].invalidate()
