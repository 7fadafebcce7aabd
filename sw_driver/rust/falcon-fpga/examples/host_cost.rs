//! `host_cost sign|verify|sign-each|verify-each JOBS OPEN_KEYS KEYS_IN_BATCH` makes that many requests
//! of the paced design at `$FALCON_FPGA_BACKEND`, in one batch or one at a time, for callgrind to count.

use std::error::Error;

use falcon_fpga::signature::Keypair;
use falcon_fpga::{Algorithm, Device, Format, PrivateKey, SignRequest, VerifyRequest};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, operation, jobs, open_keys, keys_in_batch] = &std::env::args().collect::<Vec<_>>()[..]
    else {
        return Err("usage: host_cost OPERATION JOBS OPEN_KEYS KEYS_IN_BATCH".into());
    };
    let (jobs, keys_in_batch): (usize, usize) = (jobs.parse()?, keys_in_batch.parse()?);
    let device = Device::open("")?;
    let load = |number: u16| {
        let mut encoded = [0; Algorithm::Falcon512.private_key_bytes()];
        encoded[..3].copy_from_slice(&[0x59, number as u8, (number >> 8) as u8]);
        device.load(&PrivateKey::from_bytes(&encoded)?)
    };
    let keys = (0..open_keys.parse()?).map(load).collect::<Result<Vec<_>, _>>()?;
    let (format, message) = (Format::Padded, &[0; 50]);
    let (public, signature) = (&keys[0].verifying_key(), &keys[0].sign_as(format, message)?);
    let mut signers = keys[..keys_in_batch].iter().cycle().take(jobs);
    match operation.as_str() {
        "sign" => {
            let requests: Vec<_> =
                signers.map(|key| SignRequest { key, format, message }).collect();
            device.sign_batch(&requests).into_iter().try_for_each(|made| made.map(drop))?;
        }
        "verify" => {
            let requests = vec![VerifyRequest { key: public, message, signature }; jobs];
            device.verify_batch(&requests).into_iter().collect::<Result<(), _>>()?;
        }
        "sign-each" => signers.try_for_each(|key| key.sign_as(format, message).map(drop))?,
        "verify-each" => (0..jobs).try_for_each(|_| public.check(message, signature))?,
        _ => return Err("unknown operation".into()),
    }
    Ok(())
}
