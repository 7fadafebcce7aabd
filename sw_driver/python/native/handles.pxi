# Signers and streams, as users hold them.


@cython.no_gc
cdef class Remains:
    """A C object. Its Handle can go at any moment, so the device drops this at a safe one."""

    cdef falcon_fpga_signer* signer
    cdef falcon_fpga_stream* stream
    cdef falcon_fpga_queue* queue
    cdef object in_use  # by the library, until then

    def __dealloc__(self):
        with nogil:
            falcon_fpga_queue_close(self.queue)
            falcon_fpga_stream_free(self.stream)
            falcon_fpga_signer_close(self.signer)


@cython.no_gc_clear
cdef class Handle:
    cdef Device device
    cdef Remains c
    cdef object owner  # whose finalizer would close this
    cdef object __weakref__

    def __cinit__(self, Device device not None, owner, *_):
        device.tidy_up()
        self.device, self.owner, self.c = device, owner, Remains()

    def __dealloc__(self):
        if self.c is not None:
            self.device.abandoned.append(self.c)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


@cython.no_gc_clear
cdef class Signer(Handle):
    """From load_key() or open_key(). Closing a loaded key wipes it from the cores and driver."""

    cdef readonly object public_key, scheme, format
    cdef readonly int degree
    cdef bint is_closed

    def __cinit__(self, Device device, owner, private_key, bytes name=None):
        cdef span given
        cdef const char* text
        if name is None:
            given = hold(kept := [], private_key, "the private key", COPY_AS_SECRET)
            with nogil:
                status = heard(
                    falcon_fpga_load_key(device.c, given.data, given.size, &self.c.signer))
        else:
            text = name
            with nogil: status = heard(falcon_fpga_open_key(device.c, text, &self.c.signer))
        device.check(status, True)
        cdef size_t size = FALCON_FPGA_PUBLIC_KEY_BYTES(1024)
        device.check(falcon_fpga_signer_public_key(self.c.signer, start(room := blank(size)), &size))
        self.public_key = room[:size]
        self.degree = 512 if size == FALCON_FPGA_PUBLIC_KEY_BYTES(512) else 1024
        is_padded = falcon_fpga_signer_format(self.c.signer) == FALCON_FPGA_FORMAT_PADDED
        self.format = "padded" if is_padded else "compressed"
        self.scheme = key_scheme(self.public_key)

    def __repr__(self):
        state = ", closed" if self.is_closed or self.device.is_closed else ""
        return f"<Signer for {SCHEME_NAMES[self.scheme]}-{self.degree}{state}>"

    def close(self):
        self.is_closed = True
        with nogil: status = falcon_fpga_signer_shut_down(self.c.signer)
        if status == FALCON_FPGA_ERROR_BUSY:  # in a signal handler that interrupted the transport
            return self.device.signers_to_close.append(self)
        try:
            self.device.check(status)
        except BaseException:
            with nogil: falcon_fpga_signer_shut_down(self.c.signer)  # Ctrl-C must not skip the wipe
            raise

    def sign(self, message, format="compressed"):
        """Signs with fresh randomness. The format is "compressed", "padded" or "ct"."""
        return Batch(self.device, ALONE).sign(self, (message,), format).run()

    def sign_seeded(self, message, seed, nonce=None, format="compressed"):
        """For tests only: a seed or nonce that is known or used twice can reveal the private key.

        With no nonce, it is the first 40 bytes of SHAKE256(seed), as in the reference.
        """
        return Batch(self.device, ALONE).sign_seeded([(self, message, seed, nonce)], format).run()

    def sign_stream(self, format="compressed"):
        """Starts a message that is given in parts: update() for each, then final()."""
        return SignStream(self.device, self, format)

    def sign_file(self, file, format="compressed"):
        """Signs a path or a binary file object, in bounded memory."""
        with self.sign_stream(format) as stream:
            stream.update_from(file)
            return stream.final()

    def sign_many(self, messages, format="compressed", *, progress=None):
        """Signs the messages on all signing cores at once; signatures are in their order."""
        return Batch(self.device, 0, progress).sign(self, messages, format).run()

    def sign_async(self, message, format="compressed"):
        """sign(), to be awaited."""
        return awaited(Batch(self.device, ALONE | LATER).sign(self, (message,), format))

    def sign_many_async(self, messages, format="compressed"):
        """sign_many(), to be awaited."""
        return awaited(Batch(self.device, LATER).sign(self, messages, format))


@cython.no_gc_clear
cdef class Stream(Handle):
    cdef Remains held(self):
        """A call holds this, so that closing frees nothing under it."""
        if self.c is None:
            raise ClosedError("the stream is closed")
        return self.c

    def close(self):
        self.device.abandoned.append(self.c)
        self.c = None
        self.device.tidy_up()

    def update(self, data):
        """Appends to the message. If this is interrupted, the stream cannot be finished."""
        c = self.held()
        cdef span given = hold(kept := [], data, "the message", BORROW_IF_LARGE)
        with nogil: status = heard(falcon_fpga_update(c.stream, given.data, given.size))
        self.device.check(status)

    def update_from(self, file):
        """Appends a file: a path, or a binary file object from its position to its end."""
        if isinstance(file, (str, os.PathLike)):
            with open(file, "rb") as opened:
                return self.update_from(opened)
        try:
            while (data := file.read(1 << 20)) != b"":
                self.update(data)
        except BaseException:
            self.close()  # or final() would take a part of the file for the whole
            raise


@cython.no_gc_clear
cdef class SignStream(Stream):
    """From Signer.sign_stream()."""

    def __cinit__(self, Device device, Signer signer, format):
        cdef int code = format_code(format, False)
        with nogil: status = heard(falcon_fpga_sign_init(signer.c.signer, code, &self.c.stream))
        device.check(status, True)

    def final(self):
        """Returns the signature, and closes the stream."""
        cdef size_t size = FALCON_FPGA_LONGEST_SIGNATURE_BYTES((<Signer>self.owner).degree)
        cdef uint8_t* out = start(signature := blank(size))
        c = self.held()
        with self:
            with nogil: status = heard(falcon_fpga_sign_final(c.stream, out, &size))
            self.device.check(status, True)
        return signature[:size]


@cython.no_gc_clear
cdef class VerifyStream(Stream):
    """From Accelerator.verify_stream()."""

    def __cinit__(self, Device device, owner, public_key, signature, format):
        cdef int code = format_code(format, True)
        cdef span key = hold(kept := [], public_key, "the public key", COPY)
        cdef span given = hold(kept, signature, "the signature", COPY)
        with nogil:
            status = heard(falcon_fpga_verify_init(
                device.c, code, key.data, key.size, given.data, given.size, &self.c.stream))
        device.check(status, True)

    def check(self):
        """Like final(), but raises InvalidSignatureError with the reason."""
        c = self.held()
        with self:
            with nogil: status = heard(falcon_fpga_verify_final(c.stream))
            self.device.check(status, True)

    def final(self):
        """Returns whether the signature is valid, and closes the stream."""
        try:
            self.check()
        except InvalidSignatureError:
            return False
        return True
