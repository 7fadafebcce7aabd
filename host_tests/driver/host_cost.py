"""host_cost.py OPERATION REQUESTS OPEN_KEYS KEYS_IN_BATCH: as host_cost.c, through Python.

An operation is sign or verify: in one batch, with -each one at a time, or with -async as tasks that
are awaited together. With sign-long, a request is 1 KiB of one message.
The requests go to $FALCON_FPGA_BACKEND, for callgrind to count.
"""

import sys

from falcon_fpga import Accelerator

MESSAGE = bytes(50)


async def gathered(calls):
    return await asyncio.gather(*calls)


operation, _, manner = sys.argv[1].partition("-")
count, open_keys, batch_keys = map(int, sys.argv[2:])
if manner == "async":
    import asyncio

with Accelerator() as hw:
    signers = [hw.load_key(b"\x59" + i.to_bytes(1280, "little")) for i in range(open_keys)]
    signer = signers[0]
    # A device's first full window of jobs also pays for the driver's memory for them.
    triple = signer.public_key, MESSAGE, signer.sign_many([MESSAGE] * 128)[0]
    match operation, manner:
        case "sign", "" if batch_keys == 1:
            results = signer.sign_many([MESSAGE] * count)
        case "sign", "":
            pairs = [(each, MESSAGE) for each in signers[:batch_keys]]
            results = hw.sign_many((pairs * count)[:count])
        case "sign", "each":
            results = [signer.sign(MESSAGE) for _ in range(count)]
        case "sign", "long":
            results = [signer.sign(bytes(1024 * count))] * count
        case "sign", "async":
            results = asyncio.run(gathered(signer.sign_async(MESSAGE) for _ in range(count)))
        case "verify", "":
            results = hw.verify_many([triple] * count)
        case "verify", "each":
            results = [hw.verify(*triple) for _ in range(count)]
        case "verify", "async":
            results = asyncio.run(gathered(hw.verify_async(*triple) for _ in range(count)))
assert len(results) == count and results[-1]
