//! File names and scripts are bytes, and the shell's words are text.
//!
//! Each byte that is not UTF-8 stands in text as a private-use character of its own. So a name in
//! GBK comes back unchanged from a glob, and one Latin-1 letter does not hide a script.

use std::borrow::Cow;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt as _, OsStringExt as _};
use std::path::Path;

/// The byte `b` is this character plus `b`.
const BASE: u32 = 0x10_FE00;

pub(crate) fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(BASE + u32::from(byte))));
    }
    text.into()
}

pub(crate) fn text_of_path(path: &(impl AsRef<Path> + ?Sized)) -> Cow<'_, str> {
    text_of(path.as_ref().as_os_str().as_bytes())
}

pub(crate) fn path_of(text: &str) -> Cow<'_, Path> {
    if text.is_ascii() || !text.contains(is_stray_byte) {
        return Path::new(text).into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match byte_of(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Cow::Owned(OsString::from_vec(bytes).into())
}

pub(crate) fn is_stray_byte(character: char) -> bool {
    byte_of(character).is_some()
}

fn byte_of(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(BASE)?).ok().filter(|byte| !byte.is_ascii())
}
