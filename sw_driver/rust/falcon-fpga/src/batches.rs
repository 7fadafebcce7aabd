//! Many requests in one call, which keeps every core busy.

use std::any::Any;
use std::ffi::c_int;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};
use std::{mem, ptr};

use crate::{Device, Error, Format, Result, Signature, SigningKey, VerifyingKey, sys};

/// Until the driver has answered a request, it must not read as a success.
const UNANSWERED: sys::falcon_fpga_status = sys::FALCON_FPGA_ERROR_CANCELLED;

/// One message of a batch. Its key must be of the device that runs the batch.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct SignRequest<'a> {
    pub key: &'a SigningKey<'a>,
    pub format: Format,
    pub message: &'a [u8],
}

/// One signature of a batch.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct VerifyRequest<'a> {
    pub key: &'a VerifyingKey<'a>,
    pub message: &'a [u8],
    pub signature: &'a Signature,
}

impl Device {
    /// Gives one result for each request, in order.
    #[must_use]
    pub fn sign_batch(&self, requests: &[SignRequest<'_>]) -> Vec<Result<Signature>> {
        self.sign_batch_with(requests, |_| ControlFlow::Continue(()))
    }

    /// Like [`Device::sign_batch`]. About every 50 ms, `progress` is told how many requests are
    /// done. If it breaks, the rest end as [`Cancelled`](crate::ErrorKind::Cancelled).
    #[must_use]
    pub fn sign_batch_with(
        &self,
        requests: &[SignRequest<'_>],
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Vec<Result<Signature>> {
        let room =
            |request: &SignRequest<'_>| request.key.public_key().algorithm.max_signature_bytes();
        let mut outputs: Vec<Vec<u8>> = requests.iter().map(room).map(Vec::with_capacity).collect();
        let mut raw: Vec<_> = (requests.iter().zip(&mut outputs))
            .map(|(request, output)| sys::falcon_fpga_sign_request {
                signer: request.key.as_raw(),
                message: request.message.as_ptr().cast(),
                message_bytes: request.message.len(),
                signature: output.as_mut_ptr().cast(),
                signature_bytes: output.capacity(),
                format: request.format as _,
                status: UNANSWERED,
            })
            .collect();
        // SAFETY: the requests point to slices that outlive the call.
        let batch =
            unsafe { self.run(raw.as_mut_ptr(), ptr::null_mut(), raw.len(), &mut progress) };
        (raw.iter().zip(outputs).enumerate())
            .map(|(index, (request, mut bytes))| {
                batch.outcome_of(index, request.status)?;
                // SAFETY: the driver has written that many.
                unsafe { bytes.set_len(request.signature_bytes) };
                Ok(Signature { bytes })
            })
            .collect()
    }

    /// Gives for each request, in order, what [`VerifyingKey::check`] would.
    #[must_use]
    pub fn verify_batch(&self, requests: &[VerifyRequest<'_>]) -> Vec<Result<()>> {
        self.verify_batch_with(requests, |_| ControlFlow::Continue(()))
    }

    /// Like [`Device::verify_batch`], with `progress` as in [`Device::sign_batch_with`].
    #[must_use]
    pub fn verify_batch_with(
        &self,
        requests: &[VerifyRequest<'_>],
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Vec<Result<()>> {
        let mut raw: Vec<_> = (requests.iter())
            .map(|request| sys::falcon_fpga_verify_request {
                public_key: request.key.key.bytes.as_ptr().cast(),
                public_key_bytes: request.key.key.bytes.len(),
                message: request.message.as_ptr().cast(),
                message_bytes: request.message.len(),
                signature: request.signature.bytes.as_ptr().cast(),
                signature_bytes: request.signature.bytes.len(),
                format: request.key.format,
                status: UNANSWERED,
            })
            .collect();
        // SAFETY: the requests point to slices that outlive the call.
        let batch =
            unsafe { self.run(ptr::null_mut(), raw.as_mut_ptr(), raw.len(), &mut progress) };
        raw.iter().enumerate().map(|(index, raw)| batch.outcome_of(index, raw.status)).collect()
    }

    /// # Safety
    /// One pointer must be null, and the other lead to `count` valid requests.
    unsafe fn run(
        &self,
        sign_requests: *mut sys::falcon_fpga_sign_request,
        verify_requests: *mut sys::falcon_fpga_verify_request,
        count: usize,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Finished {
        let mut watcher = Watcher { progress, panic: None };
        let mut batch = sys::falcon_fpga_batch {
            size: size_of::<sys::falcon_fpga_batch>(),
            sign_requests,
            verify_requests,
            count,
            progress: Some(report_progress),
            context: (&raw mut watcher).cast(),
            // SAFETY: zero suits every field.
            ..unsafe { mem::zeroed() }
        };
        // SAFETY: the caller's promise, and the watcher outlives the call.
        batch.status = unsafe { sys::falcon_fpga_run_batch(self.as_raw(), &mut batch) };
        if let Some(panic) = watcher.panic {
            panic::resume_unwind(panic);
        }
        Finished(batch)
    }
}

/// A panic may not unwind through C, so it cancels the batch and resumes afterwards.
struct Watcher<'a> {
    progress: &'a mut dyn FnMut(usize) -> ControlFlow<()>,
    panic: Option<Box<dyn Any + Send>>,
}

unsafe extern "C" fn report_progress(batch: *mut sys::falcon_fpga_batch) -> c_int {
    // SAFETY: `run` set the context, and the driver calls this on `run`'s own thread.
    let (watcher, done) = unsafe { (&mut *(*batch).context.cast::<Watcher<'_>>(), (*batch).done) };
    if watcher.panic.is_none() {
        match panic::catch_unwind(AssertUnwindSafe(|| (watcher.progress)(done))) {
            Ok(flow) => return flow.is_break().into(),
            Err(panic) => watcher.panic = Some(panic),
        }
    }
    1
}

struct Finished(sys::falcon_fpga_batch);

impl Finished {
    /// The driver words the cause of one failure in a batch. The others have only their kind.
    fn outcome_of(&self, index: usize, status: sys::falcon_fpga_status) -> Result<()> {
        let batch = &self.0;
        let failed_whole = status == UNANSWERED && batch.failed_request == batch.count;
        let (status, cause) = match status {
            sys::FALCON_FPGA_OK => return Ok(()),
            _ if failed_whole || index == batch.failed_request => {
                (batch.status, batch.error.as_ptr())
            }
            _ => (status, sys::falcon_fpga_status_text(status)),
        };
        // SAFETY: both causes are C strings.
        Err(unsafe { Error::from_c(status, cause) })
    }
}
