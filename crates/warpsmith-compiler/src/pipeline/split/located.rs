//! Finds the [positions](crate::pipeline::positions) in the source that LLVM's text holds.

use std::collections::HashMap;
use std::ops::Range;

use super::item::Gap;

/// A line, or a line and column, of one file.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The positions of a module are numbered from zero, and equal ones have one number.
    pub(super) number: usize,
    pub(super) value: Value,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Line(u32),
    /// The last eight bytes of a `panic::Location`.
    Place(u64),
}

/// How rustc writes a `panic::Location`, up to the name of its file's variable. The bytes after that
/// name are the length of the file's path, the line and the column.
const LOCATION: &str = " = private unnamed_addr constant <{ ptr, [16 x i8] }> <{ ptr ";
/// The same, with the line and column in a field of their own.
const SPLIT_LOCATION: &str = " = private unnamed_addr constant <{ ptr, i64, i64 }> <{ ptr ";

pub(super) struct Finder<'a> {
    /// The text of each item, by the item's name.
    text_of: &'a dyn Fn(&str) -> Option<&'a str>,
    /// What the line tables call the file of each scope that has been looked up.
    files: HashMap<&'a str, Option<&'a str>>,
    numbers: HashMap<(&'a str, Value), usize>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(text_of: &'a dyn Fn(&str) -> Option<&'a str>) -> Self {
        Self { text_of, files: HashMap::new(), numbers: HashMap::new() }
    }

    /// How many different positions have been found.
    pub(super) fn count(&self) -> usize {
        self.numbers.len()
    }

    /// The parts of an item's `text` that depend on where in a file its source is.
    pub(super) fn gaps(&mut self, text: &'a str) -> Vec<(Range<usize>, Gap)> {
        let gaps = match text.as_bytes()[0] {
            b'!' => self.in_metadata(text),
            b'@' => self.in_location(text),
            _ => None,
        };
        gaps.unwrap_or_default()
    }

    fn position(&mut self, file: &'a str, value: Value) -> Position {
        let next = self.numbers.len();
        Position { number: *self.numbers.entry((file, value)).or_insert(next), value }
    }

    fn in_metadata(&mut self, text: &'a str) -> Option<Vec<(Range<usize>, Gap)>> {
        let mut ranges = vec![field(text, "line: ")?];
        let file = if text[..ranges[0].start].ends_with("!DILocation(line: ") {
            let (scope, text_of) = (&text[field(text, "scope: ")?], self.text_of);
            (*self.files.entry(scope).or_insert_with(|| file_of(text_of(scope)?)))?
        } else {
            ranges.extend(field(text, "scopeLine: "));
            file_of(text)?
        };
        let gap = |range: Range<usize>| {
            // Line 0 means that there is none.
            let line = text[range.clone()].parse().ok().filter(|&line| line != 0)?;
            let position = self.position(file, Value::Line(line));
            Some((range, Gap::Position(position)))
        };
        Some(ranges.into_iter().filter_map(gap).collect())
    }

    /// A constant of the user's could pass for a `Location`. It would still have its value.
    fn in_location(&mut self, text: &'a str) -> Option<Vec<(Range<usize>, Gap)>> {
        let start = text.find(' ')?;
        let (file, rest) = text[start..].strip_prefix(LOCATION)?.split_once(", [16 x i8] c\"")?;
        let (bytes, _) = rest.split_once('"')?;
        let (&[length, place], _) = unescape(bytes)?.as_chunks() else { return None };
        let [length, place] = [length, place].map(u64::from_le_bytes);
        let (_, path) = (self.text_of)(file)?.split_once(" constant [")?;
        let (size, path) = path.split_once(" x i8] c\"")?;
        if size.parse::<u64>().ok()? - 1 != length || !path.contains("\\00\"") || place == 0 {
            return None;
        }
        let (position, after_file) =
            (self.position(path, Value::Place(place)), start + LOCATION.len() + file.len());
        let end = text.len() - rest.len() + bytes.len() + 1;
        Some(vec![
            (start..start + LOCATION.len(), Gap::Text(SPLIT_LOCATION)),
            (after_file..after_file + 2, Gap::Length(length)),
            (after_file + 2..end, Gap::Position(position)),
        ])
    }
}

fn file_of(node: &str) -> Option<&str> {
    Some(&node[field(node, "file: ")?])
}

/// Where the value is that follows `label` in a node of metadata. A node's strings come before the
/// fields that are looked for, and may hold anything.
fn field(node: &str, label: &str) -> Option<Range<usize>> {
    let after_strings = node.rfind('"').unwrap_or(0);
    let start = after_strings + node[after_strings..].find(label)? + label.len();
    let length = node.as_bytes()[start..].iter().position(|&it| it == b',' || it == b')')?;
    Some(start..start + length)
}

/// The bytes of a string of LLVM's, in which a backslash comes before another or before two hex digits.
fn unescape(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match text.as_bytes() {
            [] => return Some(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', ..] => (u8::from_str_radix(text.get(1..3)?, 16).ok()?, 3),
            [plain, ..] => (*plain, 1),
        };
        bytes.push(byte);
        text = text.get(length..)?;
    }
}
