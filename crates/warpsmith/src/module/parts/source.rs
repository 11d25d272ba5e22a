//! A module's PTX as a graph of symbols, from which a smaller module can be cut.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::OnceLock;

use warpsmith_ptx::outline::{Kind, Mention, mentions, outline};

/// A function or a variable. It is known by its index in [`Source::symbols`].
pub(super) struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// Its statements. A function may have a declaration and then a definition.
    spans: Vec<Range<usize>>,
    references: OnceLock<References>,
}

/// What the text of one symbol refers to.
#[derive(Default)]
pub(super) struct References {
    /// The functions that it calls by name.
    pub callees: BTreeSet<usize>,
    /// The variables that it uses, and the functions whose addresses it takes.
    pub addresses: BTreeSet<usize>,
    pub calls_through_pointer: bool,
}

struct Statement {
    /// `None` for a directive, which every smaller module keeps.
    symbol: Option<usize>,
    span: Range<usize>,
    /// The numbers of its first and last lines.
    lines: (usize, usize),
}

pub(super) struct Source {
    text: String,
    statements: Vec<Statement>,
    pub symbols: Vec<Symbol>,
    indices: HashMap<String, usize>,
}

impl Source {
    /// `None` if the text has a statement whose meaning for the others is not known.
    pub(super) fn new(text: &str) -> Option<Self> {
        let (mut statements, mut symbols, mut indices) = (Vec::new(), Vec::new(), HashMap::new());
        let (mut counted, mut line) = (0, 0);
        let mut line_at = |offset: usize| {
            line += text[counted..offset].matches('\n').count();
            counted = offset;
            line
        };
        for item in outline(text).ok()? {
            let symbol = (item.kind != Kind::Directive).then(|| {
                let index = *indices.entry(item.name.to_owned()).or_insert(symbols.len());
                if index == symbols.len() {
                    let (name, (spans, references)) = (item.name.to_owned(), Default::default());
                    symbols.push(Symbol { name, kind: item.kind, spans, references });
                }
                symbols[index].spans.push(item.span.clone());
                index
            });
            let lines = (line_at(item.span.start), line_at(item.span.end));
            statements.push(Statement { symbol, span: item.span, lines });
        }
        Some(Self { text: text.to_owned(), statements, symbols, indices })
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    /// Reads a symbol's text, the first time that this is asked.
    pub(super) fn references(&self, index: usize) -> &References {
        let symbol = &self.symbols[index];
        symbol.references.get_or_init(|| {
            let mut found = References::default();
            // No code refers to a kernel, but one may be called `exit` or `trap`.
            let is_no_entry = |other: &usize| self.symbols[*other].kind != Kind::Entry;
            for span in &symbol.spans {
                // The first mention of the symbol's own name only declares it.
                let all = mentions(&self.text[span.clone()]);
                for mention in all.skip_while(|it| *it != Mention::Other(&symbol.name)).skip(1) {
                    match mention {
                        Mention::Callee(name) => match self.find(name) {
                            Some(callee) => _ = found.callees.insert(callee),
                            None => found.calls_through_pointer = true,
                        },
                        Mention::Other(name) => {
                            found.addresses.extend(self.find(name).filter(is_no_entry))
                        }
                    }
                }
            }
            found
        })
    }

    /// The `roots`, and every symbol that they refer to, directly or not.
    pub(super) fn reach(&self, roots: &[usize]) -> BTreeSet<usize> {
        let (mut reached, mut pending) = (BTreeSet::new(), roots.to_vec());
        while let Some(index) = pending.pop() {
            if reached.insert(index) {
                let References { callees, addresses, .. } = self.references(index);
                pending.extend(callees.iter().chain(addresses));
            }
        }
        reached
    }

    /// A module of the `kept` symbols, whose statements `write` appends to it. Each statement stays
    /// on its line, so that the driver's errors and the emulator's reports point into the whole file.
    pub(super) fn cut(
        &self,
        kept: &BTreeSet<usize>,
        mut write: impl FnMut(usize, &str, &mut String),
    ) -> String {
        let (mut module, mut line) = (String::new(), 0);
        for Statement { symbol, span, lines: (first, last) } in &self.statements {
            if symbol.is_some_and(|symbol| !kept.contains(&symbol)) {
                continue;
            }
            module += &if *first == line { " ".to_owned() } else { "\n".repeat(first - line) };
            match symbol {
                Some(symbol) => write(*symbol, &self.text[span.clone()], &mut module),
                None => module += &self.text[span.clone()],
            }
            line = *last;
        }
        module + "\n"
    }
}
