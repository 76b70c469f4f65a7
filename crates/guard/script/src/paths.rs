//! Paths as text.

/// `part` under `base`, unless it is absolute.
pub(crate) fn resolve(base: &str, part: &str) -> String {
    if part.starts_with('/') { part.to_owned() } else { join(base, part) }
}

pub(crate) fn join(base: &str, part: &str) -> String {
    match (base, part) {
        ("", only) | (only, "") => only.to_owned(),
        _ => format!("{}/{}", base.trim_end_matches('/'), part.trim_start_matches('/')),
    }
}

pub(crate) fn parent(path: &str) -> String {
    match path.trim_end_matches('/').rsplit_once('/') {
        _ if matches!(file_name(path), "." | "..") => join(path, ".."),
        Some(("", _)) => "/".to_owned(),
        Some((parent, _)) => parent.to_owned(),
        None if path.starts_with('/') => "/".to_owned(),
        None => ".".to_owned(),
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

/// Splits before the dot that starts the file's extension.
pub(crate) fn split_extension(path: &str) -> (&str, &str) {
    let extension =
        file_name(path).trim_start_matches('.').rsplit_once('.').map_or(0, |(_, it)| it.len() + 1);
    path.split_at_checked(path.len() - extension).unwrap_or((path, ""))
}

/// `text` as one word for a shell.
pub(crate) fn shell_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
