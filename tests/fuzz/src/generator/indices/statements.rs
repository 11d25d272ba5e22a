//! Accesses, sub-slices and guards. What a kernel reads goes into its hash, `h`.

use super::{Generator, ROWS};

// Besides the marks of an expression's template, `@` is a slice and `#` the index that is guarded.
#[rustfmt::skip]
const READS: &[&str] = &[
    "@[$]", "@[$]", "@[$]", "@[$]", "@[$]", "m[[$, $]]", "m.row($)[$]", "@.get($).map_or(7, |&it| it)",
];
/// A loop gets a version without checks only for indices as plain as these.
#[rustfmt::skip]
const AFFINE_READS: &[&str] = &[
    "@[$]", "@[$ + $]", "@[$ * U + $]", "@[$ * C + $ - 1]", "@[x + U * C - $]", "@[($ + $) / C]",
    "@[($ as u32 * w + $ as u32) as usize]", "@[($ as i32 + s) as usize]", "m[[$, $]]",
];
#[rustfmt::skip]
const SLICES: &[&str] = &[
    "&@[$..]", "&@[$..]", "&@[$..][..U + $]", "&@[..$ + U * C]", "&@[$..=$ + U * C]", "@.split_at($).1", "m.row($)",
];
/// Guards that keep the index `#` from being too large, or from wrapping below zero, or nearly do.
#[rustfmt::skip]
const GUARDS: &[&str] = &[
    "# < U", "# < L", "# <= U", "# + C < U", "# >= C", "# > 0", "# >= U", "# > 0 && # < U - 1", "?", "?",
];

impl Generator {
    /// Statements whose variables go out of scope after them. The last one accesses memory.
    pub(super) fn statements(&mut self, count: u8, depth: u8) -> String {
        let outer = (self.indices.len(), self.slices.len());
        let mut text: String = (0..count).map(|_| self.statement(depth)).collect();
        text += &self.access();
        self.indices.truncate(outer.0);
        self.slices.truncate(outer.1);
        text
    }

    fn statement(&mut self, depth: u8) -> String {
        match self.dice.rng.u8(..if depth == 0 { 7 } else { 17 }) {
            0 | 1 => {
                let (name, value) = (self.dice.name("i"), self.index(2));
                self.indices.push(name.clone());
                format!("let {name} = {value};\n")
            }
            2 => {
                let (name, template) = (self.dice.name("t"), self.dice.pick(SLICES));
                let value = self.with_slice(template, 1);
                self.slices.extend([name.clone(), name.clone()]);
                format!("let {name} = {value};\n")
            }
            // The whole of an index must be right, even where no access depends on its top.
            3 => format!(
                "let value = {};\nh = h * 31 ^ (value ^ value >> 32) as u32;\n",
                self.index(2)
            ),
            4 => self.exit(),
            5 | 6 => self.access(),
            7 | 8 => {
                let (binding, guard) = self.guard();
                let count = self.dice.rng.u8(..2);
                let mut text =
                    format!("{binding}if {guard} {{\n{}}}", self.statements(count, depth - 1));
                if self.dice.one_in(4) {
                    text += &format!(" else {{\n{}}}", self.access());
                }
                text + "\n"
            }
            _ => self.counted_loop(depth),
        }
    }

    /// A new variable, and a condition on it.
    fn guard(&mut self) -> (String, String) {
        let (name, value, template) = (self.dice.name("i"), self.index(1), self.dice.pick(GUARDS));
        let guard = self.fill(template, 1).replace('#', &name);
        self.indices.push(name.clone());
        (format!("let {name} = {value};\n"), guard)
    }

    fn exit(&mut self) -> String {
        let (binding, guard) = self.guard();
        let exit = match self.dice.rng.u8(..6) {
            0 => format!("panic!(\"stopped at {{}}\", {})", self.index(0)),
            1..5 if self.in_loop => self.dice.pick(&["break", "continue"]).to_owned(),
            _ => "if let [first, ..] = out { *first ^= !h; } return".to_owned(),
        };
        format!("{binding}if !({guard}) {{ {exit}; }}\n")
    }

    fn access(&mut self) -> String {
        if self.dice.one_in(3) {
            return self.several_accesses();
        }
        if self.layout == ROWS && self.dice.one_in(3) {
            let template = self.dice.pick(&["$", "$ % out.len()", "$.min(out.len() - 1)"]);
            return format!("out[{}] += h;\n", self.fill(template, 0));
        }
        if self.in_loop && self.dice.rng.bool() {
            let template = self.dice.pick(AFFINE_READS);
            return format!("h = h * 31 ^ {} as u32;\n", self.with_slice(template, 0));
        }
        let (template, depth) = (self.dice.pick(READS), self.dice.rng.u8(1..=2));
        let depth = if template.starts_with('m') { 1 } else { depth };
        format!("h = h * 31 ^ {} as u32;\n", self.with_slice(template, depth))
    }

    pub(super) fn with_slice(&mut self, template: &str, depth: u8) -> String {
        let slice = self.dice.pick(&self.slices);
        self.fill(template, depth).replace('@', &slice)
    }
}
