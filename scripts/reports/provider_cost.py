"""What a call through OpenSSL costs the processor, beside the same call of the C library.

Callgrind counts the instructions of libcrypto, the provider and the driver, and leaves out those of
the device, which is host_tests/driver/paced_design.cpp.
"""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(__file__).parents[2] / "build"
# Counting starts in the first, and stops again inside the others.
TOGGLES = ("repeat", *(f"falcon_sim_{name}" for name in ("read", "write", "run", "wait_irq")))
TIMES = {50: 500, 16 << 20: 1}  # for each size of message
ROWS = {
    "The C library": ("library_sign", "library_verify"),
    "`EVP_PKEY_sign`, as in `openssl speed`": ("pkey_sign", "pkey_verify"),
    "`EVP_DigestSign` with a new context, as in TLS": ("digest_sign", "digest_verify"),
    "The same in parts of 8 KiB": ("parts_sign", "parts_verify"),
    "`EVP_PKEY_verify_message_update`, signature first": (None, "message_verify"),
}


def measure(call: str, message_bytes: int) -> float:
    times = TIMES[message_bytes]
    environment = os.environ | {
        "FALCON_FPGA_BACKEND": f"rtl:library={BUILD}/sim/libfalcon_sim_paced.so",
        "OPENSSL_MODULES": str(BUILD / "openssl"),
    }
    with tempfile.NamedTemporaryFile("r") as profile:
        options = ["--quiet", "--tool=callgrind", f"--callgrind-out-file={profile.name}"]
        options += [f"--toggle-collect={name}" for name in TOGGLES]
        program = [str(BUILD / "openssl/provider_cost"), call, str(message_bytes), str(times)]
        subprocess.run(["valgrind", *options, *program], check=True, env=environment)
        (instructions,) = re.findall(r"^totals: (\d+)", profile.read(), re.MULTILINE)
    return int(instructions) / times


def main() -> None:
    print("| Through | Sign 50 bytes | Verify 50 bytes | Sign 16 MiB | Verify 16 MiB |")
    print("|---|---|---|---|---|")
    for name, calls in ROWS.items():
        cells = [f"{measure(call, size):,.0f}" if call else "" for size in TIMES for call in calls]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print(f"\nReading a public key: {measure('read_public_key', 50):,.0f}")


if __name__ == "__main__":
    main()
