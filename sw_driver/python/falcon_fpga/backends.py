"""The backend that the command line and the notebooks use when none is named."""

from __future__ import annotations

import os

from falcon_fpga.errors import BackendError

__all__ = ["default_backend"]

# PYNQ recognises its own images by this entry of the device tree.
_PYNQ_MARKER = "/proc/device-tree/chosen/pynq_board"


class Unchosen(str):
    """The name of a backend that nobody chose. It verifies, and is given no private key."""

    def refusal(self) -> BackendError:
        return BackendError(
            "no backend was chosen for this private key. Name one with --backend, in "
            "Accelerator() or in $FALCON_FPGA_BACKEND: pynq, uio, xrt or server for an FPGA; or "
            "model or rtl, which run on this processor and are meant for tests"
        )


def default_backend(otherwise: str = Unchosen("model")) -> str:
    """$FALCON_FPGA_BACKEND if set, else "pynq" on a PYNQ board, else `otherwise`.

    By default that is a model which refuses private keys. The choice never depends on whether a
    backend works: one that fails is an error.
    """
    on_board = os.access(_PYNQ_MARKER, os.F_OK)
    return os.environ.get("FALCON_FPGA_BACKEND") or ("pynq" if on_board else otherwise)
