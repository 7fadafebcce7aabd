//! Declarations of `libfalcon_fpga`, under their C names. `falcon_fpga.h` documents them.
//!
//! The crate `falcon-fpga` is the safe interface. Custom transports, raw jobs and NIST's API are
//! left to C.
#![no_std]
#![allow(missing_docs, non_camel_case_types, non_snake_case)]

use core::ffi::{c_char, c_int, c_uint, c_void};
use core::marker::{PhantomData, PhantomPinned};

include!(concat!(env!("OUT_DIR"), "/sizes.rs"));

#[cfg(feature = "key-files")]
mod key_files;
#[cfg(feature = "key-files")]
pub use key_files::*;

pub type falcon_fpga_status = c_uint;
pub const FALCON_FPGA_OK: falcon_fpga_status = 0;
pub const FALCON_FPGA_INVALID_SIGNATURE: falcon_fpga_status = 1;
pub const FALCON_FPGA_ERROR_ARGUMENT: falcon_fpga_status = 2;
pub const FALCON_FPGA_ERROR_KEY: falcon_fpga_status = 3;
pub const FALCON_FPGA_ERROR_SHORT_BUFFER: falcon_fpga_status = 4;
pub const FALCON_FPGA_ERROR_NO_CORE: falcon_fpga_status = 5;
pub const FALCON_FPGA_ERROR_BACKEND: falcon_fpga_status = 6;
pub const FALCON_FPGA_ERROR_BUSY: falcon_fpga_status = 7;
pub const FALCON_FPGA_ERROR_BITSTREAM: falcon_fpga_status = 8;
pub const FALCON_FPGA_ERROR_TIMEOUT: falcon_fpga_status = 9;
pub const FALCON_FPGA_ERROR_BUS: falcon_fpga_status = 10;
pub const FALCON_FPGA_ERROR_RESET: falcon_fpga_status = 11;
pub const FALCON_FPGA_ERROR_JOB: falcon_fpga_status = 12;
pub const FALCON_FPGA_ERROR_INTEGRITY: falcon_fpga_status = 13;
pub const FALCON_FPGA_ERROR_SYSTEM: falcon_fpga_status = 14;
pub const FALCON_FPGA_ERROR_CANCELLED: falcon_fpga_status = 15;
pub const FALCON_FPGA_ERROR_CLOSED: falcon_fpga_status = 16;

pub type falcon_fpga_scheme = c_uint;
pub const FALCON_FPGA_SCHEME_FALCON: falcon_fpga_scheme = 1;
pub const FALCON_FPGA_SCHEME_SOLMAE: falcon_fpga_scheme = 2;

pub type falcon_fpga_format = c_uint;
pub const FALCON_FPGA_FORMAT_ANY: falcon_fpga_format = 0;
pub const FALCON_FPGA_FORMAT_COMPRESSED: falcon_fpga_format = 1;
pub const FALCON_FPGA_FORMAT_PADDED: falcon_fpga_format = 2;
pub const FALCON_FPGA_FORMAT_CT: falcon_fpga_format = 3;

pub const FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN: u32 = 1;
pub const FALCON_FPGA_LOCK_KEYS: u32 = 256;

type Opaque = PhantomData<(*mut u8, PhantomPinned)>;
#[repr(C)]
pub struct falcon_fpga_device([u8; 0], Opaque);
#[repr(C)]
pub struct falcon_fpga_signer([u8; 0], Opaque);
#[repr(C)]
pub struct falcon_fpga_stream([u8; 0], Opaque);
#[repr(C)]
pub struct falcon_fpga_queue([u8; 0], Opaque);

#[repr(C)]
pub struct falcon_fpga_options {
    pub size: usize,
    pub flags: u32,
    pub timeout_ms: u32,
}

#[repr(C)]
pub struct falcon_fpga_info {
    pub size: usize,
    pub backend: *const c_char,
    pub version_major: u32,
    pub version_minor: u32,
    pub signers: u32,
    pub keygens: u32,
    pub verifiers: u32,
    pub counts_cycles: u32,
    pub verifies_after_sign: u32,
    pub piece_bytes: u32,
    pub schemes: u32,
    pub sign_contexts: u32,
    pub key_slots: u32,
    pub uses_rings: u32,
    pub retired_signers: u32,
    pub degrees: u32,
    pub retired_keygens: u32,
    pub retired_verifiers: u32,
}

#[repr(C)]
pub struct falcon_fpga_sign_request {
    pub signer: *mut falcon_fpga_signer,
    pub message: *const c_void,
    pub message_bytes: usize,
    pub signature: *mut c_void,
    pub signature_bytes: usize,
    pub format: falcon_fpga_format,
    pub status: falcon_fpga_status,
}

#[repr(C)]
pub struct falcon_fpga_verify_request {
    pub public_key: *const c_void,
    pub public_key_bytes: usize,
    pub message: *const c_void,
    pub message_bytes: usize,
    pub signature: *const c_void,
    pub signature_bytes: usize,
    pub format: falcon_fpga_format,
    pub status: falcon_fpga_status,
}

#[repr(C)]
pub struct falcon_fpga_seed {
    pub seed: *const c_void,
    pub seed_bytes: usize,
    pub nonce: *const c_void,
}

#[repr(C)]
pub struct falcon_fpga_batch {
    pub size: usize,
    pub sign_requests: *mut falcon_fpga_sign_request,
    pub verify_requests: *mut falcon_fpga_verify_request,
    pub count: usize,
    pub seeds: *const falcon_fpga_seed,
    pub progress: Option<unsafe extern "C" fn(batch: *mut falcon_fpga_batch) -> c_int>,
    pub context: *mut c_void,
    pub done: usize,
    pub cycles: u64,
    pub status: falcon_fpga_status,
    pub cancelled: c_int,
    pub failed_request: usize,
    pub error: [c_char; FALCON_FPGA_ERROR_TEXT_BYTES],
}

#[rustfmt::skip]
unsafe extern "C" {
    pub safe fn falcon_fpga_version() -> *const c_char;
    pub safe fn falcon_fpga_status_text(status: falcon_fpga_status) -> *const c_char;
    pub safe fn falcon_fpga_last_error() -> *const c_char;
    pub safe fn falcon_fpga_last_cycles() -> u64;

    pub safe fn falcon_fpga_secret_alloc(bytes: usize) -> *mut c_void;
    pub fn falcon_fpga_secret_free(secret: *mut c_void);

    pub fn falcon_fpga_open(backend: *const c_char, options: *const falcon_fpga_options,
        device: *mut *mut falcon_fpga_device) -> falcon_fpga_status;
    pub fn falcon_fpga_close(device: *mut falcon_fpga_device) -> falcon_fpga_status;
    pub fn falcon_fpga_shut_down(device: *mut falcon_fpga_device) -> falcon_fpga_status;
    pub fn falcon_fpga_release(device: *mut falcon_fpga_device);
    pub fn falcon_fpga_get_info(device: *mut falcon_fpga_device, info: *mut falcon_fpga_info)
        -> falcon_fpga_status;
    pub fn falcon_fpga_clock_cycles(device: *mut falcon_fpga_device, cycles: *mut u64)
        -> falcon_fpga_status;
    pub fn falcon_fpga_server_report(device: *mut falcon_fpga_device, json: *mut c_char,
        json_bytes: *mut usize) -> falcon_fpga_status;
    pub fn falcon_fpga_check_health(device: *mut falcon_fpga_device) -> falcon_fpga_status;
    pub fn falcon_fpga_self_test(device: *mut falcon_fpga_device) -> falcon_fpga_status;
    pub fn falcon_fpga_zeroize(device: *mut falcon_fpga_device) -> falcon_fpga_status;

    pub fn falcon_fpga_generate_scheme_keypair(device: *mut falcon_fpga_device,
        scheme: falcon_fpga_scheme, degree: c_uint, seed: *const c_void, seed_bytes: usize,
        private_key: *mut c_void, private_key_bytes: *mut usize, public_key: *mut c_void,
        public_key_bytes: *mut usize) -> falcon_fpga_status;
    pub fn falcon_fpga_key_scheme(key: *const c_void, key_bytes: usize) -> falcon_fpga_scheme;
    pub fn falcon_fpga_load_key(device: *mut falcon_fpga_device, private_key: *const c_void,
        private_key_bytes: usize, signer: *mut *mut falcon_fpga_signer) -> falcon_fpga_status;
    pub fn falcon_fpga_open_key(device: *mut falcon_fpga_device, name: *const c_char,
        signer: *mut *mut falcon_fpga_signer) -> falcon_fpga_status;
    pub fn falcon_fpga_create_key(device: *mut falcon_fpga_device, name: *const c_char,
        scheme: falcon_fpga_scheme, degree: c_uint) -> falcon_fpga_status;
    pub fn falcon_fpga_signer_format(signer: *const falcon_fpga_signer) -> falcon_fpga_format;
    pub fn falcon_fpga_signer_public_key(signer: *const falcon_fpga_signer, public_key: *mut c_void,
        public_key_bytes: *mut usize) -> falcon_fpga_status;
    pub fn falcon_fpga_signer_shut_down(signer: *mut falcon_fpga_signer) -> falcon_fpga_status;
    pub fn falcon_fpga_signer_close(signer: *mut falcon_fpga_signer) -> falcon_fpga_status;

    pub fn falcon_fpga_sign(signer: *mut falcon_fpga_signer, format: falcon_fpga_format,
        message: *const c_void, message_bytes: usize, signature: *mut c_void,
        signature_bytes: *mut usize) -> falcon_fpga_status;
    pub fn falcon_fpga_sign_seeded(signer: *mut falcon_fpga_signer, format: falcon_fpga_format,
        message: *const c_void, message_bytes: usize, seed: *const c_void, seed_bytes: usize,
        nonce: *const c_void, signature: *mut c_void, signature_bytes: *mut usize)
        -> falcon_fpga_status;
    pub fn falcon_fpga_verify(device: *mut falcon_fpga_device, format: falcon_fpga_format,
        public_key: *const c_void, public_key_bytes: usize, message: *const c_void,
        message_bytes: usize, signature: *const c_void, signature_bytes: usize)
        -> falcon_fpga_status;

    pub fn falcon_fpga_sign_init(signer: *mut falcon_fpga_signer, format: falcon_fpga_format,
        stream: *mut *mut falcon_fpga_stream) -> falcon_fpga_status;
    pub fn falcon_fpga_verify_init(device: *mut falcon_fpga_device, format: falcon_fpga_format,
        public_key: *const c_void, public_key_bytes: usize, signature: *const c_void,
        signature_bytes: usize, stream: *mut *mut falcon_fpga_stream) -> falcon_fpga_status;
    pub fn falcon_fpga_update(stream: *mut falcon_fpga_stream, data: *const c_void, bytes: usize)
        -> falcon_fpga_status;
    pub fn falcon_fpga_sign_final(stream: *mut falcon_fpga_stream, signature: *mut c_void,
        signature_bytes: *mut usize) -> falcon_fpga_status;
    pub fn falcon_fpga_verify_final(stream: *mut falcon_fpga_stream) -> falcon_fpga_status;
    pub fn falcon_fpga_stream_free(stream: *mut falcon_fpga_stream);

    pub fn falcon_fpga_run_batch(device: *mut falcon_fpga_device, batch: *mut falcon_fpga_batch)
        -> falcon_fpga_status;
    pub fn falcon_fpga_cancel(batch: *mut falcon_fpga_batch);
    pub fn falcon_fpga_queue_open(device: *mut falcon_fpga_device,
        queue: *mut *mut falcon_fpga_queue) -> falcon_fpga_status;
    pub fn falcon_fpga_queue_descriptor(queue: *const falcon_fpga_queue) -> c_int;
    pub fn falcon_fpga_submit(queue: *mut falcon_fpga_queue, batch: *mut falcon_fpga_batch)
        -> falcon_fpga_status;
    pub fn falcon_fpga_collect(queue: *mut falcon_fpga_queue) -> *mut falcon_fpga_batch;
    pub fn falcon_fpga_queue_close(queue: *mut falcon_fpga_queue);
}
