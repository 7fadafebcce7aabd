"""The commands `keys list` and `keys create`, for the keys that a server holds."""

import argparse
from typing import Any

from falcon_fpga.accelerator import Accelerator
from falcon_fpga.cli.console import Progress, Report, UsageError, open_accelerator


def server_report(hw: Accelerator, what: str) -> dict[str, Any]:
    if (report := hw.server_report()) is None:
        raise UsageError(f"{what} needs the backend server:socket=PATH")
    return report


def run(args: argparse.Namespace) -> Report:
    with Progress("asking the server"), open_accelerator(args) as hw:
        if args.action == "create":
            hw.create_key(args.name, args.degree, scheme=args.scheme)
        keys = server_report(hw, "keys")["named_keys"]
    if args.action == "create":
        keys = {name: key for name, key in keys.items() if name == args.name}
    width = max(map(len, ["name", *keys]))
    row = f"{{:{width}}}  {{:16}} {{:>11}} {{:>7}}  {{}}".format
    lines = [row("name", "scheme", "signatures", "errors", "fingerprint")]
    for name, key in keys.items():
        counts = f"{key['signatures']:,}", f"{key['errors']:,}"
        lines.append(row(name, key["scheme"], *counts, key["fingerprint"]))
    return Report(lines if keys else ["no named key that this user may use"], {"keys": keys})
