//! Keys and signatures as bytes, which need no device.

use std::fmt;

use signature::SignatureEncoding;
use zeroize::ZeroizeOnDrop;

use crate::error::check;
use crate::secret::Secret;
use crate::{Error, ErrorKind, Result, sys};

/// A scheme at one degree.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Algorithm {
    Falcon512,
    Falcon1024,
    Solmae512,
    Solmae1024,
}

impl Algorithm {
    const ALL: [Self; 4] = [Self::Falcon512, Self::Falcon1024, Self::Solmae512, Self::Solmae1024];

    /// 512 or 1024.
    pub const fn degree(self) -> u32 {
        if matches!(self, Self::Falcon512 | Self::Solmae512) { 512 } else { 1024 }
    }

    /// The length of an encoded private key.
    pub const fn private_key_bytes(self) -> usize {
        sys::FALCON_FPGA_PRIVATE_KEY_BYTES(self.degree())
    }

    /// The length of an encoded public key.
    pub const fn public_key_bytes(self) -> usize {
        sys::FALCON_FPGA_PUBLIC_KEY_BYTES(self.degree())
    }

    /// The length of the longest signature in any format.
    pub const fn max_signature_bytes(self) -> usize {
        sys::FALCON_FPGA_LONGEST_SIGNATURE_BYTES(self.degree())
    }

    pub(crate) const fn scheme(self) -> sys::falcon_fpga_scheme {
        match self {
            Self::Falcon512 | Self::Falcon1024 => sys::FALCON_FPGA_SCHEME_FALCON,
            Self::Solmae512 | Self::Solmae1024 => sys::FALCON_FPGA_SCHEME_SOLMAE,
        }
    }

    fn of(key: &[u8], length: fn(Self) -> usize, what: &str) -> Result<Self> {
        // SAFETY: the pointer and the length are a slice's.
        let scheme = unsafe { sys::falcon_fpga_key_scheme(key.as_ptr().cast(), key.len()) };
        let fits =
            |&algorithm: &Self| algorithm.scheme() == scheme && length(algorithm) == key.len();
        Self::ALL.into_iter().find(fits).ok_or_else(|| {
            let (short, long, found) =
                (length(Self::Falcon512), length(Self::Falcon1024), key.len());
            Error::new(
                ErrorKind::Key,
                format!("a raw {what} has {short} or {long} bytes, not {found}"),
            )
        })
    }
}

/// An encoding of signatures. SOLMAE has one, which both `Compressed` and `Padded` name.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[repr(u32)]
pub enum Format {
    /// About 655 bytes for Falcon-512, and 1,270 for Falcon-1024.
    #[default]
    Compressed = sys::FALCON_FPGA_FORMAT_COMPRESSED,
    /// 666 or 1,280 bytes.
    Padded = sys::FALCON_FPGA_FORMAT_PADDED,
    /// 809 or 1,577 bytes; hashes in constant time.
    Ct = sys::FALCON_FPGA_FORMAT_CT,
}

/// An encoded private key. No core dump holds it, and it is wiped when dropped. Only its length is
/// checked until it is loaded.
#[derive(Clone)]
pub struct PrivateKey {
    pub(crate) algorithm: Algorithm,
    pub(crate) bytes: Secret,
}

impl ZeroizeOnDrop for PrivateKey {}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").field("algorithm", &self.algorithm).finish_non_exhaustive()
    }
}

/// An encoded public key. Only its length is checked until it is used.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct PublicKey {
    pub(crate) algorithm: Algorithm,
    pub(crate) bytes: Box<[u8]>,
}

impl PrivateKey {
    /// Copies a raw key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let algorithm = Algorithm::of(bytes, Algorithm::private_key_bytes, "private key")?;
        Ok(Self { algorithm, bytes: Secret::copy_of(bytes) })
    }

    /// The key's scheme and degree.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

impl PublicKey {
    /// Copies a raw key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let algorithm = Algorithm::of(bytes, Algorithm::public_key_bytes, "public key")?;
        Ok(Self { algorithm, bytes: bytes.into() })
    }

    /// The key's scheme and degree.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }
}

/// A detached signature in any format. Only its length is checked until it is verified.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Signature {
    pub(crate) bytes: Vec<u8>,
}

impl Signature {
    /// Copies a raw signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let length = bytes.len();
        if length <= sys::FALCON_FPGA_NONCE_BYTES || length > sys::FALCON_FPGA_MAX_SIGNATURE_BYTES {
            let cause = format!("no signature has a length of {length} bytes");
            return Err(Error::new(ErrorKind::InvalidSignature, cause));
        }
        Ok(Self { bytes: bytes.into() })
    }

    /// Gives a C call a buffer and its size, in which that leaves the signature's.
    pub(crate) fn written_by(
        algorithm: Algorithm,
        call: impl FnOnce(*mut std::ffi::c_void, &mut usize) -> sys::falcon_fpga_status,
    ) -> Result<Self> {
        let mut length = algorithm.max_signature_bytes();
        let mut bytes = vec![0; length];
        check(call(bytes.as_mut_ptr().cast(), &mut length))?;
        bytes.truncate(length);
        Ok(Self { bytes })
    }
}

impl From<Signature> for Vec<u8> {
    fn from(signature: Signature) -> Self {
        signature.bytes
    }
}

impl SignatureEncoding for Signature {
    type Repr = Vec<u8>;
}

macro_rules! conversions {
    ($($name:ident),*) => {$(
        impl $name {
            /// The standard encoding.
            pub fn as_bytes(&self) -> &[u8] {
                &self.bytes
            }
        }

        impl AsRef<[u8]> for $name {
            fn as_ref(&self) -> &[u8] {
                &self.bytes
            }
        }

        impl TryFrom<&[u8]> for $name {
            type Error = Error;

            fn try_from(bytes: &[u8]) -> Result<Self> {
                Self::from_bytes(bytes)
            }
        }
    )*};
}

conversions!(PrivateKey, PublicKey, Signature);
