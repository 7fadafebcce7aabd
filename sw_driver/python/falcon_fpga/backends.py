"""Which backend runs, if none is named, and how a name reaches the driver."""

import os

from falcon_fpga._native import Bridge
from falcon_fpga.errors import ArgumentError, BackendError
from falcon_fpga.transport import Transport, bridge

# PYNQ recognises its own images by this entry of the device tree.
_PYNQ_MARKER = "/proc/device-tree/chosen/pynq_board"


class Unchosen(str):
    """The name of a backend that nobody chose. It verifies, and is given no private key."""


def admit_keys(backend: object) -> None:
    # GUARD: keys_need_a_chosen_backend
    if isinstance(backend, Unchosen):
        raise BackendError(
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


def resolve(backend: str | Transport | None) -> Bridge | bytes | None:
    """Opens the one backend that the C library cannot: PYNQ's, which is written in Python."""
    if backend is None and (backend := os.environ.get("FALCON_FPGA_BACKEND")) is None:
        return None
    if isinstance(backend, Transport):
        return bridge(backend)
    if not isinstance(backend, str):
        raise TypeError(f"the backend must be a name or a Transport, not {type(backend).__name__}")
    name, _, rest = backend.partition(":")
    if name != "pynq":
        return os.fsencode(backend.replace("\0", r"\0"))
    settings = [setting.partition("=")[::2] for setting in rest.split(",") if setting]
    if len(dict(settings)) < len(settings):
        raise ArgumentError(f"a setting is given twice in {backend!r}")
    from falcon_fpga._pynq_board import open_transport

    return bridge(open_transport(**dict(settings)))
