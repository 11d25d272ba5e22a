//! Reads a `Cargo.lock`, and turns its entries back into dependencies.

use std::path::Path;

use toml::{Table, Value};

use super::manifest::read_toml;
use crate::Error;

/// One package of a lock file.
#[derive(PartialEq)]
pub(super) struct Locked {
    pub(super) name: String,
    pub(super) version: String,
    /// Cargo's name for its registry or git repository. A path dependency has none.
    pub(super) source: Option<String>,
}

/// The packages that the lock file at `path` lists.
pub(super) fn read(path: &Path) -> Result<Vec<Locked>, Error> {
    let table = read_toml(path)?;
    let entries = table.get("package").and_then(Value::as_array).into_iter().flatten();
    let locked = |entry: &Value| {
        let text = |key| entry.get(key)?.as_str().map(String::from);
        Some(Locked { name: text("name")?, version: text("version")?, source: text("source") })
    };
    Ok(entries.filter_map(locked).collect())
}

impl Locked {
    /// The keys with which a manifest asks for this very package, unless it is a path dependency.
    pub(super) fn dependency(&self) -> Option<Table> {
        let source = self.source.as_deref()?;
        let mut keys = vec![("version", format!("={}", self.version))];
        match source.split_once('+')? {
            ("git", rest) => {
                // The form is `git+URL?branch=NAME#COMMIT`. The lock file keeps the commit.
                let address = rest.rsplit_once('#').map_or(rest, |(address, _commit)| address);
                let (url, query) = address.split_once('?').unwrap_or((address, ""));
                keys.push(("git", url.to_owned()));
                keys.extend(query.split_once('=').map(|(kind, name)| (kind, decode(name))));
            }
            ("registry", index) => keys.push(("registry-index", index.to_owned())),
            _ => keys.push(("registry-index", source.to_owned())),
        }
        Some(keys.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect())
    }
}

/// Undoes the escapes of a URL's query, so that `fix%2Fsums` becomes `fix/sums`.
fn decode(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escape = piece.split_at_checked(2);
        let escape = escape.and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escape.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
