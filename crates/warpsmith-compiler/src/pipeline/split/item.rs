//! Takes one item of LLVM's text apart at all that a slice may spell otherwise.

use std::collections::HashMap;

use warpsmith_abi::DRIVER_FUNCTIONS;
use warpsmith_abi::operations::Op;

use super::located::{Finder, Position};
use crate::operations;
use crate::rustc::is_users_static;

/// A function, a variable, a group of attributes or a node of metadata.
pub(super) struct Item<'a> {
    pub(super) name: &'a str,
    /// Its text up to each gap, with what goes in the gap.
    pub(super) pieces: Vec<(&'a str, Gap)>,
    pub(super) end: &'a str,
    /// What its name starts with, if it is to be numbered anew.
    pub(super) prefix: Option<&'static str>,
    pub(super) is_state: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Gap {
    Text(&'static str),
    /// The name of the item that has this index.
    Name(usize),
    Position(Position),
    /// The length of the path in a `panic::Location`, between its neighbours in the struct.
    Length(u64),
}

impl<'a> Item<'a> {
    /// The `finder` is there if positions are to have stand-ins.
    pub(super) fn new<'f>(
        name: &'a str,
        text: &'a str,
        indices: &HashMap<&str, usize>,
        finder: Option<&mut Finder<'f>>,
    ) -> Self
    where
        'a: 'f,
    {
        let mut gaps = finder.map(|it| it.gaps(text)).unwrap_or_default();
        let is_sorted = gaps.is_empty();
        for (start, name) in names(text) {
            if let Some(&index) = indices.get(name) {
                gaps.push((start..start + name.len(), Gap::Name(index)));
            }
        }
        if !is_sorted {
            gaps.sort_by_key(|(range, _)| range.start);
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (range, gap) in gaps {
            let before = &text[done..range.start];
            done = range.end;
            // This offset of assembly in the crate's source moves with any edit above it.
            match before.strip_suffix(", !srcloc ") {
                Some(before) => pieces.push((before, Gap::Text(""))),
                None => pieces.push((before, gap)),
            }
        }
        let mut end = &text[done..];
        // This changes with any edit of the file, and PTX has no place for it.
        if end.starts_with(" = !DIFile(")
            && let Some((before, _)) = end.rsplit_once("\", checksumkind: ")
        {
            pieces.push((before, Gap::Text("")));
            end = "\")\n";
        }
        // For any other kind, LLVM writes DWARF, and the driver then compiles the PTX without optimising.
        if let Some((before, after)) = end.split_once("emissionKind: LineTablesOnly") {
            pieces.push((before, Gap::Text("emissionKind: DebugDirectivesOnly")));
            end = after;
        }
        // A variable's linkage and other properties come before one of these words.
        let words = text.strip_prefix(name).filter(|_| name.starts_with('@')).unwrap_or_default();
        let mut words = words.split(' ');
        let linkage = words.nth(2);
        let kind = linkage.into_iter().chain(words).find(|it| matches!(*it, "global" | "constant"));
        let prefix = match name.as_bytes() {
            [b'!', b'0'..=b'9', ..] => Some("!"),
            [b'#', ..] => Some("#"),
            [b'@', b'0'..=b'9', ..] => Some("@unnamed."),
            _ => (linkage == Some("private")).then_some("@constant."),
        };
        let is_state = (kind == Some("global") && linkage != Some("external"))
            || (kind == Some("constant")
                && linkage == Some("internal")
                && is_users_static(&name[1..]))
            || DRIVER_FUNCTIONS.contains(&&name[1..])
            || (name.starts_with('@') && name[1..] == operations::function_name(Op::GridCounter));
        Self { name, pieces, end, prefix, is_state }
    }
}

/// Each `@name`, `@"name"`, `!number` and `#number` that is not in a string, with its offset.
pub(super) fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    // LLVM escapes a quote within a string as `\22`.
    let after_string = |open: usize| text[open + 1..].find('"').map(|length| open + length + 2);
    std::iter::from_fn(move || {
        while at < bytes.len() {
            let start = at;
            at += 1;
            match bytes[start] {
                b'"' => at = after_string(start)?,
                b'@' if bytes.get(at) == Some(&b'"') => {
                    at = after_string(at)?;
                    return Some((start, &text[start..at]));
                }
                sigil @ (b'@' | b'!' | b'#') => {
                    while at < bytes.len()
                        && (bytes[at].is_ascii_digit()
                            || (sigil == b'@'
                                && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'.' | b'_' | b'-')))
                    {
                        at += 1;
                    }
                    if at > start + 1 {
                        return Some((start, &text[start..at]));
                    }
                }
                _ => {}
            }
        }
        None
    })
}
