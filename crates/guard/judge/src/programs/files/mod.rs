//! Programs that delete, move, copy and pack local files.

mod archive;
mod copy;
mod find;
mod permissions;
mod remove;
mod write;

pub(super) use copy::{Copying, copy_all};

use super::Handler;

pub(super) fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "rm" | "unlink" | "shred" | "srm" | "wipe" => remove::rm,
        "rimraf" | "del" | "del-cli" | "premove" => remove::rimraf,
        "trash" | "trash-put" | "trash-cli" => remove::trash,
        "gio" => remove::gio,
        "cp" | "mv" | "install" | "ditto" => copy::copy,
        "ln" => copy::link,
        "tee" | "sponge" => write::tee,
        "apply_patch" => write::apply_patch,
        "dd" => write::dd,
        "truncate" | "fallocate" => write::truncate,
        "touch" => write::touch,
        "mkdir" | "mkdirp" => write::mkdir,
        "mktemp" => write::mktemp,
        "chmod" | "chown" | "chgrp" | "chattr" | "chflags" | "setfacl" => permissions::change,
        "find" => find::find,
        "fd" | "fdfind" => find::fd,
        _ => return None,
    })
}

/// What these put into a folder is not known.
pub(super) fn archive_handler(name: &str) -> Option<Handler> {
    Some(match name {
        "tar" | "bsdtar" => archive::tar,
        "zip" | "7z" | "7za" | "7zz" => archive::zip,
        "unzip" => archive::unzip,
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" | "zstd" | "pigz" => archive::compress,
        _ => return None,
    })
}

pub(super) fn scaffolder(name: &str) -> Option<Handler> {
    matches!(name, "venv" | "virtualenv" | "vite" | "create-vite").then_some(remove::clear_first)
}
