//! Phases of the shared arrays, and the paths out of them that never return.

use super::{Generator, Level};

/// Indices into a shared array. Most name an element that a thread of another warp owns.
#[rustfmt::skip]
const INDICES: &[&str] = &["0", "#", "95", "(63 ^ thread::rank() as usize) % 96", "V as usize % 96", "(V as usize + 32) % 96"];
/// The threads that leave are those in which one of these equals the argument `exit`.
#[rustfmt::skip]
const LEAVERS: &[&str] = &["thread::rank()", "thread::rank()", "(thread::rank() | 31)", "warp::lane()", "block::index().x"];

impl Generator {
    /// Takes one of the free arrays, until the caller restores the list.
    pub(super) fn borrow_array(&mut self) -> &'static str {
        // Mostly the same one, so that its phases follow each other.
        let last = if self.dice.one_in(4) { self.free.len() - 1 } else { 0 };
        self.free.remove(last)
    }

    pub(super) fn phase(&mut self, depth: u8) -> String {
        let outer = self.free.clone();
        let array = self.borrow_array();
        let (value, index) = (self.value(Level::Thread, 0), self.shared_index());
        let element = format!("{array}.phase << 24 | ({value} ^ i as u32) & 0xff_ffff");
        let start = format!("{array}.phase = c.next_phase();\n");
        let write = format!("{start}for (i, x) in {array}.shared.write() {{ *x = {element}; }}\n");
        let text = match self.dice.rng.u8(..10) {
            0 | 1 => write,
            2..4 => self.read_phase(array, depth),
            4 | 5 => write + &self.read_phase(array, depth),
            6 | 7 => self.read_phase(array, depth) + &write,
            8 => format!(
                "{start}let cells = {array}.shared.cells();
for i in block::stride(96) {{ cells[i].set({element}); }}
block::sync();\nc.see(cells[{index}].get(), {array}.phase);\n"
            ),
            _ => {
                format!("{array}.shared.atomics()[{index}].fetch_xor({value} & 0xffff, Relaxed);\n")
            }
        };
        self.free = outer;
        text
    }

    fn shared_index(&mut self) -> String {
        let template = self.dice.pick(INDICES);
        self.fill(template, Level::Thread, 0)
    }

    fn read_phase(&mut self, array: &str, depth: u8) -> String {
        let name = self.dice.name("r");
        let mut text = format!("let {name} = {array}.shared.read();\n");
        if self.dice.one_in(4) {
            text += &self.statements(1, depth.saturating_sub(1));
        }
        let element = format!("{name}[{}]", self.shared_index());
        let (see, leaver) = (format!("c.see({element}, {array}.phase);"), self.dice.pick(LEAVERS));
        let message = format!("\"saw phase {{}} in phase {{}}\", {element} >> 24, {array}.phase");
        text + &match self.dice.rng.u8(..8) {
            0..4 if self.program.has_exits => format!("assert!({leaver} != c.exit, {message});\n"),
            4 if self.program.has_exits => {
                self.program.may_hang = true;
                // Without `black_box`, the optimiser would drop the read.
                let read = format!("core::hint::black_box({element});");
                format!("if {leaver} == c.exit {{ loop {{ {read} }} }}\n")
            }
            5 => format!("if {} {{ {see} }}\n", self.fill("?", Level::Thread, 0)),
            _ => see + "\n",
        }
    }
}
