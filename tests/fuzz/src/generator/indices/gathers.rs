//! Accesses that depend on each other. The compiler starts such loads before the branches that lead to them.

use super::Generator;

// In these templates `#` is a new variable.
/// Indices that are loaded. Those of `p` are mostly small, and those of `a` mostly huge.
#[rustfmt::skip]
const LOADED: &[&str] = &[
    "p[$]", "p[$]", "p[$] as u32 as usize", "p[$] as u32 as usize", "b[$] as usize", "p[$] as i32 as usize",
    "(a[$] >> 24) as usize", "p[p[$]]", "a[$] as usize",
];
/// What is read with the loaded index `#`.
#[rustfmt::skip]
const GATHERS: &[&str] = &[
    "@[#]", "@[#]", "@[#] as u32 ^ @[# + 1] as u32", "b[#] as u32 + a[# % a.len()]", "b[#] as u32 + a[(# as u32 % w) as usize]",
    "b[#] as u32 + a[# / U]", "m[[#, $]]", "a[(# as u32 + C as u32) as usize]", "a[b[#] as usize]", "a[#.min(a.len() - 1)]",
    "if # < U { a[#] } else { 3 }", "if b[$] > 100 { a[#] ^ a[# % a.len()] } else { 3 }", "a.get(#).map_or(7, |&it| it)",
    "b[#] as u32 ^ b[a[$] as usize] as u32 ^ a[(# as u32 % w) as usize]",
    "if b[$] > 100 { b[#] as u32 ^ b[b[$] as usize] as u32 ^ a[x % (a.len() / k)] } else { 3 }",
];
/// Chains of neighbours of the index `#`, and small local arrays.
#[rustfmt::skip]
const OTHERS: &[&str] = &[
    "@[#] > 60 && @[# + 1] > @[#] && @[# + 2] > 90", "# > 0 && @[#] > @[# - 1] && @[#] >= @[# + 1]",
    "a[#] & 1 == 0 || a[# + C] & 1 == 0 || a[# - 1] & 1 == 0", "# + 1 < a.len() && a[#] & 1 == 0 && a[# + 1] & 2 == 0",
    "m[[#, x]] & 1 == 0 && m[[#, x + 1]] & 1 == 0 && m[[#, x - 1]] & 1 == 0",
    "a[4 * #] ^ a[4 * # + 1] ^ a[4 * # + 2] ^ a[4 * # + 3]", "a[# * U] + a[# * k + 1] + a[# * k]",
    "[h, w, x as u32][# % 3]", "[h, w, s as u32, 5][# / C]", "[[h as u8, 1], [w as u8, 2], [3, x as u8]][# % 3][$ & 1]",
    "{ let mut all = [h, w, 3, 4, 5]; all[# % 5] += x as u32; all[$ & 3] ^= 9; all[$ % 5] + all[1] }",
    "{ let mut all = [(1_u8, h); 4]; all[# & 3].0 = w as u8; all[$ & 3].1 += 1; all[$ & 3].0 as u32 + all[2].1 }",
    "{ let mut all = [w as u16; 70]; all[# % 70] = h as u16; all[$ % 70] }",
];

impl Generator {
    pub(super) fn several_accesses(&mut self) -> String {
        let (index, read) = match self.dice.rng.bool() {
            true => (self.dice.pick(LOADED), self.dice.pick(GATHERS)),
            false => ("$", self.dice.pick(OTHERS)),
        };
        let (name, index, read) =
            (self.dice.name("g"), self.fill(index, 1), self.with_slice(read, 0));
        format!("let {name} = {index};\nh = h * 31 ^ ({}) as u32;\n", read.replace('#', &name))
    }
}
