"""Batches for asyncio: each event loop has a queue, and watches its descriptor."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

from falcon_fpga._native import Batch, Device, Queue

if TYPE_CHECKING:
    import asyncio


async def run(device: Device, batch: Batch, return_errors: bool = False) -> Any:
    # asyncio is slow to import, and whoever awaits this has done so.
    loop: asyncio.AbstractEventLoop = sys.modules["asyncio"].get_running_loop()
    queue = device.mailboxes.get((os.getpid(), loop)) or _open(device, loop)
    done = loop.create_future()
    if not queue.pending:
        loop.add_reader(queue.descriptor, _collect, queue, loop)
    try:
        queue.submit(batch, done)
        await done
    except BaseException:
        batch.cancel()
        _collect(queue, loop)
        raise
    return batch.conclude(return_errors)


def _open(device: Device, loop: asyncio.AbstractEventLoop) -> Queue:
    for key in list(device.mailboxes):
        if key[1].is_closed():
            device.mailboxes.pop(key, None)
    queue = device.mailboxes[os.getpid(), loop] = Queue(device)
    return queue


def _collect(queue: Queue, loop: asyncio.AbstractEventLoop) -> None:
    if not loop.is_closed():
        queue.collect()
        if not queue.pending:
            loop.remove_reader(queue.descriptor)
