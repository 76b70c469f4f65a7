//! Listings are too large for JSON, and file names need not be UTF-8.

use std::io;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(postcard::to_extend(value, Vec::new()).map_err(io::Error::other)?)
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| Error::Damaged)
}

/// A path or a file name: a string if it is UTF-8, and otherwise its bytes.
pub(crate) mod path {
    use std::ffi::{OsStr, OsString};
    use std::os::unix::ffi::{OsStrExt as _, OsStringExt as _};

    use serde::{Deserialize, Deserializer, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum InJson {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub(crate) fn serialize<S: Serializer>(
        path: impl AsRef<OsStr>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let path = path.as_ref();
        match serializer.is_human_readable().then(|| path.to_str()).flatten() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_bytes(path.as_bytes()),
        }
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: From<OsString>>(input: D) -> Result<T, D::Error> {
        let bytes = if input.is_human_readable() {
            match InJson::deserialize(input)? {
                InJson::Text(text) => text.into_bytes(),
                InJson::Bytes(bytes) => bytes,
            }
        } else {
            <&[u8]>::deserialize(input)?.to_vec()
        };
        Ok(OsString::from_vec(bytes).into())
    }
}

/// Several paths, each as [`path`] has it.
pub(crate) mod paths {
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    struct One(#[serde(with = "super::path")] PathBuf);

    pub(crate) fn serialize<S: Serializer>(paths: &[PathBuf], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(paths.iter().cloned().map(One))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::deserialize(input)?.into_iter().map(|One(path)| path).collect())
    }
}
