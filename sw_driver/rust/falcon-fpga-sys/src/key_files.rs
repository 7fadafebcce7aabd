//! Declarations of `libfalcon_fpga_keys`. `falcon_fpga_keys.h` documents them.

use core::ffi::{c_char, c_int, c_uint, c_void};

use crate::*;

pub const FALCON_FPGA_MAX_ENCODED_KEY_BYTES: usize = 8192;
pub const FALCON_FPGA_READ_PRIVATE_KEY: c_uint = 1;
pub const FALCON_FPGA_READ_PUBLIC_KEY: c_uint = 2;
pub const FALCON_FPGA_READ_SIGNATURE: c_uint = 4;
pub const FALCON_FPGA_READ_OR_NAME: c_uint = 8;
pub const FALCON_FPGA_ENCODING_PEM: c_uint = 3;

#[repr(C)]
pub struct falcon_fpga_key_file {
    pub private_key: *mut u8,
    pub private_key_bytes: usize,
    pub signature: *mut u8,
    pub signature_bytes: usize,
    pub public_key_bytes: usize,
    pub public_key: [u8; FALCON_FPGA_PUBLIC_KEY_BYTES(1024)],
    pub name: [c_char; 256],
    pub padded: c_int,
    pub remedy: c_uint,
}

#[rustfmt::skip]
unsafe extern "C" {
    pub fn falcon_fpga_read_key_file(path: *const c_char, flags: c_uint, passphrase: *const c_char,
        file: *mut falcon_fpga_key_file) -> falcon_fpga_status;
    pub fn falcon_fpga_key_file_clear(file: *mut falcon_fpga_key_file);
    pub fn falcon_fpga_load_key_file(device: *mut falcon_fpga_device,
        file: *const falcon_fpga_key_file, signer: *mut *mut falcon_fpga_signer)
        -> falcon_fpga_status;
    pub fn falcon_fpga_encode_key_file(file: *const falcon_fpga_key_file, encoding: c_uint,
        passphrase: *const c_char, out: *mut c_void, out_bytes: *mut usize) -> falcon_fpga_status;
}
