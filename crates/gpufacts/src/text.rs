//! Reading the files that users save, and quoting what they type.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::Error;

/// Reads a whole file of at most `limit` bytes.
pub(crate) fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let failed = |cause| Error::io(format_args!("cannot read {path:?}"), cause);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(failed)?;
    if bytes.len() as u64 > limit {
        return Err(failed(io::Error::other(format!(
            "it is over the limit of {} MiB",
            limit >> 20
        ))));
    }
    Ok(bytes)
}

/// Quotes a user's text for a message: escaped, and cut short where it is long.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The candidate that `typed` most likely stands for.
pub(crate) fn nearest<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed: String = typed.chars().take(64).collect();
    let likeness = |name: &str| {
        let is_part = name.split('.').any(|part| part == typed);
        strsim::normalized_damerau_levenshtein(&typed, name).max(if is_part { 0.7 } else { 0.0 })
    };
    candidates
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(likeness, _)| *likeness >= 0.5)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}
