//! Cuts what a kernel reaches out of the linked module, as LLVM's text.
//!
//! Everything that LLVM numbers is numbered anew. So a kernel's text stays the same when another
//! kernel is edited, and can be both the key of a cache and the input of another thread.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use warpsmith_abi::DRIVER_FUNCTIONS;
use warpsmith_abi::operations::Op;

use crate::operations;
use crate::rustc::is_users_static;

/// A function, a variable, a group of attributes or a node of metadata.
struct Item<'a> {
    name: &'a str,
    /// Its text up to each name in it, with the item that has the name.
    pieces: Vec<(&'a str, Option<usize>)>,
    end: &'a str,
    /// What its name starts with, if it is to be numbered anew.
    prefix: Option<&'static str>,
    is_state: bool,
}

pub(super) struct Source<'a> {
    /// The target and the named types.
    head: String,
    items: Vec<Item<'a>>,
    indices: HashMap<&'a str, usize>,
    /// Assembly outside functions may define anything, and must come once.
    has_assembly: bool,
}

pub(super) struct Slice {
    pub(super) text: String,
    /// It uses something of which the PTX must have just one: a static, or a function of the
    /// driver's.
    pub(super) has_state: bool,
}

impl<'a> Source<'a> {
    pub(super) fn new(module: &'a str) -> Self {
        let (mut head, mut texts, mut rest) = (String::new(), Vec::new(), module);
        while let Some(line) = rest.split_inclusive('\n').next() {
            let body = line.starts_with("define ").then(|| rest.find("\n}\n")).flatten();
            let text;
            (text, rest) = rest.split_at(body.map_or(line.len(), |end| end + 3));
            match line.split(' ').next().unwrap_or_default() {
                "!llvm.module.flags" => texts.push((FLAGS, text)),
                word if word.starts_with("!llvm.") || matches!(word, ";" | "\n") => {}
                "define" | "declare" => {
                    texts.extend(
                        names(line).find(|(_, it)| it.starts_with('@')).map(|it| (it.1, text)),
                    );
                }
                word if word == "attributes" || word.starts_with(['@', '!']) => {
                    texts.extend(names(line).next().map(|(_, name)| (name, text)));
                }
                _ => head.push_str(text),
            }
        }
        let indices: HashMap<_, _> = texts.iter().zip(0..).map(|(it, at)| (it.0, at)).collect();
        let items = texts.into_iter().map(|(name, text)| Item::new(name, text, &indices)).collect();
        Self { has_assembly: head.contains("\nmodule asm "), head, items, indices }
    }

    /// A module of the `symbols` and all that they reach, in which the `omitted` functions have no body.
    pub(super) fn slice<'s>(
        &self,
        symbols: impl IntoIterator<Item = &'s str>,
        omitted: &HashSet<String>,
    ) -> Slice {
        let mut order = Vec::new();
        let mut names = vec![None::<String>; self.items.len()];
        let mut reach = |index: usize, order: &mut Vec<usize>, text: &mut String| {
            text.push_str(names[index].get_or_insert_with(|| {
                order.push(index);
                let item = &self.items[index];
                item.prefix
                    .map_or(item.name.to_owned(), |prefix| format!("{prefix}{}", order.len()))
            }));
        };
        let roots =
            symbols.into_iter().map(|symbol| format!("@{symbol}")).chain([FLAGS.to_owned()]);
        for index in roots.filter_map(|name| self.indices.get(name.as_str()).copied()) {
            reach(index, &mut order, &mut String::new());
        }
        let (mut text, mut units, mut done) = (self.head.clone(), String::new(), 0);
        while let Some(item) = order.get(done).map(|&index| &self.items[index]) {
            done += 1;
            if item.name.starts_with('@') && omitted.contains(&item.name[1..]) {
                _ = writeln!(text, "declare void {}()", item.name);
                continue;
            }
            for &(before, index) in &item.pieces {
                text.push_str(before);
                index.inspect(|&index| reach(index, &mut order, &mut text));
            }
            text.push_str(item.end);
            if item.pieces.get(1).is_some_and(|it| it.0.starts_with(" = distinct !DICompileUnit("))
            {
                _ = write!(units, ", !{done}");
            }
        }
        _ = writeln!(text, "!llvm.dbg.cu = !{{{}}}", units.trim_start_matches(", "));
        let has_state = self.has_assembly || order.iter().any(|&index| self.items[index].is_state);
        Slice { text, has_state }
    }
}

const FLAGS: &str = "!llvm.module.flags";

impl<'a> Item<'a> {
    fn new(name: &'a str, text: &'a str, indices: &HashMap<&str, usize>) -> Self {
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (start, name) in names(text) {
            if let Some(&index) = indices.get(name) {
                let before = &text[done..start];
                done = start + name.len();
                // This offset of assembly in the crate's source moves with any edit above it.
                match before.strip_suffix(", !srcloc ") {
                    Some(before) => pieces.push((before, None)),
                    None => pieces.push((before, Some(index))),
                }
            }
        }
        let mut end = &text[done..];
        // This changes with any edit of the file, and PTX has no place for it.
        if end.starts_with(" = !DIFile(")
            && let Some((before, _)) = end.rsplit_once("\", checksumkind: ")
        {
            pieces.push((before, None));
            end = "\")\n";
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
fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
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

#[cfg(test)]
mod tests {
    use super::Source;

    const MODULE: &str = r#"target triple = "nvptx64-nvidia-cuda"

@anon.7 = private unnamed_addr constant [9 x i8] c"@count !3"
@count = internal global i32 0
@"odd name" = internal constant ptr @anon.7

; Function Attrs: nounwind
define void @counting() #0 !dbg !3 {
  store i32 1, ptr @count
  ret void
}

define ptr @reading() #1 !dbg !4 {
  ret ptr @"odd name", !srcloc !6
}

attributes #0 = { nounwind }
attributes #1 = { cold }

!llvm.dbg.cu = !{!5}
!3 = distinct !DISubprogram(name: "counting", unit: !5)
!4 = distinct !DISubprogram(name: "reading", unit: !5)
!5 = distinct !DICompileUnit(file: !6)
!6 = !DIFile(filename: "a", checksumkind: CSK_MD5, checksum: "0")
"#;

    #[test]
    fn a_slice_holds_what_it_reaches_numbered_anew() {
        let expected = r#"target triple = "nvptx64-nvidia-cuda"
define ptr @reading() #2 !dbg !3 {
  ret ptr @"odd name"
}
attributes #2 = { cold }
!3 = distinct !DISubprogram(name: "reading", unit: !5)
@"odd name" = internal constant ptr @constant.6
!5 = distinct !DICompileUnit(file: !7)
@constant.6 = private unnamed_addr constant [9 x i8] c"@count !3"
!7 = !DIFile(filename: "a")
!llvm.dbg.cu = !{!5}
"#;
        assert_eq!(Source::new(MODULE).slice(["reading"], &[].into()).text, expected);
    }

    #[test]
    fn a_mutable_variable_is_state() {
        let source = Source::new(MODULE);
        assert_eq!(
            ["counting", "reading"].map(|it| source.slice([it], &[].into()).has_state),
            [true, false]
        );
    }
}
