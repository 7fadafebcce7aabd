# NIST's known-answer files, through the reader of falcon-fpga-check-rsp, and their generator.

cdef extern from "rsp_file.h":
    ctypedef struct rsp_bytes:
        const char* data
        size_t bytes
    ctypedef struct rsp_vector:
        int count, degree, format
        rsp_bytes seed, message, public_key, private_key, signature, signed_message
    ctypedef struct rsp_file:
        rsp_vector* vectors
        size_t count, problem_line
        char* problem
    bint rsp_parse(const char*, size_t, rsp_file*)
    void rsp_free(rsp_file*)
cdef extern from "nist_seeds.h":
    void nist_start(uint8_t*, uint8_t*)
    void nist_draw(uint8_t*, uint8_t*, size_t)


def parse_rsp(bytes content):
    """The fields of each rsp.Record, or a ValueError of a line's number and its problem."""
    cdef rsp_file file
    try:
        if not rsp_parse(content, len(content), &file):
            raise ValueError(file.problem_line, file.problem.decode())
        return [
            (v.count, v.degree, copy(v.seed), copy(v.message), copy(v.public_key),
             copy(v.private_key), copy(v.signature), copy(v.signed_message),
             "padded" if v.format == FALCON_FPGA_FORMAT_PADDED else "compressed")
            for v in file.vectors[:file.count]]
    finally:
        rsp_free(&file)


cdef copy(rsp_bytes part):
    return PyBytes_FromStringAndSize(<char*>part.data, part.bytes)


def nist_draws(seed, lengths):
    cdef uint8_t[48] state
    cdef span given = hold(kept := [], seed, "the seed", COPY)
    if given.size != sizeof(state):
        raise ArgumentError(f"the seed of a NIST vector has 48 bytes, not {given.size}")
    nist_start(state, given.data)
    for draw in (draws := [blank(length) for length in lengths]):
        nist_draw(state, start(draw), len(draw))
    return draws
