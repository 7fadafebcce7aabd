"""The accelerator under PYNQ 3.0 to 4.0: an overlay class and its IP driver."""

from __future__ import annotations

from typing import Any

from falcon_fpga._pynq_board import IP_TYPES, CheckedOverlay, open_transport, pynq, transport_to
from falcon_fpga.accelerator import Accelerator

__all__ = ["FalconIP", "FalconOverlay", "open_transport"]


class FalconIP(pynq.DefaultIP):
    """PYNQ's driver for a falcon_accel in any overlay that is loaded after this import."""

    bindto = IP_TYPES

    def __init__(self, description: dict[str, Any]) -> None:
        # The C driver serves the interrupt. PYNQ would tie it to an event loop.
        self._irq_pin = description.get("interrupts", {}).get("irq", {})
        super().__init__({**description, "interrupts": {}})

    def open(self, *, interrupts: bool = False, **options: Any) -> Accelerator:
        """The Accelerator on this IP; `options` are those of its constructor.

        Between completions it sleeps on a timer or, with `interrupts`, until the interrupt.
        """
        transport = transport_to(self.mmio)
        if interrupts:
            transport.listen(self._irq_pin)
        return Accelerator(transport, **options)


class FalconOverlay(CheckedOverlay):
    """Loads falcon.bit, by default $FALCON_FPGA_BITSTREAM or wherever PYNQ finds that name."""

    def open(self, *, interrupts: bool = False, **options: Any) -> Accelerator:
        """The Accelerator in this overlay; see FalconIP.open."""
        block: Any = self
        for name in self._falcon_name().split("/"):
            block = getattr(block, name)
        assert isinstance(block, FalconIP)
        return block.open(interrupts=interrupts, **options)
