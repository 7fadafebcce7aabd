# The part of falcon_fpga.h that the package uses. The C compiler holds it against the header.
from libc.stdint cimport uint8_t, uint32_t, uint64_t

ctypedef const void* pointer

cdef extern from "falcon_fpga.h" nogil:
    enum:
        FALCON_FPGA_INVALID_SIGNATURE, FALCON_FPGA_ERROR_BUSY, FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN
        FALCON_FPGA_FORMAT_ANY, FALCON_FPGA_FORMAT_COMPRESSED, FALCON_FPGA_FORMAT_PADDED
        FALCON_FPGA_FORMAT_CT, FALCON_FPGA_SCHEME_FALCON, FALCON_FPGA_SCHEME_SOLMAE
        FALCON_FPGA_NO_INTERRUPT, FALCON_FPGA_CALLER_INTERRUPTED, FALCON_FPGA_NONCE_BYTES
        FALCON_FPGA_TRANSPORT_CACHED, FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY
    size_t FALCON_FPGA_PRIVATE_KEY_BYTES(int)
    size_t FALCON_FPGA_PUBLIC_KEY_BYTES(int)
    size_t FALCON_FPGA_PADDED_BYTES(int)
    size_t FALCON_FPGA_LONGEST_SIGNATURE_BYTES(int)

    ctypedef struct falcon_fpga_device
    ctypedef struct falcon_fpga_signer
    ctypedef struct falcon_fpga_stream
    ctypedef struct falcon_fpga_queue
    ctypedef struct falcon_fpga_options:
        size_t size
        uint32_t flags, timeout_ms
    ctypedef struct falcon_fpga_info:
        size_t size
        const char* backend
        uint32_t version_major, version_minor, signers, keygens, verifiers, counts_cycles
        uint32_t verifies_after_sign, piece_bytes, schemes, sign_contexts, key_slots, uses_rings
        uint32_t retired_signers, retired_keygens, retired_verifiers, degrees
    ctypedef struct falcon_fpga_sign_request:
        falcon_fpga_signer* signer
        const void* message
        void* signature
        size_t message_bytes, signature_bytes
        int format, status
    ctypedef struct falcon_fpga_verify_request:
        pointer public_key, message, signature
        size_t public_key_bytes, message_bytes, signature_bytes
        int format, status
    ctypedef struct falcon_fpga_seed:
        pointer seed, nonce
        size_t seed_bytes
    ctypedef struct falcon_fpga_batch:
        size_t size, count, done, failed_request
        falcon_fpga_sign_request* sign_requests
        falcon_fpga_verify_request* verify_requests
        const falcon_fpga_seed* seeds
        int (*progress)(falcon_fpga_batch*) noexcept nogil
        void* context
        uint64_t cycles
        int status
        char* error
    ctypedef struct falcon_fpga_transport:
        size_t size, memory_bytes
        const char* name
        void* context
        void* memory
        void* registers
        const char* interrupt_device
        void* interrupt_controller
        uint32_t interrupt_input
        uint64_t flags, register_address, memory_bus_address
        int (*read32)(void*, uint32_t, uint32_t*) noexcept nogil
        int (*write32)(void*, uint32_t, uint32_t) noexcept nogil
        int (*sync_for_device)(void*, size_t, size_t) noexcept nogil
        int (*sync_for_cpu)(void*, size_t, size_t) noexcept nogil
        int (*wait)(void*, uint32_t) noexcept nogil
        uint64_t (*now_microseconds)(void*) noexcept nogil
        void (*close)(void*, int) noexcept nogil
        const char* (*failure)(void*) noexcept nogil

    const char* falcon_fpga_status_text(int)
    const char* falcon_fpga_last_error()
    uint64_t falcon_fpga_last_cycles()
    void falcon_fpga_on_wait(int (*check)() noexcept nogil)
    int falcon_fpga_open(const char*, falcon_fpga_options*, falcon_fpga_device**)
    int falcon_fpga_open_transport(
        falcon_fpga_transport*, falcon_fpga_options*, falcon_fpga_device**)
    int falcon_fpga_shut_down(falcon_fpga_device*)
    void falcon_fpga_release(falcon_fpga_device*)
    int falcon_fpga_get_info(falcon_fpga_device*, falcon_fpga_info*)
    int falcon_fpga_server_report(falcon_fpga_device*, char*, size_t*)
    int falcon_fpga_clock_cycles(falcon_fpga_device*, uint64_t*)
    int falcon_fpga_loopback(falcon_fpga_device*, void*, void*, size_t)
    int falcon_fpga_self_test(falcon_fpga_device*)
    int falcon_fpga_zeroize(falcon_fpga_device*)
    int falcon_fpga_run_job(falcon_fpga_device*, void*, size_t, void*, size_t*)
    int falcon_fpga_generate_scheme_keypair(
        falcon_fpga_device*, int, unsigned, void*, size_t, void*, size_t*, void*, size_t*)
    int falcon_fpga_key_scheme(void*, size_t)
    int falcon_fpga_load_key(falcon_fpga_device*, void*, size_t, falcon_fpga_signer**)
    int falcon_fpga_open_key(falcon_fpga_device*, const char*, falcon_fpga_signer**)
    int falcon_fpga_create_key(falcon_fpga_device*, const char*, int, unsigned)
    int falcon_fpga_signer_format(falcon_fpga_signer*)
    int falcon_fpga_signer_public_key(falcon_fpga_signer*, void*, size_t*)
    int falcon_fpga_signer_shut_down(falcon_fpga_signer*)
    int falcon_fpga_signer_close(falcon_fpga_signer*)
    int falcon_fpga_sign_init(falcon_fpga_signer*, int, falcon_fpga_stream**)
    int falcon_fpga_verify_init(
        falcon_fpga_device*, int, void*, size_t, void*, size_t, falcon_fpga_stream**)
    int falcon_fpga_update(falcon_fpga_stream*, void*, size_t)
    int falcon_fpga_sign_final(falcon_fpga_stream*, void*, size_t*)
    int falcon_fpga_verify_final(falcon_fpga_stream*)
    void falcon_fpga_stream_free(falcon_fpga_stream*)
    int falcon_fpga_run_batch(falcon_fpga_device*, falcon_fpga_batch*)
    void falcon_fpga_cancel(falcon_fpga_batch*)
    int falcon_fpga_queue_open(falcon_fpga_device*, falcon_fpga_queue**)
    int falcon_fpga_queue_descriptor(falcon_fpga_queue*)
    int falcon_fpga_submit(falcon_fpga_queue*, falcon_fpga_batch*)
    falcon_fpga_batch* falcon_fpga_collect(falcon_fpga_queue*)
    void falcon_fpga_queue_close(falcon_fpga_queue*)
