//! Signs a file of any length with a private key, and writes the signature to standard output.

use std::error::Error;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use falcon_fpga::Device;

fn sign(backend: &str, key: &Path, message: &Path) -> Result<(), Box<dyn Error>> {
    let device = Device::open(backend)?;
    let (key, format) = device.load_file(key, None)?;
    let mut stream = key.stream(format)?;
    File::open(message)
        .and_then(|mut file| io::copy(&mut file, &mut stream))
        .map_err(|error| format!("{}: {error}", message.display()))?;
    io::stdout().write_all(stream.finish()?.as_bytes())?;
    Ok(io::stdout().flush()?)
}

fn main() -> ExitCode {
    let [_, backend, key, message] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        eprintln!("usage: sign-rust BACKEND KEYFILE MESSAGEFILE");
        return ExitCode::from(2);
    };
    if let Err(error) = sign(&backend.to_string_lossy(), key.as_ref(), message.as_ref()) {
        eprintln!("sign-rust: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
