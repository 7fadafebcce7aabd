//! Key files, on the model.

use std::fs;

use falcon_fpga::*;

fn case(name: &str) -> String {
    format!("../../../host_tests/files/cases/{name}")
}

#[test]
fn files_are_read_and_written() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let device = Device::open("model")?;
    let public = PublicKey::read(case("cert512.pem"))?;
    let signature = Signature::read(case("raw512.sig"))?;
    device.verifying_key(public.clone()).check(&fs::read(case("message.txt"))?, &signature)?;
    assert_eq!(device.load_file(case("pkcs8-pair1024-padded.der"), None)?.1, Format::Padded);

    let private = PrivateKey::from_bytes(&fs::read(case("raw512.key"))?)?;
    assert_eq!(*private.to_pem(&public, None)?, fs::read(case("pkcs8-pair512.pem"))?);
    assert_eq!(public.to_pem()?, fs::read(case("spki512.pem"))?);

    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/encrypted.pem");
    fs::write(path, private.to_pem(&public, Some(c"sesame"))?)?;
    let (key, format) = device.load_file(path, Some(c"sesame"))?;
    assert_eq!((key.public_key(), format), (&public, Format::Compressed));
    let error = device.load_file(path, None).unwrap_err();
    assert!(error.kind() == ErrorKind::Key && error.to_string().contains("passphrase"));
    Ok(())
}
