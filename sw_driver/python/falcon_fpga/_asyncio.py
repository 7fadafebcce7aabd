"""The `_async` calls return this coroutine, since Cython's own are not Python's in every way."""

from typing import Any


async def awaited(batch: Any) -> Any:
    try:
        await batch.submit()
    except BaseException:
        batch.cancel()
        raise
    return batch.conclude()
