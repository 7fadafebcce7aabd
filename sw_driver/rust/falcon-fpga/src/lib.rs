//! Falcon and SOLMAE signatures on the `falcon_accel` accelerator.
//!
//! ```
//! use falcon_fpga::signature::{Keypair, Signer, Verifier};
//! use falcon_fpga::{Algorithm, Device};
//!
//! let device = Device::open("model")?;
//! let (private_key, _) = device.generate(Algorithm::Falcon512)?;
//! let key = device.load(&private_key)?;
//! let signature = key.try_sign(b"hello")?;
//! key.verifying_key().verify(b"hello", &signature)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every type is `Send` and `Sync`. A key borrows its device, and a stream its key, so nothing can
//! be used after it has been closed:
//!
//! ```compile_fail,E0505
//! # use falcon_fpga::{Algorithm, Device, Format};
//! let device = Device::open("model")?;
//! let key = device.load(&device.generate(Algorithm::Falcon512)?.0)?;
//! device.close()?;
//! key.sign_as(Format::Padded, b"too late")?;
//! # Ok::<(), falcon_fpga::Error>(())
//! ```
//!
//! ```compile_fail,E0505
//! # use falcon_fpga::{Algorithm, Device, Format};
//! # let device = Device::open("model")?;
//! let key = device.load(&device.generate(Algorithm::Falcon512)?.0)?;
//! let stream = key.stream(Format::Padded)?;
//! key.close()?;
//! stream.finish()?;
//! # Ok::<(), falcon_fpga::Error>(())
//! ```

mod batches;
mod device;
mod encodings;
mod error;
#[cfg(feature = "key-files")]
mod key_files;
mod keys;
mod secret;
#[cfg(feature = "serde")]
mod serializing;
mod streams;

pub use batches::{SignRequest, VerifyRequest};
pub use device::{Device, Info, Options};
pub use encodings::{Algorithm, Format, PrivateKey, PublicKey, Signature};
pub use error::{Error, ErrorKind, Result};
pub use falcon_fpga_sys as sys;
pub use keys::{SigningKey, VerifyingKey};
pub use signature;
pub use streams::{SignStream, VerifyStream};
