//! Counted loops. Each trip calls `trip`, by which the native side drops launches that run too long.

use super::Generator;

// In these templates `#` is the counter, `<<<` its first value, and `>>>` its bound. The counter of a
// `while` loop moves before the body, so that `continue` cannot skip that.
#[rustfmt::skip]
const HEADS: &[&str] = &[
    "for # in <<<..>>> {", "for # in <<<..>>> {", "for # in <<<..>>> {", "for # in <<<..=>>> {",
    "for # in (<<<..>>>).rev() {", "for # in (<<<..=>>>).rev() {", "for # in (<<<..>>>).step_by(C) {",
    "for # in (<<<..>>>).step_by(k) {", "for # in (<<<..>>>).rev().step_by(C) {",
    "for # in <<< as u32..>>> as u32 {", "for # in <<< as i32..>>> as i32 {", "for # in <<< as u8..=>>> as u8 {",
    "for # in -s..=s { let # = x as i32 + # + C as i32;", "for # in s..>>> as i32 {",
    "for # in block::stride(>>>) {", "for # in grid::stride(>>>) {",
    "let mut #_next = <<<; while #_next < >>> { let # = #_next; #_next += C;",
    "let mut #_next = <<<; while #_next < >>> { let # = #_next; #_next += U;",
    "let mut #_next = <<<; while #_next <= >>> { let # = #_next; #_next += 1;",
    "let mut #_next = <<<; while #_next != >>> { let # = #_next; #_next += 1;",
    "let mut #_next = <<<; while #_next != >>> * 2 { let # = #_next; #_next += 2;",
    "let mut #_next = <<< as u32; while #_next < >>> as u32 { let # = #_next; #_next += w;",
    "let mut #_next = 1_usize; while #_next < >>> { let # = #_next; #_next *= 2;",
    "let mut # = >>>; while # > <<< { # -= 1;", "let mut # = >>>; while # != <<< { # -= 1;",
    "let mut # = >>>; while # >= k { # -= k;",
    "let mut #_next = >>> as i32; while #_next >= s { let # = #_next; #_next -= C as i32;",
    "for (#, &item) in @[<<<..>>>].iter().enumerate() { h ^= item as u32;",
    "for (#, items) in @[..>>>].chunks(k).enumerate() { h ^= items[0] as u32;",
    "for (#, items) in @[..>>>].windows(2).enumerate() { h ^= items[1] as u32;",
    "for (#, &item) in @[<<<..>>>].iter().enumerate().rev() { h = h * 31 ^ item as u32;",
    "for &# in b[<<<..>>>].iter() {", "for &# in b[<<<..>>>].iter().rev() {", "for &# in &p[<<<..>>>] {",
    "for &# in p[<<<..>>>].iter().rev().step_by(C) {", "for (&#, &item) in p[<<<..].iter().zip(&@[..>>>]) { h ^= item as u32;",
    "for (#, items) in @[<<<..>>>].chunks_exact(4).enumerate() { h ^= (items[0] ^ items[1] ^ items[2] ^ items[3]) as u32;",
    "for # in !(>>> as u8)..=!(s as u8) {", "for # in !(>>> as u32)..=!(s as u32) { let # = !#;", "for # in !>>>..=!<<< { let # = !#;",
    "for # in 0x7fff_ffff_i32 - >>> as i32..=0x7fff_ffff_i32 - s { let # = 0x7fff_ffff_i32 - #;", "for # in w - C as u32..=w { let # = # % 64;",
    "for # in (!0x7fff_ffff_i32 + s..=!0x7fff_ffff_i32 + >>> as i32).rev() { let # = # - !0x7fff_ffff_i32;",
];

/// The first value and the bound of a loop, where `^` stands for the first value.
#[rustfmt::skip]
const RANGES: &[[&str; 2]] = &[
    ["0_usize", "U"], ["0_usize", "U"], ["0_usize", "n"], ["0_usize", "C"], ["0_usize", "$"], ["C", "U"],
    ["$", "U"], ["$", "(^ + C)"], ["$", "(^ + U)"], ["U", "(^ + C)"], ["$", "$"], ["0_usize", "U.min(L)"],
];

impl Generator {
    pub(super) fn counted_loop(&mut self, depth: u8) -> String {
        let (counter, [first, bound]) = (self.dice.name("j"), self.dice.pick(RANGES));
        let (first, bound) = (self.fill(first, 1), self.fill(&bound.replace('^', "#_first"), 1));
        let mut setup = format!("let #_first = {first};\nlet #_bound = {bound};\n");
        let head = self.dice.pick(HEADS).replace("<<<", "#_first").replace(">>>", "#_bound");
        let head = self.with_slice(&head, 0);

        let outer = (self.indices.len(), self.in_loop);
        self.indices.push(format!("({counter} as usize)"));
        let mut steps = String::new();
        for _ in 0..self.dice.pick(&[0, 0, 0, 1, 1, 2]) {
            let ty = self.dice.pick(&["usize", "usize", "usize", "u32", "i32", "u8"]);
            let (name, step) =
                (self.dice.name("c"), self.dice.pick(&["+= C", "+= U", "+= U", "-= 1"]));
            let start = self.dice.pick(&["x", "x", "0", "U", "(x + U * C)"]);
            setup += &format!("let mut {name} = {} as {ty};\n", self.fill(start, 0));
            steps += &format!("{name} {} as {ty};\n", self.fill(step, 0));
            self.indices.push(format!("({name} as usize)"));
        }
        self.in_loop = true;
        let count = self.dice.rng.u8(..2);
        let body = self.statements(count, depth - 1);
        self.indices.truncate(outer.0);
        self.in_loop = outer.1;
        format!("{setup}{head}\ntrip();\n{body}{steps}}}\n").replace('#', &counter)
    }
}
