# Key files, through the library in sw_driver/keyfiles/.

from libc.string cimport memcpy, strlen

cdef extern from "keyfiles.h" nogil:
    ctypedef struct c_span "span":
        const uint8_t* data
        size_t bytes
    ctypedef struct phrase:
        char[200] text
    void leave_no_traces()
    unsigned signature_degree(c_span)
    phrase describe_signature(c_span)
    phrase describe_wrong_header(c_span)


class Refusal(Exception):
    """The rest of a sentence that starts with a file's name, and a falcon_fpga_remedy."""


cdef copied(const void* data, size_t size, bint is_secret):
    result = SecretBytes(size) if is_secret else blank(size)
    memcpy(start(result), data, size)
    leave_no_traces()
    return result


cdef char* text_of(list kept, passphrase) except? NULL:
    if passphrase is None:
        return NULL
    cdef span given = hold(kept, passphrase, "the passphrase", COPY_AS_SECRET)
    if strlen(<char*>given.data) != given.size:
        raise ArgumentError("the passphrase has a zero byte")
    return <char*>given.data


def read_secret(fill, size_t limit):
    """What `fill` puts in a view of secret memory. It gives the length, and must not keep the view."""
    room = SecretBytes(limit)
    with PyMemoryView_FromMemory(<char*>start(room), limit, PyBUF_WRITE) as view:
        return copied(start(room), min(fill(view), limit), True)


def read_passphrase(path):
    """A file's first line, in secret memory."""
    cdef char* line
    cdef char* name = <char*>start(path := os.fsencode(path))
    with nogil: status = falcon_fpga_read_passphrase(name, &line)
    if status:
        error = error_for(status, falcon_fpga_last_error())
        PyErr_CheckSignals()
        raise error
    try:
        return copied(line, strlen(line), True)
    finally:
        falcon_fpga_secret_free(line)


def decode_file(content, unsigned flags, passphrase):
    """A signature or a Key's fields and name."""
    cdef falcon_fpga_key_file file
    cdef span given = hold(kept := [], content, "the file", COPY_AS_SECRET)
    cdef char* text = text_of(kept, passphrase)
    with nogil: status = falcon_fpga_decode_key_file(given.data, given.size, "", flags, text, &file)
    if status == FALCON_FPGA_ERROR_KEY:
        raise Refusal(falcon_fpga_last_error().decode(), file.remedy)
    if status:
        raise MemoryError
    try:
        if file.signature:
            return copied(file.signature, file.signature_bytes, False)
        return (copied(file.private_key, file.private_key_bytes, True) if file.private_key else None,
                file.public_key[:file.public_key_bytes] or None, bool(file.padded),
                file.name.decode(errors="replace"))
    finally:
        falcon_fpga_key_file_clear(&file)


def encode_file(private_key, public_key, bint padded, name, signature, int encoding, passphrase):
    cdef falcon_fpga_key_file file
    cdef char* text = text_of(kept := [], passphrase)
    cdef span half = hold(kept, private_key or b"", "the private key", COPY_AS_SECRET)
    cdef span bare = hold(kept, signature, "the signature", COPY_AS_SECRET)
    cdef span other = hold(kept, public_key or b"", "the public key", COPY)
    cdef span label = hold(kept, name.encode(), "the name", COPY)
    if other.size > sizeof(file.public_key) or label.size >= sizeof(file.name):
        raise ArgumentError("the public key or the name is too long")
    file.private_key, file.private_key_bytes = half.data, half.size
    file.signature, file.signature_bytes = bare.data, bare.size
    file.public_key_bytes, file.padded = other.size, padded
    memcpy(file.public_key, other.data, other.size)
    memcpy(file.name, label.data, label.size + 1)
    cdef size_t size = FALCON_FPGA_MAX_ENCODED_KEY_BYTES
    cdef uint8_t* out = start(room := SecretBytes(size))
    with nogil: status = falcon_fpga_encode_key_file(&file, encoding, text, out, &size)
    if status:
        raise error_for(status, falcon_fpga_last_error())
    return copied(out, size, half.size or bare.size in PRIVATE_KEY_BYTES.values())


def signature_form(bytes signature):
    """Its degree or 0, what it is, and what it is if only its header is wrong."""
    cdef c_span data = c_span(start(signature), len(signature))
    cdef phrase form = describe_signature(data), fault = describe_wrong_header(data)
    return signature_degree(data), form.text.decode(), fault.text.decode()
