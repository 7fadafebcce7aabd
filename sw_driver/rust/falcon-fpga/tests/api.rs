//! The safe interface, on the model.

use std::error::Error as _;
use std::io::Write;
use std::ops::ControlFlow;
use std::{fs, panic, thread};

use falcon_fpga::signature::{Keypair, MultipartSigner, MultipartVerifier, Signer, Verifier};
use falcon_fpga::*;
use serde_test::{Configure, Token};
use serdect::serde::Deserialize;
use serdect::serde::de::value::{self, StrDeserializer};

const ALGORITHMS: &[Algorithm] =
    &[Algorithm::Falcon512, Algorithm::Falcon1024, Algorithm::Solmae512, Algorithm::Solmae1024];
const MESSAGE: &[u8] = b"a message";

fn model() -> Device {
    Device::open("model").unwrap()
}

fn key_on(device: &Device, algorithm: Algorithm) -> SigningKey<'_> {
    device.load(&device.generate(algorithm).unwrap().0).unwrap()
}

#[track_caller]
fn fails<T: std::fmt::Debug>(result: Result<T>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}

/// `make vectors` writes the files, and kat/vectors.py has their format.
#[test]
fn known_answers() -> Result<()> {
    let device = model();
    for &algorithm in ALGORITHMS {
        let path = format!("../../../build/kat/{algorithm:?}.vectors").to_lowercase();
        let text = fs::read_to_string(path).unwrap();
        // SOLMAE's vectors are our own, and the driver's tests run them all.
        let wanted = if ALGORITHMS[..2].contains(&algorithm) { 100 } else { 10 };
        assert!(text.lines().count() >= wanted);
        for (count, line) in text.lines().take(wanted).enumerate() {
            let fields: Vec<_> = line.split(' ').collect();
            let formats = [Format::Compressed, Format::Padded, Format::Ct];
            let format = formats[fields[2].parse::<usize>().unwrap() - 1];
            let [key_seed, nonce, seed, message, private, public, signature] =
                [3, 4, 5, 6, 7, 8, 9].map(|i| hex::decode(fields[i].trim_matches('-')).unwrap());
            // Key generation takes most of the time, and this crate has no part in it.
            if count < 3 {
                let pair = device.generate_from_seed(algorithm, &key_seed)?;
                assert_eq!((pair.0.as_bytes(), pair.1.as_bytes()), (&private[..], &public[..]));
            }
            let key = device.load(&PrivateKey::from_bytes(&private)?)?;
            assert_eq!(
                (key.public_key().as_bytes(), key.public_key().algorithm()),
                (&public[..], algorithm)
            );
            let made = key.sign_seeded(format, &message, &seed, nonce[..].try_into().ok())?;
            assert_eq!(made.as_bytes(), signature);
            let verifier = device.verifying_key(PublicKey::from_bytes(&public)?);
            verifier.check(&message, &made)?;
            fails(verifier.check(&message[1..], &made), ErrorKind::InvalidSignature, "not match");
            key.close()?;
        }
    }
    device.close()
}

#[test]
fn the_signature_traits() {
    let device = model();
    for &algorithm in ALGORITHMS {
        let (key, stranger) = (key_on(&device, algorithm), key_on(&device, algorithm));
        let verifier = key.verifying_key();
        verifier.verify(b"", &key.sign(b"")).unwrap();
        verifier.verify(b"abc", &key.multipart_sign(&[b"a", b"", b"bc"])).unwrap();
        verifier.multipart_verify(&[b"ab", b"c"], &key.sign(b"abc")).unwrap();
        verifier.multipart_verify(&[b"ab"], &key.sign(b"abc")).unwrap_err();
        let error = verifier.verify(b"", &stranger.sign(b"")).unwrap_err();
        let cause: &Error = error.source().unwrap().downcast_ref().unwrap();
        assert_eq!(cause.kind(), ErrorKind::InvalidSignature);
    }
}

#[test]
fn formats_and_streams() -> Result<()> {
    let (device, long) = (model(), MESSAGE.repeat(20_001));
    let key = key_on(&device, Algorithm::Falcon1024);
    for (format, length, other) in
        [(Format::Padded, 1280, Format::Ct), (Format::Ct, 1577, Format::Padded)]
    {
        let mut stream = key.stream(format)?;
        long.chunks(7001).for_each(|chunk| stream.write_all(chunk).unwrap());
        let signature = stream.finish()?;
        assert_eq!(signature.as_bytes().len(), length);
        key.verifying_key().only(format).check(&long, &signature)?;
        let mut stream = key.verifying_key().only(other).stream(&signature)?;
        stream.update(&long)?;
        fails(stream.finish(), ErrorKind::InvalidSignature, "header");
    }
    Ok(())
}

#[test]
fn each_request_of_a_batch_has_its_own_fate() {
    let (device, elsewhere) = (model(), model());
    for &algorithm in ALGORITHMS {
        let keys = [&device, &elsewhere, &device].map(|device| key_on(device, algorithm));
        let requests = keys.each_ref().map(|key| SignRequest {
            key,
            format: Format::Padded,
            message: MESSAGE,
        });
        let [first, foreign, last] = device.sign_batch(&requests).try_into().unwrap();
        fails(foreign, ErrorKind::Argument, "device");
        let (key, signatures) = (&keys[2].verifying_key(), [first.unwrap(), last.unwrap()]);
        let requests = signatures.each_ref().map(|signature| VerifyRequest {
            key,
            message: MESSAGE,
            signature,
        });
        let [wrong, right] = device.verify_batch(&requests).try_into().unwrap();
        fails(wrong, ErrorKind::InvalidSignature, "not match");
        right.unwrap();
    }
    assert!(device.sign_batch(&[]).is_empty() && device.verify_batch(&[]).is_empty());
}

#[test]
fn progress_can_stop_a_batch_and_can_panic() {
    let device = model();
    let key = &key_on(&device, Algorithm::Falcon512);
    let requests = vec![SignRequest { key, format: Format::Compressed, message: MESSAGE }; 30_000];
    let until_one_is_done =
        |done| if done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let mut results = device.sign_batch_with(&requests, until_one_is_done);
    fails(results.pop().unwrap(), ErrorKind::Cancelled, "cancel");
    key.verifying_key().verify(MESSAGE, results.iter().flatten().next().unwrap()).unwrap();
    let panicked = panic::catch_unwind(|| device.sign_batch_with(&requests, |_| panic!("mine")));
    assert_eq!(panicked.unwrap_err().downcast_ref(), Some(&"mine"));
    key.sign(MESSAGE);
}

#[test]
fn threads_share_a_key_and_keep_their_own_errors() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Device, SigningKey, VerifyingKey, SignStream, VerifyStream, PrivateKey, Error)>();
    let device = &model();
    let key = &key_on(device, Algorithm::Falcon512);
    thread::scope(|scope| {
        for length in 5000..5008 {
            scope.spawn(move || {
                for _ in 0..20 {
                    key.verifying_key().verify(MESSAGE, &key.sign(MESSAGE)).unwrap();
                    let refused = device.generate_from_seed(Algorithm::Falcon512, &vec![0; length]);
                    fails(refused, ErrorKind::Argument, &length.to_string());
                }
            });
        }
    });
}

#[test]
fn errors_name_their_cause() {
    let device = model();
    fails(Device::open("abacus"), ErrorKind::Argument, "abacus");
    fails(Device::open("rtl:library=absent.so"), ErrorKind::Backend, "absent.so");
    fails(Device::open("model\0"), ErrorKind::Argument, "NUL");
    fails(device.generate_from_seed(Algorithm::Falcon512, &[]), ErrorKind::Argument, "seed");
    fails(PrivateKey::from_bytes(&[0; 897]), ErrorKind::Key, "1281 or 2305 bytes, not 897");
    fails(PublicKey::from_bytes(&[]), ErrorKind::Key, "not 0");
    fails(Signature::from_bytes(&[0; 40]), ErrorKind::InvalidSignature, "40 bytes");
    fails(device.load(&PrivateKey::from_bytes(&[0; 1281]).unwrap()), ErrorKind::Key, "header");
}

#[test]
fn backends_and_options() -> Result<()> {
    let options = Options { skip_verify_after_sign: true, ..Options::default() };
    let device = Device::open_with("model:signers=3,keygens=0", options)?;
    let info = device.info()?;
    assert_eq!((&*info.backend, info.signers, info.verifies_after_sign), ("model", 3, false));
    fails(device.generate(Algorithm::Falcon512), ErrorKind::NoCore, "key");
    assert_eq!((info.retired_signers, info.retired_verifiers), (0, 0));
    fails(device.server_report(), ErrorKind::Argument, "server");
    device.check_health()?;
    device.self_test()
}

#[test]
fn serde_gives_hex_or_bytes() {
    static BYTES: [u8; 897] = [9; 897];
    let key = PublicKey::from_bytes(&BYTES).unwrap();
    serde_test::assert_tokens(&key.clone().readable(), &[Token::Str("09".repeat(897).leak())]);
    serde_test::assert_tokens(&key.compact(), &[Token::Bytes(&BYTES)]);
    serde_test::assert_de_tokens_error::<serde_test::Readable<PrivateKey>>(
        &[Token::Str("59")],
        "a raw private key has 1281 or 2305 bytes, not 1",
    );
}

#[test]
fn a_private_key_survives_serde() {
    static BYTES: [u8; 1281] = [0x59; 1281];
    let key = PrivateKey::from_bytes(&BYTES).unwrap();
    let hex = "59".repeat(1281).leak();
    serde_test::assert_ser_tokens(&key.clone().readable(), &[Token::Str(hex)]);
    serde_test::assert_ser_tokens(&key.compact(), &[Token::Bytes(&BYTES)]);
    let text = StrDeserializer::<value::Error>::new(hex);
    assert_eq!(PrivateKey::deserialize(text).unwrap().as_bytes(), BYTES);
}

/// The kernel's flags for the mapping that holds an address.
fn flags_at(address: usize) -> Vec<String> {
    let range_of = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    };
    let mappings = fs::read_to_string("/proc/self/smaps").unwrap();
    let is_elsewhere = |line: &&str| !range_of(line).is_some_and(|range| range.contains(&address));
    let flags = mappings.lines().skip_while(is_elsewhere).find(|line| line.starts_with("VmFlags:"));
    flags.unwrap().split(' ').map(Into::into).collect()
}

#[test]
fn a_private_key_is_not_printed_dumped_or_swapped() {
    let (key, _) = model().generate(Algorithm::Falcon512).unwrap();
    assert_eq!(format!("{key:?}"), "PrivateKey { algorithm: Falcon512, .. }");
    for key in [key.clone(), PrivateKey::from_bytes(key.as_bytes()).unwrap(), key] {
        let flags = flags_at(key.as_bytes().as_ptr().addr());
        assert!(flags.contains(&"dd".into()) && flags.contains(&"lo".into()), "{flags:?}");
    }
}
