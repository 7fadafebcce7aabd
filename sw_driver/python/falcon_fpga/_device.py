"""The lifetime of C handles: none is freed while a thread is inside a call."""

from __future__ import annotations

import collections
import contextlib
import ctypes
import os
import threading
from collections.abc import Iterator

from falcon_fpga import _native
from falcon_fpga.errors import ArgumentError
from falcon_fpga.transport import Bridge, Transport


class Handle:
    """A C object, which keeps the objects that it depends on open during its calls."""

    def __init__(self, what: str, destructor: str, parent: Handle | None = None) -> None:
        self.pointer = ctypes.c_void_p()
        self.what, self.destructor, self.parent = what, destructor, parent
        self.children: set[Handle] = set()
        self.calls = 0
        self.closed = False

    def lineage(self) -> list[Handle]:
        return [self, *(self.parent.lineage() if self.parent else ())]


class Device:
    """One falcon_fpga_device, with the signers and streams made from it."""

    def __init__(self, backend: str | Transport | None, options: _native.Options) -> None:
        self.root = Handle("accelerator", "close")
        self.thread = threading.local()
        # A finalizer can run anywhere, even inside a transport's callback, so it only queues here.
        self.abandoned: collections.deque[Handle] = collections.deque()
        self._idle = threading.Condition()
        self._bridge = Bridge(backend) if isinstance(backend, Transport) else None
        if self._bridge:
            self._run("open_transport", self._bridge.structure, options, self.root.pointer)
        else:
            name = os.fsencode(backend.replace("\0", r"\0")) if isinstance(backend, str) else None
            self._run("open", name, options, self.root.pointer)

    def _run(self, name: str, *arguments: object) -> None:
        status = _native.call(name, *arguments)
        cause = self._bridge.take_failure() if self._bridge else None
        if cause and not isinstance(cause, Exception):
            raise cause
        if status:
            error = _native.error_for(status)
            raise (type(error)(f"{error}: {cause!r}") if cause else error) from cause

    @contextlib.contextmanager
    def using(self, *handles: Handle) -> Iterator[None]:
        held = [each for handle in handles for each in handle.lineage()]
        with self._idle:
            for handle in reversed(held):
                if handle.closed:
                    raise ArgumentError(f"the {handle.what} is closed")
            for handle in held:
                handle.calls += 1
        try:
            yield
        finally:
            with self._idle:
                for handle in held:
                    handle.calls -= 1
                self._idle.notify_all()

    def query(self, name: str, handle: Handle, *arguments: object) -> None:
        """A call that leaves last_cycles as it is."""
        with self.using(handle):
            self._run(name, handle.pointer, *arguments)

    def operate(self, name: str, handle: Handle, *arguments: object) -> None:
        self.thread.cycles = None
        with self.using(handle):
            try:
                self._run(name, handle.pointer, *arguments)
            finally:
                self.thread.cycles = _native.call("last_cycles") or None

    def create(self, name: str, handle: Handle, *arguments: object) -> Handle:
        """Calls a constructor on the handle's parent."""
        assert handle.parent
        self._close_abandoned()
        with self.using(handle.parent):
            self.operate(name, handle.parent, *arguments, handle.pointer)
            with self._idle:
                handle.parent.children.add(handle)
        return handle

    def _close_abandoned(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                self.close(self.abandoned.popleft())

    def close(self, handle: Handle, *, with_parent: bool = False) -> None:
        """Waits for calls in other threads, then frees the handle and all that depends on it."""
        with self._idle:
            # Once a parent is closing, its thread alone closes the children.
            if handle.closed or (not with_parent and any(h.closed for h in handle.lineage())):
                return
            handle.closed = True
            ancestors = handle.lineage()[1:]
            for ancestor in ancestors:
                ancestor.calls += 1
            self._idle.wait_for(lambda: not handle.calls)
            children = list(handle.children)
        with contextlib.ExitStack() as steps:  # in reverse order, and each even if another fails
            steps.callback(self._release, handle, ancestors)
            steps.callback(self._run, handle.destructor, handle.pointer)
            for child in children:
                steps.callback(self.close, child, with_parent=True)

    def _release(self, handle: Handle, ancestors: list[Handle]) -> None:
        with self._idle:
            for ancestor in ancestors:
                ancestor.calls -= 1
                ancestor.children.discard(handle)
            self._idle.notify_all()
