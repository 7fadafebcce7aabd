"""The backend that the command line and the notebooks use when none is named."""

from __future__ import annotations

import os
from pathlib import Path

__all__ = ["default_backend"]

# PYNQ recognises its own images by this entry of the device tree.
_PYNQ_MARKER = Path("/proc/device-tree/chosen/pynq_board")


def default_backend() -> str:
    """$FALCON_FPGA_BACKEND if set, else "pynq" on a PYNQ board, else "model".

    The choice never depends on whether a backend works: one that fails is an error.
    """
    return os.environ.get("FALCON_FPGA_BACKEND") or ("pynq" if _PYNQ_MARKER.exists() else "model")
