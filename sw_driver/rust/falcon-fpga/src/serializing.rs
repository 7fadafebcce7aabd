//! Keys and signatures as hexadecimal in text formats, and as bytes in binary ones.

use serdect::serde::de::Error as _;
use serdect::serde::ser::Error as _;
use serdect::serde::{Deserialize, Deserializer, Serialize, Serializer};
use serdect::slice::{
    deserialize_hex_or_bin, deserialize_hex_or_bin_vec, serialize_hex_lower_or_bin,
};

use crate::secret::Secret;
use crate::{Algorithm, PrivateKey, PublicKey, Signature};

macro_rules! public_bytes {
    ($($name:ident),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serialize_hex_lower_or_bin(self, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::from_bytes(&deserialize_hex_or_bin_vec(deserializer)?).map_err(D::Error::custom)
            }
        }
    )*};
}

public_bytes!(PublicKey, Signature);

// The functions above would leave a copy on the heap.
impl Serialize for PrivateKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(&self.bytes);
        }
        let mut text = Secret::zeroed(2 * self.bytes.len());
        let hex = base16ct::lower::encode_str(&self.bytes, &mut text).map_err(S::Error::custom)?;
        serializer.serialize_str(hex)
    }
}

impl<'de> Deserialize<'de> for PrivateKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut room = Secret::zeroed(Algorithm::Falcon1024.private_key_bytes());
        Self::from_bytes(deserialize_hex_or_bin(&mut room, deserializer)?).map_err(D::Error::custom)
    }
}
