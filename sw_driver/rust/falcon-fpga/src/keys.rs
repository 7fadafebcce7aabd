//! Keys on a device.

use std::ffi::CString;
use std::ptr;

use signature::{Keypair, MultipartSigner, MultipartVerifier, Signer, Verifier};
use zeroize::ZeroizeOnDrop;

use crate::error::check;
use crate::{
    Algorithm, Device, Error, ErrorKind, Format, PrivateKey, PublicKey, Result, Signature, sys,
};

/// A private key that is ready to sign. Dropping it wipes it from the driver and the cores.
///
/// The [`Signer`] trait gives [`Format::Compressed`]. Randomness comes from the operating system.
#[derive(Debug)]
pub struct SigningKey<'device> {
    handle: *mut sys::falcon_fpga_signer,
    pub(crate) public: VerifyingKey<'device>,
}

// SAFETY: the driver lets any threads share a signer.
unsafe impl Send for SigningKey<'_> {}
// SAFETY: as above.
unsafe impl Sync for SigningKey<'_> {}

/// A public key, with the device that verifies for it. It accepts any format unless told otherwise.
#[derive(Clone, Debug)]
pub struct VerifyingKey<'device> {
    pub(crate) device: &'device Device,
    pub(crate) key: PublicKey,
    pub(crate) format: sys::falcon_fpga_format,
}

impl Device {
    /// Checks and expands a private key on a signing core. Any number of keys can be loaded.
    pub fn load(&self, key: &PrivateKey) -> Result<SigningKey<'_>> {
        let encoded = key.as_bytes();
        // SAFETY: the pointer comes with its slice's length.
        self.signing_key_from(|handle| unsafe {
            sys::falcon_fpga_load_key(self.as_raw(), encoded.as_ptr().cast(), encoded.len(), handle)
        })
    }

    /// Opens a key that the server holds under this name, and never gives out.
    pub fn open_key(&self, name: &str) -> Result<SigningKey<'_>> {
        let name = CString::new(name)
            .map_err(|_| Error::new(ErrorKind::Argument, "the key's name holds a NUL byte"))?;
        // SAFETY: the name ends with a zero.
        self.signing_key_from(|handle| unsafe {
            sys::falcon_fpga_open_key(self.as_raw(), name.as_ptr(), handle)
        })
    }

    /// Owns the signer that `make` gives.
    pub(crate) fn signing_key_from(
        &self,
        make: impl FnOnce(&mut *mut sys::falcon_fpga_signer) -> sys::falcon_fpga_status,
    ) -> Result<SigningKey<'_>> {
        let unknown = PublicKey { algorithm: Algorithm::Falcon512, bytes: Box::default() };
        // Dropping a null handle does nothing.
        let mut made = SigningKey { handle: ptr::null_mut(), public: self.verifying_key(unknown) };
        check(make(&mut made.handle))?;
        let mut bytes = [0_u8; Algorithm::Falcon1024.public_key_bytes()];
        let (out, mut length) = (bytes.as_mut_ptr().cast(), bytes.len());
        // SAFETY: the pointer comes with its array's length.
        check(unsafe { sys::falcon_fpga_signer_public_key(made.handle, out, &mut length) })?;
        made.public.key = PublicKey::from_bytes(&bytes[..length])?;
        Ok(made)
    }

    /// Binds a public key to this device.
    pub fn verifying_key(&self, key: PublicKey) -> VerifyingKey<'_> {
        VerifyingKey { device: self, key, format: sys::FALCON_FPGA_FORMAT_ANY }
    }
}

impl SigningKey<'_> {
    /// The key's public half.
    pub fn public_key(&self) -> &PublicKey {
        &self.public.key
    }

    /// Signs in the given format.
    pub fn sign_as(&self, format: Format, message: &[u8]) -> Result<Signature> {
        let (data, length) = (message.as_ptr().cast(), message.len());
        // SAFETY: each pointer comes with its slice's length.
        Signature::written_by(self.public.key.algorithm, |out, room| unsafe {
            sys::falcon_fpga_sign(self.handle, format as _, data, length, out, room)
        })
    }

    /// FOR TESTS ONLY: a seed or nonce that is known or used twice can reveal the key. Without a
    /// nonce, that is the first 40 bytes of SHAKE256(seed).
    #[cfg(feature = "hazmat")]
    pub fn sign_seeded(
        &self,
        format: Format,
        message: &[u8],
        seed: &[u8],
        nonce: Option<&[u8; sys::FALCON_FPGA_NONCE_BYTES]>,
    ) -> Result<Signature> {
        // SAFETY: each pointer comes with its slice's length, or has the length that C expects.
        Signature::written_by(self.public.key.algorithm, |out, room| unsafe {
            sys::falcon_fpga_sign_seeded(
                self.handle,
                format as _,
                message.as_ptr().cast(),
                message.len(),
                seed.as_ptr().cast(),
                seed.len(),
                nonce.map_or(ptr::null(), |nonce| nonce.as_ptr().cast()),
                out,
                room,
            )
        })
    }

    /// Does what dropping does, and tells if a core may still hold the key.
    pub fn close(self) -> Result<()> {
        // SAFETY: the handle stays valid for `drop`.
        check(unsafe { sys::falcon_fpga_signer_shut_down(self.handle) })
    }

    /// The C handle, for calls through [`sys`]. It stays this value's.
    pub fn as_raw(&self) -> *mut sys::falcon_fpga_signer {
        self.handle
    }
}

impl Drop for SigningKey<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the handle.
        unsafe { sys::falcon_fpga_signer_close(self.handle) };
    }
}

impl ZeroizeOnDrop for SigningKey<'_> {}

impl Signer<Signature> for SigningKey<'_> {
    fn try_sign(&self, message: &[u8]) -> signature::Result<Signature> {
        Ok(self.sign_as(Format::Compressed, message)?)
    }
}

impl MultipartSigner<Signature> for SigningKey<'_> {
    fn try_multipart_sign(&self, parts: &[&[u8]]) -> signature::Result<Signature> {
        let mut stream = self.stream(Format::Compressed)?;
        parts.iter().try_for_each(|part| stream.update(part))?;
        Ok(stream.finish()?)
    }
}

impl<'device> Keypair for SigningKey<'device> {
    type VerifyingKey = VerifyingKey<'device>;

    fn verifying_key(&self) -> VerifyingKey<'device> {
        self.public.clone()
    }
}

impl VerifyingKey<'_> {
    /// The encoded key.
    pub fn public_key(&self) -> &PublicKey {
        &self.key
    }

    /// Makes the key refuse signatures in other formats.
    pub fn only(self, format: Format) -> Self {
        Self { format: format as _, ..self }
    }

    /// Like [`Verifier::verify`], with this crate's error. Any kind but
    /// [`InvalidSignature`](crate::ErrorKind::InvalidSignature) means that there is no verdict.
    pub fn check(&self, message: &[u8], signature: &Signature) -> Result<()> {
        // SAFETY: each pointer comes with its slice's length.
        check(unsafe {
            sys::falcon_fpga_verify(
                self.device.as_raw(),
                self.format,
                self.key.bytes.as_ptr().cast(),
                self.key.bytes.len(),
                message.as_ptr().cast(),
                message.len(),
                signature.bytes.as_ptr().cast(),
                signature.bytes.len(),
            )
        })
    }
}

impl Verifier<Signature> for VerifyingKey<'_> {
    fn verify(&self, message: &[u8], signature: &Signature) -> signature::Result<()> {
        Ok(self.check(message, signature)?)
    }
}

impl MultipartVerifier<Signature> for VerifyingKey<'_> {
    fn multipart_verify(&self, parts: &[&[u8]], signature: &Signature) -> signature::Result<()> {
        let mut stream = self.stream(signature)?;
        parts.iter().try_for_each(|part| stream.update(part))?;
        Ok(stream.finish()?)
    }
}
