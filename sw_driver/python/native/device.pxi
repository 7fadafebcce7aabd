# A device, and the signers and streams that are made from it.


@cython.final
@cython.no_gc
cdef class Remains:
    """A C object. Its owner can go at any moment, so the device drops this at a safe one."""

    cdef falcon_fpga_signer* signer
    cdef falcon_fpga_stream* stream
    cdef falcon_fpga_queue* queue
    cdef object in_use  # by the library, until then

    def __dealloc__(self):
        with nogil:
            falcon_fpga_queue_close(self.queue)
            falcon_fpga_stream_free(self.stream)
            falcon_fpga_signer_close(self.signer)


@cython.no_gc
cdef class Handle:
    cdef Device device
    cdef Remains c

    def __cinit__(self, Device device not None, *_):
        device.tidy_up()
        self.device, self.c = device, Remains()

    def __dealloc__(self):
        if self.c is not None:
            self.device.abandoned.append(self.c)


@cython.final
@cython.no_gc
cdef class Device:
    cdef falcon_fpga_device* c
    cdef Bridge bridge
    cdef list abandoned, keys_to_close
    cdef readonly object thread, mailboxes  # the Queue of each process and event loop
    cdef readonly bint is_closed

    def __cinit__(self, backend, bint verify_after_sign, uint32_t timeout_ms):
        """`backend` is a Bridge, a name as bytes, or None."""
        self.abandoned, self.keys_to_close, self.thread, self.mailboxes = [], [], _local(), {}
        cdef falcon_fpga_options options = falcon_fpga_options(
            size=sizeof(falcon_fpga_options), timeout_ms=timeout_ms,
            flags=0 if verify_after_sign else FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN)
        cdef const char* name = NULL
        if isinstance(backend, Bridge):
            self.bridge = backend
            with nogil:
                status = heard(falcon_fpga_open_transport(&self.bridge.c, &options, &self.c))
        else:
            if backend is not None:
                name = <char*>start(backend)
            with nogil: status = heard(falcon_fpga_open(name, &options, &self.c))
        self.check(status)

    def __dealloc__(self):
        self.abandoned = None
        with nogil: falcon_fpga_release(self.c)

    cpdef tidy_up(self):
        if not transport_depth:
            self.abandoned = []

    cdef after_call(self):
        """Raises what has stopped the call, such as Ctrl-C, and returns its transport's failure."""
        cdef dict met = call.__dict__
        if not met and not self.keys_to_close:
            return None
        raised, failure = met.pop("raised", None), met.pop("failure", None)
        while self.keys_to_close and not transport_depth:
            self.keys_to_close.pop().close()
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
            self.mailboxes = {}  # one with batches under way lasts until its loop has them
            self.tidy_up()

    def info(self):
        cdef falcon_fpga_info info
        info.size = sizeof(info)
        with nogil: status = heard(falcon_fpga_get_info(self.c, &info))
        self.check(status)
        return info

    def server_report(self):
        cdef size_t size = 1 << 16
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
        shorten(result, size)
        return result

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


@cython.final
@cython.no_gc
cdef class Key(Handle):
    cdef readonly object public_key
    cdef readonly bint is_closed
    cdef size_t signature_room

    def __cinit__(self, Device device, private_key):
        cdef span given = hold(kept := [], private_key, "the private key", COPY_AS_SECRET)
        with nogil:
            status = heard(falcon_fpga_load_key(device.c, given.data, given.size, &self.c.signer))
        device.check(status, True)
        cdef int degree = 512 if given.size == FALCON_FPGA_PRIVATE_KEY_BYTES(512) else 1024
        cdef size_t size = FALCON_FPGA_PUBLIC_KEY_BYTES(degree)
        self.signature_room = FALCON_FPGA_LONGEST_SIGNATURE_BYTES(degree)
        self.public_key = blank(size)
        device.check(falcon_fpga_signer_public_key(self.c.signer, start(self.public_key), &size))

    def close(self):
        self.is_closed = True
        with nogil: status = falcon_fpga_signer_shut_down(self.c.signer)
        if status == FALCON_FPGA_ERROR_BUSY:  # in a signal handler that interrupted the transport
            return self.device.keys_to_close.append(self)
        try:
            self.device.check(status)
        except BaseException:
            with nogil: falcon_fpga_signer_shut_down(self.c.signer)  # as for the device
            raise


@cython.final
@cython.no_gc
cdef class Stream(Handle):
    """Signs with a Key, or verifies a (public key, signature)."""

    cdef Key key

    def __cinit__(self, Device device, subject, format):
        cdef int code = format_code(format, not isinstance(subject, Key))
        cdef span key, signature
        if isinstance(subject, Key):
            self.key = subject
            with nogil:
                status = heard(falcon_fpga_sign_init(self.key.c.signer, code, &self.c.stream))
        else:
            key = hold(kept := [], subject[0], "the public key", COPY)
            signature = hold(kept, subject[1], "the signature", COPY)
            with nogil:
                status = heard(falcon_fpga_verify_init(
                    device.c, code, key.data, key.size,
                    signature.data, signature.size, &self.c.stream))
        device.check(status, True)

    def update(self, data):
        cdef span given = hold(kept := [], data, "the message", BORROW_IF_LARGE)
        with nogil: status = heard(falcon_fpga_update(self.c.stream, given.data, given.size))
        self.device.check(status)

    def final(self):
        cdef size_t size = self.key.signature_room if self.key else 0
        cdef uint8_t* out = start(signature := blank(size))
        with nogil:
            if size:
                status = heard(falcon_fpga_sign_final(self.c.stream, out, &size))
            else:
                status = heard(falcon_fpga_verify_final(self.c.stream))
        self.device.check(status, True)
        return signature[:size]
