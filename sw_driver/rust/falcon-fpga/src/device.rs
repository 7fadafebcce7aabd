use std::ffi::{CStr, CString};
use std::time::Duration;
use std::{mem, ptr};

use crate::error::check;
use crate::secret::Secret;
use crate::{Algorithm, Error, ErrorKind, PrivateKey, PublicKey, Result, sys};

/// Adjusts a device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Hands signatures over without first checking them on a verification core.
    pub skip_verify_after_sign: bool,
    /// The limit for each job; zero means 2 s. On `rtl` it counts simulated time.
    pub timeout: Duration,
}

/// What a device can do.
#[derive(Clone, Debug, Eq, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Info {
    pub backend: String,
    pub signers: u32,
    pub key_generators: u32,
    pub verifiers: u32,
    /// Cores that are out of use after a wrong known answer.
    pub retired_signers: u32,
    pub retired_key_generators: u32,
    pub retired_verifiers: u32,
    pub has_falcon: bool,
    pub has_solmae: bool,
    pub verifies_after_sign: bool,
}

/// An open accelerator. The jobs of threads that share it overlap on its cores.
#[derive(Debug)]
pub struct Device(*mut sys::falcon_fpga_device);

// SAFETY: the driver lets any threads share a device.
unsafe impl Send for Device {}
// SAFETY: as above.
unsafe impl Sync for Device {}

impl Device {
    /// Opens a backend, written `NAME` or `NAME:SETTING=VALUE,...`, such as `model` or `uio`. The
    /// empty string means `$FALCON_FPGA_BACKEND`.
    pub fn open(backend: &str) -> Result<Self> {
        Self::open_with(backend, Options::default())
    }

    /// Like [`Device::open`], with options.
    pub fn open_with(backend: &str, options: Options) -> Result<Self> {
        let name = CString::new(backend)
            .map_err(|_| Error::new(ErrorKind::Argument, "the backend's name holds a NUL byte"))?;
        let timeout_ms = u32::try_from(options.timeout.as_nanos().div_ceil(1_000_000))
            .map_err(|_| Error::new(ErrorKind::Argument, "the time-out is over 49 days"))?;
        let options = sys::falcon_fpga_options {
            size: size_of::<sys::falcon_fpga_options>(),
            flags: u32::from(options.skip_verify_after_sign)
                * sys::FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN,
            timeout_ms,
        };
        let backend = if backend.is_empty() { ptr::null() } else { name.as_ptr() };
        let mut device = ptr::null_mut();
        // SAFETY: all three point to locals.
        check(unsafe { sys::falcon_fpga_open(backend, &options, &mut device) })?;
        Ok(Self(device))
    }

    /// Does what dropping does, and tells if a core may still hold a key.
    pub fn close(self) -> Result<()> {
        // SAFETY: the handle stays valid for `drop`.
        check(unsafe { sys::falcon_fpga_shut_down(self.0) })
    }

    /// The C handle, for calls through [`sys`]. It stays this value's.
    pub fn as_raw(&self) -> *mut sys::falcon_fpga_device {
        self.0
    }

    /// Tells what the device can do.
    pub fn info(&self) -> Result<Info> {
        // SAFETY: zero suits every field, and the backend's name lives as long as the device.
        unsafe {
            let size = size_of::<sys::falcon_fpga_info>();
            let mut info = sys::falcon_fpga_info { size, ..mem::zeroed() };
            check(sys::falcon_fpga_get_info(self.0, &mut info))?;
            Ok(Info {
                backend: CStr::from_ptr(info.backend).to_string_lossy().into_owned(),
                signers: info.signers,
                key_generators: info.keygens,
                verifiers: info.verifiers,
                retired_signers: info.retired_signers,
                retired_key_generators: info.retired_keygens,
                retired_verifiers: info.retired_verifiers,
                has_falcon: info.schemes & sys::FALCON_FPGA_SCHEME_FALCON != 0,
                has_solmae: info.schemes & sys::FALCON_FPGA_SCHEME_SOLMAE != 0,
                verifies_after_sign: info.verifies_after_sign != 0,
            })
        }
    }

    /// The statistics of the backend `server`, as JSON.
    pub fn server_report(&self) -> Result<String> {
        let mut json = vec![0u8; 4096];
        loop {
            let (out, mut length) = (json.as_mut_ptr().cast(), json.len());
            // SAFETY: the pointer comes with its slice's length.
            match unsafe { sys::falcon_fpga_server_report(self.0, out, &mut length) } {
                sys::FALCON_FPGA_ERROR_SHORT_BUFFER => json.resize(4 * json.len(), 0),
                status => {
                    return check(status).map(|()| String::from_utf8_lossy(&json[..length]).into());
                }
            }
        }
    }

    /// Tests the DMA engine and the interrupt, and runs known answers on every core. A core that
    /// gives a wrong one is retired.
    pub fn check_health(&self) -> Result<()> {
        // SAFETY: the handle is valid.
        check(unsafe { sys::falcon_fpga_check_health(self.0) })
    }

    /// Like [`Device::check_health`], and puts a retired core that passes back in use. A server does
    /// that only for its owner.
    pub fn self_test(&self) -> Result<()> {
        // SAFETY: the handle is valid.
        check(unsafe { sys::falcon_fpga_self_test(self.0) })
    }

    /// Makes a key pair from the operating system's randomness.
    pub fn generate(&self, algorithm: Algorithm) -> Result<(PrivateKey, PublicKey)> {
        self.generate_pair(algorithm, None)
    }

    /// Derives a key pair from a seed of 1 to 4,096 bytes, which is as secret as the key. For Falcon
    /// it is the pair that the reference derives from SHAKE256(seed).
    pub fn generate_from_seed(
        &self,
        algorithm: Algorithm,
        seed: &[u8],
    ) -> Result<(PrivateKey, PublicKey)> {
        self.generate_pair(algorithm, Some(seed))
    }

    fn generate_pair(
        &self,
        algorithm: Algorithm,
        seed: Option<&[u8]>,
    ) -> Result<(PrivateKey, PublicKey)> {
        let mut private = Secret::zeroed(algorithm.private_key_bytes());
        let mut public = vec![0; algorithm.public_key_bytes()].into_boxed_slice();
        let (mut private_bytes, mut public_bytes) = (private.len(), public.len());
        // SAFETY: each pointer comes with its slice's length.
        check(unsafe {
            sys::falcon_fpga_generate_scheme_keypair(
                self.0,
                algorithm.scheme(),
                algorithm.degree(),
                seed.map_or(ptr::null(), |seed| seed.as_ptr().cast()),
                seed.map_or(0, <[u8]>::len),
                private.as_mut_ptr().cast(),
                &mut private_bytes,
                public.as_mut_ptr().cast(),
                &mut public_bytes,
            )
        })?;
        Ok((PrivateKey { algorithm, bytes: private }, PublicKey { algorithm, bytes: public }))
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the handle. Shutting down also wipes keys that were leaked.
        unsafe {
            sys::falcon_fpga_shut_down(self.0);
            sys::falcon_fpga_release(self.0);
        }
    }
}
