"""Batches for asyncio: each event loop has a queue, and watches its descriptor."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio

    from falcon_fpga._native import Batch, Queue


async def awaited(batch: Batch) -> Any:
    # asyncio is slow to import, and whoever awaits this has done so.
    loop: asyncio.AbstractEventLoop = sys.modules["asyncio"].get_running_loop()
    queue = batch.device.queue_for(loop)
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
    return batch.conclude()


def _collect(queue: Queue, loop: asyncio.AbstractEventLoop) -> None:
    if not loop.is_closed():
        queue.collect()
        if not queue.pending:
            loop.remove_reader(queue.descriptor)
