//! Cuts what a kernel reaches out of the linked module, as LLVM's text.
//!
//! Everything that LLVM numbers is numbered anew, and lines in the source get [stand-ins](super::positions).
//! So a kernel's text stays the same when another kernel is edited or its own lines move, and can be
//! both the key of a cache and the input of another thread.

mod item;
mod located;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use self::item::{Gap, Item, names};
use self::located::{Finder, Position, Value};
use super::positions::Positions;

pub(super) struct Source<'a> {
    /// The target and the named types.
    head: String,
    items: Vec<Item<'a>>,
    indices: HashMap<&'a str, usize>,
    /// How many different positions in the source the items have.
    position_count: usize,
    /// Assembly outside functions may define anything, and must come once.
    has_assembly: bool,
}

pub(super) struct Slice {
    pub(super) text: String,
    pub(super) positions: Positions,
    /// It uses something of which the PTX must have just one: a static, or a function of the
    /// driver's.
    pub(super) has_state: bool,
}

impl<'a> Source<'a> {
    /// Slices will have the true positions in the source, unless they are to have `stand_ins`.
    pub(super) fn new(module: &'a str, stand_ins: bool) -> Self {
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
        let text_of = |name: &str| Some(texts[*indices.get(name)?].1);
        let mut finder = stand_ins.then(|| Finder::new(&text_of));
        let item = |&(name, text)| Item::new(name, text, &indices, finder.as_mut());
        let items = texts.iter().map(item).collect();
        let position_count = finder.map_or(0, |it| it.count());
        Self { has_assembly: head.contains("\nmodule asm "), head, items, indices, position_count }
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
        let (mut positions, mut stand_ins) =
            (Positions::default(), vec![None; self.position_count]);
        while let Some(item) = order.get(done).map(|&index| &self.items[index]) {
            done += 1;
            if item.name.starts_with('@') && omitted.contains(&item.name[1..]) {
                _ = writeln!(text, "declare void {}()", item.name);
                continue;
            }
            for &(before, gap) in &item.pieces {
                text.push_str(before);
                match gap {
                    Gap::Text(other) => text.push_str(other),
                    Gap::Name(index) => reach(index, &mut order, &mut text),
                    Gap::Length(length) => _ = write!(text, ", i64 {length}, i64 "),
                    Gap::Position(Position { number, value }) => {
                        text.push_str(stand_ins[number].get_or_insert_with(|| match value {
                            Value::Line(line) => positions.add_line(line),
                            Value::Place(place) => positions.add_place(place),
                        }))
                    }
                }
            }
            text.push_str(item.end);
            if item.pieces.get(1).is_some_and(|it| it.0.starts_with(" = distinct !DICompileUnit("))
            {
                _ = write!(units, ", !{done}");
            }
        }
        text += &positions.variables();
        _ = writeln!(text, "!llvm.dbg.cu = !{{{}}}", units.trim_start_matches(", "));
        let has_state = self.has_assembly || order.iter().any(|&index| self.items[index].is_state);
        Slice { text, positions, has_state }
    }
}

const FLAGS: &str = "!llvm.module.flags";

#[cfg(test)]
mod tests;
