//! Without this, `ptxas` rejects what LLVM writes for a non-ASCII name in a comment, a quote in a
//! file's name, and an address below a static. And the line tables name the folder of the build, so
//! that no two checkouts give the same PTX.

use std::path::Path;

pub(crate) fn run(ptx: &str, source_root: &Path) -> String {
    let prefix = format!(" \"{}/", escaped(source_root.as_os_str().as_encoded_bytes()));
    let tidy = |line: &str| {
        let line = if line.starts_with("\t.file\t") {
            // An escaped backslash comes first, since one may stand before the closing quote.
            line.replacen(&prefix, " \"", 1).replace(r"\\", r"\134").replace(r#"\""#, r"\042")
        } else if line.starts_with('.') {
            // In an initialiser, an offset can only be added.
            line.replace(")-", ")+-")
        } else {
            line.to_owned()
        };
        // Symbols are ASCII already, and LLVM escapes the strings of `.file`.
        line.replace(|c: char| !c.is_ascii(), "?")
    };
    ptx.split_inclusive('\n').map(tidy).collect()
}

/// As LLVM writes a string.
fn escaped(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    bytes.iter().map(spell).collect()
}
