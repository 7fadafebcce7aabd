# A Transport that is written in Python, as the library's callbacks.

# Those whose buffer a timed-out job may still write to. They live as long as the process.
cdef list quarantine = []
cdef dict MEMORY_TYPES = {"device": 0, "cached": FALCON_FPGA_TRANSPORT_CACHED,
                          "write-combining": FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY}


@cython.final
@cython.no_gc
cdef class Bridge:
    cdef falcon_fpga_transport c
    cdef object transport, name, interrupt_device
    cdef bytes cause
    cdef uint64_t microseconds
    cdef int owed  # by the clock, which cannot fail, to the next wait

    def __cinit__(self, transport, overridden):
        self.transport, self.name = transport, transport.name.encode()
        self.c.size, self.c.context = sizeof(self.c), <void*>self
        self.c.name = self.name
        memory = Loan(transport.memory, PyBUF_WRITABLE)
        self.c.memory, self.c.memory_bytes = memory.view.buf, memory.view.len
        self.c.memory_bus_address = int(transport.memory_bus_address)
        self.c.register_address = int(transport.register_address)
        if transport.registers is not None:
            registers = Loan(transport.registers, PyBUF_WRITABLE)
            self.c.registers = registers.view.buf
        if transport.memory_type not in MEMORY_TYPES:
            raise ArgumentError(f"memory_type must be one of {', '.join(MEMORY_TYPES)}")
        self.c.flags = MEMORY_TYPES[transport.memory_type]
        if transport.interrupt_device is not None:
            self.interrupt_device = transport.interrupt_device.encode()
            self.c.interrupt_device = self.interrupt_device
        if transport.interrupt_controller is not None:
            controller = Loan(transport.interrupt_controller, PyBUF_WRITABLE)
            self.c.interrupt_controller = controller.view.buf
        self.c.interrupt_input = transport.interrupt_input
        self.c.read32, self.c.write32 = on_read32, on_write32
        self.c.close, self.c.failure = on_close, on_failure
        self.c.sync_for_device = &on_sync_for_device if "sync_for_device" in overridden else NULL
        self.c.sync_for_cpu = &on_sync_for_cpu if "sync_for_cpu" in overridden else NULL
        self.c.wait = &on_wait if "wait" in overridden else NULL
        self.c.now_microseconds = &on_now if "now" in overridden else NULL

    cdef int ask(self, str method, tuple arguments, uint64_t* result=NULL) noexcept:
        global transport_depth
        transport_depth += 1
        try:
            answer = getattr(self.transport, method)(*arguments)
            if result:
                result[0] = round(answer * 1e6) if method == "now" else int(answer)
            return FALCON_FPGA_NO_INTERRUPT if answer is False and method == "wait" else 0
        except Exception as failure:
            vars(call).setdefault("failure", failure)
            self.cause = f"{failure!r}".encode(errors="replace")
            return -1
        except BaseException as interrupt:
            call.raised, self.cause = interrupt, None
            return FALCON_FPGA_CALLER_INTERRUPTED
        finally:
            transport_depth -= 1


cdef int on_read32(void* bridge, uint32_t offset, uint32_t* value) noexcept with gil:
    cdef uint64_t result = 0
    cdef int status = (<Bridge>bridge).ask("read32", (offset,), &result)
    value[0] = result
    return status

cdef int on_write32(void* bridge, uint32_t offset, uint32_t value) noexcept with gil:
    return (<Bridge>bridge).ask("write32", (offset, value))

cdef int on_sync_for_device(void* bridge, size_t offset, size_t size) noexcept with gil:
    return (<Bridge>bridge).ask("sync_for_device", (offset, size))

cdef int on_sync_for_cpu(void* bridge, size_t offset, size_t size) noexcept with gil:
    return (<Bridge>bridge).ask("sync_for_cpu", (offset, size))

cdef int on_wait(void* context, uint32_t microseconds) noexcept with gil:
    bridge = <Bridge>context
    owed, bridge.owed = bridge.owed, 0
    if owed and vars(call):
        return owed
    return bridge.ask("wait", (microseconds / 1e6,))

cdef uint64_t on_now(void* context) noexcept with gil:
    bridge = <Bridge>context
    bridge.owed = bridge.ask("now", (), &bridge.microseconds) or bridge.owed
    return bridge.microseconds

cdef void on_close(void* bridge, int memory_in_use) noexcept with gil:
    if memory_in_use:
        quarantine.append((<Bridge>bridge).transport)
    else:
        (<Bridge>bridge).ask("close", ())

cdef const char* on_failure(void* bridge) noexcept with gil:
    cause = (<Bridge>bridge).cause
    return <char*>start(cause) if cause else <char*>NULL
