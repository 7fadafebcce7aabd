//! Keys and signatures in every form that the `falcon-fpga` command reads.

use std::ffi::{CStr, CString, c_uint};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{mem, ptr, slice};

use zeroize::Zeroizing;

use crate::error::check;
use crate::{
    Device, Error, ErrorKind, Format, PrivateKey, PublicKey, Result, Signature, SigningKey, sys,
};

/// What the C reader gave.
struct KeyFile(sys::falcon_fpga_key_file);

fn empty() -> sys::falcon_fpga_key_file {
    // SAFETY: it holds only numbers and raw pointers.
    unsafe { mem::zeroed() }
}

impl KeyFile {
    fn read(path: &Path, flags: c_uint, passphrase: Option<&CStr>) -> Result<Self> {
        let path = CString::new(path.as_os_str().as_bytes())
            .map_err(|_| Error::new(ErrorKind::Argument, "the path holds a NUL byte"))?;
        let (mut file, passphrase) = (Self(empty()), passphrase.map_or(ptr::null(), CStr::as_ptr));
        // SAFETY: both strings end with a zero.
        check(unsafe {
            sys::falcon_fpga_read_key_file(path.as_ptr(), flags, passphrase, &mut file.0)
        })?;
        Ok(file)
    }
}

impl Drop for KeyFile {
    fn drop(&mut self) {
        // SAFETY: its pointers are the reader's, or null.
        unsafe { sys::falcon_fpga_key_file_clear(&mut self.0) }
    }
}

fn to_pem(private: &[u8], public: &PublicKey, passphrase: Option<&CStr>) -> Result<Vec<u8>> {
    let (mut file, public) = (empty(), public.as_bytes());
    (file.private_key, file.private_key_bytes) = (private.as_ptr().cast_mut(), private.len());
    file.public_key[..public.len()].copy_from_slice(public);
    file.public_key_bytes = public.len();
    let mut text = vec![0_u8; sys::FALCON_FPGA_MAX_ENCODED_KEY_BYTES];
    let (out, mut length) = (text.as_mut_ptr().cast(), text.len());
    let (pem, passphrase) =
        (sys::FALCON_FPGA_ENCODING_PEM, passphrase.map_or(ptr::null(), CStr::as_ptr));
    // SAFETY: each pointer comes with its length or ends with a zero, and only `out` is written.
    check(unsafe { sys::falcon_fpga_encode_key_file(&file, pem, passphrase, out, &mut length) })?;
    text.truncate(length);
    Ok(text)
}

impl Device {
    /// Loads a private key's file, or the one that names a server's key, and checks that any public
    /// half in it is the key's own. The format is the one that the file's algorithm signs in.
    pub fn load_file(
        &self,
        path: impl AsRef<Path>,
        passphrase: Option<&CStr>,
    ) -> Result<(SigningKey<'_>, Format)> {
        let flags = sys::FALCON_FPGA_READ_PRIVATE_KEY | sys::FALCON_FPGA_READ_OR_NAME;
        let file = KeyFile::read(path.as_ref(), flags, passphrase)?;
        // SAFETY: the file is as the reader left it.
        let key = self.signing_key_from(|handle| unsafe {
            sys::falcon_fpga_load_key_file(self.as_raw(), &file.0, handle)
        })?;
        Ok((key, if file.0.padded == 0 { Format::Compressed } else { Format::Padded }))
    }
}

impl PrivateKey {
    /// PKCS#8 with the key's public half, encrypted if there is a passphrase. The result is in
    /// ordinary memory until it is dropped.
    pub fn to_pem(
        &self,
        public: &PublicKey,
        passphrase: Option<&CStr>,
    ) -> Result<Zeroizing<Vec<u8>>> {
        to_pem(self.as_bytes(), public, passphrase).map(Zeroizing::new)
    }
}

impl PublicKey {
    /// Reads a public key, also from a certificate.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let file = KeyFile::read(path.as_ref(), sys::FALCON_FPGA_READ_PUBLIC_KEY, None)?;
        Self::from_bytes(&file.0.public_key[..file.0.public_key_bytes])
    }

    /// SubjectPublicKeyInfo.
    pub fn to_pem(&self) -> Result<Vec<u8>> {
        to_pem(&[], self, None)
    }
}

impl Signature {
    /// Reads a detached signature.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let file = KeyFile::read(path.as_ref(), sys::FALCON_FPGA_READ_SIGNATURE, None)?;
        // SAFETY: the reader gave that many bytes, which live as long as `file`.
        Self::from_bytes(unsafe { slice::from_raw_parts(file.0.signature, file.0.signature_bytes) })
    }
}
