//! A key that the checkout's server holds.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::process::{self, Child, Command, Stdio};
use std::{env, fs};

use falcon_fpga::signature::{Signer, Verifier};
use falcon_fpga::{Algorithm, Device, ErrorKind};

struct Server(Child, PathBuf);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait(), fs::remove_dir_all(&self.1));
    }
}

#[test]
fn a_servers_key_is_an_ordinary_signer() {
    let model = Device::open("model").unwrap();
    let (private_key, public_key) = model.generate(Algorithm::Solmae512).unwrap();
    let folder = env::temp_dir().join(format!("falcon-{}", process::id()));
    fs::DirBuilder::new().mode(0o700).create(&folder).unwrap();
    fs::write(folder.join("web.key"), private_key.as_bytes()).unwrap();
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../build/bin/falcon-fpga-server");
    let mut command = Command::new(program);
    command.args(["--backend=model", "--socket=.socket", "--keys=."]).current_dir(&folder);
    let mut server = Server(command.stderr(Stdio::piped()).spawn().unwrap(), folder.clone());
    BufReader::new(server.0.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();

    let device = Device::open(&format!("server:socket={}/.socket", folder.display())).unwrap();
    let key = device.open_key("web").unwrap();
    assert_eq!(key.public_key(), &public_key);
    model.verifying_key(public_key).verify(b"m", &key.try_sign(b"m").unwrap()).unwrap();
    assert_eq!(device.open_key("other").unwrap_err().kind(), ErrorKind::Key);
    assert_eq!(device.open_key("web\0").unwrap_err().kind(), ErrorKind::Argument);
}
