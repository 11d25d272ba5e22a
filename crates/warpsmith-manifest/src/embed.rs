//! The manifest travels as one comment line in the PTX, so the two cannot be separated or mixed up.

use std::fmt::Write;

use crate::Manifest;

/// The format version that this release writes. It reads every earlier one.
pub const VERSION: u32 = 2;

const PREFIX: &str = "// warpsmith-manifest ";

/// A manifest that cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It is from a later release.
    #[error(
        "the manifest has version {0}, but this release reads versions 1 to {VERSION}; upgrade Warpsmith"
    )]
    Version(String),
    /// It was cut short or edited.
    #[error("the manifest is damaged ({0}); build the PTX again")]
    Damaged(#[source] serde_json::Error),
}

/// A `value` whose maps have string keys, as one line of JSON in ASCII.
pub fn ascii_json(value: &impl serde::Serialize) -> String {
    let (json, mut line) =
        (serde_json::to_string(value).expect("it has only string keys"), String::new());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => line.push(char::from(byte)),
            _ => _ = write!(line, "\\u{unit:04x}"),
        }
    }
    line
}

impl Manifest {
    /// The comment line, without its line end. It is ASCII, as `ptxas` demands.
    pub fn to_comment(&self) -> String {
        format!("{PREFIX}{VERSION} {}", ascii_json(self))
    }

    /// Reads the manifest in `ptx`; `None` if it has none.
    pub fn from_ptx(ptx: &str) -> Result<Option<Self>, Error> {
        // Some editors start a file with a byte order mark, and the manifest is the first line.
        let ptx = ptx.trim_start_matches('\u{FEFF}');
        let Some(line) = ptx.lines().find_map(|line| line.strip_prefix(PREFIX)) else {
            return Ok(None);
        };
        match line.split_once(' ').unwrap_or((line, "")) {
            // Version 2 only adds to version 1.
            ("1" | "2", json) => serde_json::from_str(json).map(Some).map_err(Error::Damaged),
            (version, _) => Err(Error::Version(version.chars().take(16).collect())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Message, Piece};

    #[test]
    fn any_text_survives_as_one_ascii_line() {
        let text = Piece::Text("größe \u{1F980}\n\"*/\0\u{7f}".into());
        let manifest = Manifest { messages: vec![Message(vec![text])], ..Manifest::default() };
        let line = manifest.to_comment();
        assert!(line.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
        let ptx = format!("// other\r\n{line}\r\n.version 6.3\r\n");
        for ptx in [ptx, format!("\u{FEFF}{line}\n")] {
            assert_eq!(Manifest::from_ptx(&ptx).unwrap().as_ref(), Some(&manifest));
        }
    }

    #[test]
    fn absent_later_and_damaged_manifests_are_told_apart() {
        assert!(matches!(Manifest::from_ptx(".version 6.3"), Ok(None)));
        assert!(matches!(Manifest::from_ptx("// warpsmith-manifest 3 {}"), Err(Error::Version(_))));
        assert!(matches!(
            Manifest::from_ptx("// warpsmith-manifest 1 {\"s"),
            Err(Error::Damaged(_))
        ));
    }
}
