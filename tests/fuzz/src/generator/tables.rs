//! Neighbouring loads and stores, at narrow indices into the tables of `differential_case::tables`.

use super::Generator;
use super::narrow::Narrow;
use super::types::Type;

/// The type of a table's elements, its size, and the path of each integer in it.
type Element = (&'static str, i64, &'static [&'static str]);

#[rustfmt::skip]
const ELEMENTS: &[Element] = &[
    ("u8", 1, &[""]), ("i8", 1, &[""]), ("u16", 2, &[""]), ("i16", 2, &[""]), ("u32", 4, &[""]),
    ("i32", 4, &[""]), ("u64", 8, &[""]), ("i64", 8, &[""]), ("u128", 16, &[""]),
    ("[u8; 3]", 3, &["[0]", "[1]", "[2]"]), ("[u32; 3]", 12, &["[0]", "[1]", "[2]"]),
    ("[u64; 2]", 16, &["[0]", "[1]"]), ("Pixel", 4, &[".0", ".1", ".2", ".3"]), ("Pair", 8, &[".0", ".1"]),
    ("Quad", 16, &[".0", ".1", ".2", ".3"]), ("Mixed", 8, &[".0", ".1", ".2", ".3"]),
    ("Packed", 7, &[".0", ".1", ".2"]),
];

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Static,
    Argument,
    Local,
    /// A table on the stack of another function, behind a mutable reference.
    Scratch,
}

impl Generator {
    /// Accesses to one table. Their indices come from the `counters` of a loop, if there are any.
    pub(crate) fn table_accesses(&mut self, depth: u8, counters: &[Narrow]) -> String {
        let (element, size, fields) = self.pick(ELEMENTS);
        let home = match self.rng.u8(..if counters.is_empty() { 10 } else { 6 }) {
            0..4 if self.in_main => Home::Argument,
            0..6 => Home::Static,
            6 | 7 => Home::Scratch,
            _ => Home::Local,
        };
        let len = match home {
            Home::Argument => 1 << 16,
            // Large variables are rare, since a module's stack must hold those of all its programs.
            Home::Local if size > 8 || !self.in_main || !self.one_in(12) => {
                1 << (256 / size).ilog2()
            }
            _ => 256,
        };
        let writes = matches!(home, Home::Local | Home::Scratch);
        let (table, sum) = (self.name("t"), self.name("s"));
        let mut body = String::new();
        for source in self.index_sources(counters) {
            let (name, base) = (self.name("i"), self.narrow_base(&source));
            body += &format!("let {name} = {};\n", base.text);
            let (mut base, count) = (base, self.rng.i64(2..=3) - i64::from(counters.len() > 1));
            base.text = name;
            let indices = self.neighbours(&base, count, size);
            let (mut field, stores) = (self.rng.usize(..fields.len()), writes && !self.one_in(4));
            for index in self.within(&indices, len) {
                let place = format!("{table}[{index}]{}", fields[field % fields.len()]);
                body += &match stores && !self.one_in(6) {
                    true => format!("{place} = {} as _;\n", self.expression(&Type::U32, 0)),
                    false => format!("{sum} = {sum}.wrapping_mul(3) ^ {place} as u64;\n"),
                };
                field += usize::from(!self.one_in(3));
            }
        }
        let ty = format!("{element}, {len}");
        let accesses = match home {
            Home::Static => format!("let {table} = STATIC.view::<{ty}>();\n{body}"),
            Home::Argument => format!("let {table} = large.view::<{ty}>();\n{body}"),
            Home::Local => {
                format!("let mut {table} = local::<{ty}>();\n{body}{sum} ^= digest(&{table});\n")
            }
            Home::Scratch => format!(
                "{sum} ^= with_scratch(&mut |words| {{
let {table} = words.view_mut::<{ty}>();\n{body}}});\n"
            ),
        };
        format!("let mut {sum} = 0_u64;\n{accesses}{}", self.keep(&sum, &Type::U64, depth))
    }

    fn index_sources(&mut self, counters: &[Narrow]) -> Vec<Narrow> {
        if counters.is_empty() { vec![self.narrow_value()] } else { counters.to_vec() }
    }

    /// Makes each of the `indices` a `usize` below `len`, which is a power of two, all in one way.
    fn within(&mut self, indices: &[Narrow], len: i64) -> Vec<String> {
        let limits = indices.iter().flat_map(Narrow::limits);
        let (low, high) = (limits.clone().min().unwrap_or(0), limits.max().unwrap_or(0));
        let bits = indices[0].bits;
        let template = match self.rng.u8(..4) {
            _ if self.may_panic && self.one_in(8) => format!("$ as usize % {}", len + len / 4),
            _ if low >= 0 && high < len => "$ as usize".to_owned(),
            0..3 if high - low < len => format!("($ as i64 - ({low})) as usize"),
            _ if 1 << bits <= len => format!("$ as u{bits} as usize"),
            0 => format!("($ & {}) as usize", indices[0].literal(len - 1)),
            1 => format!("($ as u{bits} >> {}) as usize", bits - len.ilog2()),
            2 => format!("($ as usize).min({})", len - 1),
            _ => format!("$ as usize % {}", len - self.rng.i64(0..2)),
        };
        indices.iter().map(|index| template.replace('$', &index.text)).collect()
    }
}
