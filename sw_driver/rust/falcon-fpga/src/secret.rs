//! Memory for private keys.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use crate::sys;

/// Bytes that no core dump holds. They are locked as far as the limit allows, and wiped when dropped.
pub(crate) struct Secret(NonNull<[u8]>);

// SAFETY: it owns its bytes, as a `Box` does.
unsafe impl Send for Secret {}
// SAFETY: as above.
unsafe impl Sync for Secret {}

impl Secret {
    pub(crate) fn zeroed(length: usize) -> Self {
        match NonNull::new(sys::falcon_fpga_secret_alloc(length).cast()) {
            Some(bytes) => Self(NonNull::slice_from_raw_parts(bytes, length)),
            None => handle_alloc_error(Layout::array::<u8>(length).expect("a key is short")),
        }
    }

    /// A plain copy would leave the key in vector registers, which a core dump holds.
    pub(crate) fn copy_of(bytes: &[u8]) -> Self {
        let mut copy = Self::zeroed(bytes.len());
        for (to, &byte) in copy.iter_mut().zip(bytes) {
            // SAFETY: the pointer is a reference's.
            unsafe { std::ptr::write_volatile(to, byte) };
        }
        copy
    }
}

impl Clone for Secret {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl Deref for Secret {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: the bytes are initialized, and this value's.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for Secret {
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as above.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for Secret {
    fn drop(&mut self) {
        // SAFETY: the driver allocated it, and nothing borrows it.
        unsafe { sys::falcon_fpga_secret_free(self.0.as_ptr().cast()) }
    }
}
