# What an Accelerator holds of the library.


@cython.final
@cython.no_gc
cdef class Device:
    cdef falcon_fpga_device* c
    cdef Bridge bridge
    cdef list abandoned, signers_to_close
    cdef dict queues  # by process and event loop
    cdef readonly object thread
    cdef readonly bint is_closed

    def __cinit__(self, backend, bint verify_after_sign, uint32_t timeout_ms):
        """`backend` is a Bridge, a name as bytes, or None."""
        self.abandoned, self.signers_to_close, self.thread, self.queues = [], [], _local(), {}
        cdef falcon_fpga_options options = falcon_fpga_options(
            size=sizeof(falcon_fpga_options), timeout_ms=timeout_ms,
            flags=0 if verify_after_sign else FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN)
        cdef char* name = <char*>start(backend) if isinstance(backend, bytes) else NULL
        if isinstance(backend, Bridge):
            self.bridge = backend
            with nogil:
                status = heard(falcon_fpga_open_transport(&self.bridge.c, &options, &self.c))
        else:
            with nogil: status = heard(falcon_fpga_open(name, &options, &self.c))
        self.check(status)

    def __dealloc__(self):
        self.abandoned = None
        with nogil: falcon_fpga_release(self.c)

    cdef tidy_up(self):
        if not transport_depth:
            self.abandoned = []

    cdef after_call(self):
        """Raises what has stopped the call, such as Ctrl-C, and returns its transport's failure."""
        cdef dict met = call.__dict__
        if not met and not self.signers_to_close:
            return None
        raised, failure = met.pop("raised", None), met.pop("failure", None)
        while self.signers_to_close and not transport_depth:
            self.signers_to_close.pop().close()
        if raised is not None:
            raise raised
        return failure

    cdef int check(self, int status, bint counts_cycles=False) except -1:
        error = error_for(status, falcon_fpga_last_error()) if status else None
        if counts_cycles:
            self.thread.cycles = falcon_fpga_last_cycles() or None
        failure = self.after_call()
        if status:
            raise error from failure
        return 0

    def close(self):
        self.is_closed = True
        with nogil: status = falcon_fpga_shut_down(self.c)
        try:
            self.check(status)
        except BaseException:
            with nogil: falcon_fpga_shut_down(self.c)  # Ctrl-C must not skip the wipe
            raise
        finally:
            self.queues = {}  # one with batches under way lasts until its loop has them
            self.tidy_up()

    cdef Queue queue_for(self, loop):
        if (queue := self.queues.get(key := (getpid(), loop))) is None:
            self.queues = {k: v for k, v in list(self.queues.items()) if not k[1].is_closed()}
            queue = self.queues[key] = Queue(self, loop)
        return queue

    def info(self):
        cdef falcon_fpga_info info
        info.size = sizeof(info)
        with nogil: status = heard(falcon_fpga_get_info(self.c, &info))
        self.check(status)
        return info

    def server_report(self):
        cdef size_t size = 1 << 18
        cdef uint8_t* out = start(report := blank(size))
        with nogil: status = heard(falcon_fpga_server_report(self.c, <char*>out, &size))
        self.check(status)
        return report[:size]

    def clock_cycles(self):
        cdef uint64_t cycles
        with nogil: status = heard(falcon_fpga_clock_cycles(self.c, &cycles))
        self.check(status)
        return cycles

    def zeroize(self):
        with nogil: status = falcon_fpga_zeroize(self.c)
        self.check(status, True)

    def self_test(self):
        with nogil: status = heard(falcon_fpga_self_test(self.c))
        self.check(status, True)

    def loopback(self, data):
        cdef span given = hold(kept := [], data, "the data", COPY)
        cdef uint8_t* out = start(echo := blank(given.size))
        with nogil: status = heard(falcon_fpga_loopback(self.c, given.data, out, given.size))
        self.check(status, True)
        return echo

    def run_job(self, job, size_t size):
        cdef span given = hold(kept := [], job, "the job", COPY_AS_SECRET)
        cdef uint8_t* out = start(result := SecretBytes(size))
        with nogil: status = heard(falcon_fpga_run_job(self.c, given.data, given.size, out, &size))
        self.check(status, True)
        shorten(<void*>result, size)
        return result

    def create_key(self, const char* name, int scheme, int degree):
        with nogil: status = heard(falcon_fpga_create_key(self.c, name, scheme, degree))
        self.check(status)

    def generate_keypair(self, int scheme, int degree, seed):
        cdef span given = span(NULL, 0)
        if seed is not None:
            given = hold(kept := [], seed, "the seed", COPY_AS_SECRET)
        pair = SecretBytes(PRIVATE_KEY_BYTES[degree]), blank(PUBLIC_KEY_BYTES[degree])
        cdef span private = span(start(pair[0]), len(pair[0]))
        cdef span public_ = span(start(pair[1]), len(pair[1]))
        with nogil:
            status = heard(falcon_fpga_generate_scheme_keypair(
                self.c, scheme, degree, given.data, given.size,
                private.data, &private.size, public_.data, &public_.size))
        self.check(status, True)
        return pair
