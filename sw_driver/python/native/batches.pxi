# Requests as a falcon_fpga_batch, to run or to queue. A lone call is a batch of one.

cpdef enum:
    ALONE = 1  # the result is the one request's own, and an error does not number it
    LATER = 2  # the caller goes on before it is read
    RETURN_ERRORS = 4
    RAISE_IF_INVALID = 8


cdef inline bint is_settled(container) noexcept:
    """Whether going through it runs none of the caller's code, which might reuse a buffer."""
    return type(container) is list or type(container) is tuple


cdef void* resized(const void* array, size_t size) except NULL:
    if not (array := realloc(<void*>array, size)):
        raise MemoryError
    return <void*>array


@cython.final
@cython.no_gc
cdef class Batch:
    """Holds all that the library reads and writes, from the moment that it is handed over."""

    cdef falcon_fpga_batch c
    cdef Device device
    cdef list kept, results
    cdef object progress
    cdef Signer last_signer
    cdef int manner
    cdef size_t expected, next_stop  # counts of requests
    cdef Holding holding
    cdef bint keeps_all  # `kept` has a tuple of the requests, and so every bytes object in them

    def __cinit__(self, Device device not None, int manner, progress=None):
        self.device, self.manner, self.kept, self.results = device, manner, [], []
        self.c.size, self.c.context = sizeof(self.c), <void*>self
        if progress is not None:
            self.progress, self.c.progress = progress, report_progress

    def __dealloc__(self):
        free(self.c.sign_requests)
        free(self.c.verify_requests)
        free(<void*>self.c.seeds)

    cdef take(self, requests, bint are_nested):
        """Chooses how to hold the inputs, and returns the requests to go through."""
        self.holding = COPY
        if not is_settled(requests):
            return requests
        self.kept.append(requests := tuple(requests))
        self.keeps_all, self.expected = True, len(requests)
        for request in <tuple>requests if are_nested else ():
            self.keeps_all &= type(request) is tuple
            if not is_settled(request):
                return requests
        if not self.manner & LATER:
            watched = self.progress is not None
            self.holding = BORROW_IF_LARGE_READ_ONLY_MMAP if watched else BORROW_IF_LARGE
        return requests

    cdef void* with_room(self, void* requests, size_t item_bytes) except NULL:
        PyErr_CheckSignals()  # collecting millions of requests takes longer than Ctrl-C may
        cdef size_t room = self.expected or 2 * self.c.count + 1
        self.next_stop = min(room, self.c.count + 4096)
        return resized(requests, room * item_bytes)

    cdef inline int input(self, data, str what, const void** at, size_t* size) except -1:
        cdef span held
        cdef Py_ssize_t request = -1 if self.manner & ALONE else <Py_ssize_t>self.c.count
        if self.keeps_all and type(data) is bytes:
            held = span(start(data), Py_SIZE(data))
        else:
            held = hold(self.kept, data, what, self.holding, request)
        at[0], size[0] = held.data, held.size
        return 0

    cdef inline int add_signing(self, signer, message, int format) except -1:
        if signer is not self.last_signer or signer is None:
            if type(signer) is not Signer or (<Signer>signer).device is not self.device:
                raise ArgumentError(f"request {self.c.count}: not a signer of this accelerator")
            self.last_signer = signer
            self.kept.append(signer)
        if self.c.count == self.next_stop:
            self.c.sign_requests = <falcon_fpga_sign_request*>self.with_room(
                self.c.sign_requests, sizeof(falcon_fpga_sign_request))
        request = &self.c.sign_requests[self.c.count]
        self.input(message, "the message", &request.message, &request.message_bytes)
        request.signature_bytes = FALCON_FPGA_LONGEST_SIGNATURE_BYTES(self.last_signer.degree)
        signature = blank(request.signature_bytes)
        self.results.append(signature)
        request.signature, request.signer = start(signature), self.last_signer.c.signer
        request.format, request.status = format, FALCON_FPGA_ERROR_BUSY  # until answered
        self.c.count += 1
        return 0

    cpdef Batch sign(self, signer, messages, format):
        cdef int code = format_code(format, False)
        for message in self.take(messages, False):
            self.add_signing(signer, message, code)
        return self

    def sign_pairs(self, pairs, format):
        cdef int code = format_code(format, False)
        for signer, message in self.take(pairs, True):
            self.add_signing(signer, message, code)
        return self

    def sign_seeded(self, requests, format):
        cdef int code = format_code(format, False)
        cdef span given, nonce_given
        for signer, message, seed, nonce in self.take(requests, True):
            given = hold(self.kept, seed, "the seed", COPY_AS_SECRET)
            nonce_given = span(NULL, NONCE_BYTES)
            if nonce is not None:
                nonce_given = hold(self.kept, nonce, "the nonce", COPY)
            if nonce_given.size != NONCE_BYTES:
                raise ArgumentError(f"a nonce has {NONCE_BYTES} bytes, not {nonce_given.size}")
            self.c.seeds = seeds = <falcon_fpga_seed*>resized(
                self.c.seeds, (self.c.count + 1) * sizeof(falcon_fpga_seed))
            seeds[self.c.count] = falcon_fpga_seed(
                seed=given.data, seed_bytes=given.size, nonce=nonce_given.data)
            self.add_signing(signer, message, code)
        return self

    def verify(self, triples, format):
        cdef int code = format_code(format, True)
        for key, message, signature in self.take(triples, True):
            if self.c.count == self.next_stop:
                self.c.verify_requests = <falcon_fpga_verify_request*>self.with_room(
                    self.c.verify_requests, sizeof(falcon_fpga_verify_request))
            request = &self.c.verify_requests[self.c.count]
            self.input(key, "the public key", &request.public_key, &request.public_key_bytes)
            self.input(message, "the message", &request.message, &request.message_bytes)
            self.input(signature, "the signature", &request.signature, &request.signature_bytes)
            request.format, request.status = code, FALCON_FPGA_ERROR_BUSY  # until answered
            self.results.append(True)
            self.c.count += 1
        return self

    cpdef run(self):
        with nogil: status = heard(falcon_fpga_run_batch(self.device.c, &self.c))
        self.device.thread.cycles = self.c.cycles or None
        if status != self.c.status:
            self.device.check(status)
        return self.conclude()

    cpdef conclude(self):
        failure = self.device.after_call()
        cdef size_t index
        cdef int status
        for index in range(self.c.count):
            if self.c.sign_requests:
                status = self.c.sign_requests[index].status
                if not status:
                    signature = PyList_GetItem(self.results, index)
                    shorten(signature, self.c.sign_requests[index].signature_bytes)
            else:
                status = self.c.verify_requests[index].status
            if status == FALCON_FPGA_INVALID_SIGNATURE and self.c.verify_requests:
                self.results[index] = False
            elif status:
                self.results[index] = Failed(self.error(index, status, failure))
        is_verdict = self.c.status == FALCON_FPGA_INVALID_SIGNATURE
        if not self.c.status or (is_verdict and not self.manner & RAISE_IF_INVALID):
            return self.results[0] if self.manner & ALONE else self.results
        if self.manner & RETURN_ERRORS and self.c.failed_request < self.c.count:
            return self.results
        error = self.error(self.c.failed_request, self.c.status, failure)
        error.results = None if self.manner & ALONE else self.results
        raise error

    cdef error(self, size_t index, int status, failure):
        """The library keeps the cause of the first error, and only the status of the others."""
        is_first = self.c.failed_request in (index, self.c.count)
        cdef bytes cause = <bytes>self.c.error if is_first else falcon_fpga_status_text(status)
        place = b"" if self.manner & ALONE or index == self.c.count else b"request %d: " % index
        error = error_for(status, place + cause)
        error.__cause__ = failure
        return error

    def submit(self):
        # asyncio is slow to import, and whoever awaits a batch has done so.
        return self.device.queue_for(sys.modules["asyncio"].get_running_loop()).submit(self)

    def cancel(self):
        falcon_fpga_cancel(&self.c)


cdef int report_progress(falcon_fpga_batch* batch) noexcept with gil:
    try:
        if not hasattr(call, "raised"):
            (<Batch>batch.context).progress(batch.done, batch.count)
    except BaseException as exception:
        call.raised = exception
    return hasattr(call, "raised")


@cython.no_gc_clear
cdef class Queue(Handle):
    """An event loop's, which is its owner and watches its descriptor while a batch is pending."""

    cdef dict pending  # each Batch's future, until the library is done with it, even if cancelled

    def __cinit__(self, Device device, loop):
        self.pending = self.c.in_use = {}
        with nogil: status = falcon_fpga_queue_open(device.c, &self.c.queue)
        device.check(status)

    cdef submit(self, Batch batch):
        if not self.pending:
            self.owner.add_reader(falcon_fpga_queue_descriptor(self.c.queue), self.collect)
        future = self.pending[batch] = self.owner.create_future()
        with nogil: status = falcon_fpga_submit(self.c.queue, &batch.c)
        if status:
            error = error_for(status, falcon_fpga_last_error())
            del self.pending[batch]
            self.collect()
            raise error
        return future

    def collect(self):
        while True:
            with nogil: done = falcon_fpga_collect(self.c.queue)
            if not done:
                break
            if not (future := self.pending.pop(<Batch>done.context)).done():
                future.set_result(None)
        if not self.pending:
            self.owner.remove_reader(falcon_fpga_queue_descriptor(self.c.queue))
