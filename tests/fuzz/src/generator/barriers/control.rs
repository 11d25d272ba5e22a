//! Statements: barriers, and the branches, loops, jumps and calls around them.

use super::{Generator, Level};

// In these templates `N` is a count, `#` the counter, and `B` the body.
const LOOPS: &[&str] = &[
    "for # in 0..N % 4 {\nB}\n",
    "for # in (0..=N % 3).rev() {\nB}\n",
    "let mut # = N % 3;\nloop {\n# += 1;\nif # > 3 { break; }\nB}\n",
];
// In these, `N` is a number and `B` the body of a closure.
const CLOSURES: &[&str] = &[
    "(0..N % 3).for_each(|_| {\nB});\n",
    "(N & 1 == 0).then(|| {\nB});\n",
    "let count = N % 3;\nlet mut again = || {\nB};\nagain();\nif count == 1 { again(); }\n",
];

impl Generator {
    /// Statements whose variables go out of scope after them.
    pub(super) fn statements(&mut self, count: u8, depth: u8) -> String {
        let outer = self.variables.len();
        let text = (0..count).map(|_| self.statement(depth)).collect();
        self.variables.truncate(outer);
        text
    }

    fn statement(&mut self, depth: u8) -> String {
        let (by_block, level) = (self.control <= Level::Block, self.level());
        let has_both = by_block && self.free.len() == 2;
        match self.dice.rng.u8(..if depth == 0 { 13 } else { 22 }) {
            0..5 if by_block && !self.free.is_empty() => self.phase(depth),
            5 | 6 => self.barrier(),
            7 if by_block => format!(
                "let value = {};\nc.u = c.u.rotate_left(3) ^ value;\n",
                self.claimed(Level::Block)
            ),
            8 if has_both && !self.helpers.is_empty() => {
                let arrays = self.dice.pick(&["s, t", "t, s"]);
                format!("{}(c, {arrays});\n", self.dice.pick(&self.helpers))
            }
            9 if has_both => {
                format!("if {} {{ core::mem::swap(s, t); }}\n", self.condition(Level::Block))
            }
            10 if self.control <= self.jumps => {
                let jumps: &[_] =
                    if self.in_loop { &["break", "continue", "return"] } else { &["return"] };
                format!(
                    "if {} && c.q & 1 == 1 {{ {}; }}\n",
                    self.condition(self.jumps),
                    self.dice.pick(jumps)
                )
            }
            11 => self.between_branches(level),
            13..17 => self.branch(level, depth),
            17..20 => self.repeat(LOOPS, level, depth),
            20 => self.repeat(CLOSURES, level, depth),
            21 => {
                let value = self.claimed(level);
                let [a, b, c] = [(); 3].map(|()| self.body(level, depth));
                format!(
                    "match {value} % 4 {{\n0 => {{\n{a}}}\n1 | 2 => {{\n{b}}}\n_ => {{\n{c}}}\n}}\n"
                )
            }
            _ => format!("let value = {};\nc.mix(value);\n", self.value(level, 2)),
        }
    }

    fn level(&mut self) -> Level {
        use Level::{Block, Grid, Thread, Warp};
        let last = if self.wide_barrier.is_some() { Grid } else { Block };
        self.dice.pick(&[Grid, Block, Block, Warp, Warp, Thread, last, last])
    }

    /// The widest barrier that the conditions allow, or sometimes a narrower one.
    fn barrier(&mut self) -> String {
        match (self.control, self.wide_barrier) {
            (Level::Grid, Some(barrier)) => format!("{barrier};\n"),
            (Level::Grid | Level::Block, _) if !self.dice.one_in(4) => {
                "block::sync();\n".to_owned()
            }
            (Level::Thread, _) => {
                let lanes = if self.is_careful { "" } else { "if warp::lane() != 3 " };
                format!(
                    "let group = warp::active();\n{lanes}{{ group.sync(); c.mix(group.broadcast(c.p)); }}\n"
                )
            }
            _ => "warp::sync();\n".to_owned(),
        }
    }

    /// The statements under a condition of this level. A barrier often leads, to put it to the test.
    fn body(&mut self, level: Level, depth: u8) -> String {
        let outer = self.control;
        self.control = outer.max(level);
        let barrier = if self.dice.one_in(3) { self.barrier() } else { String::new() };
        let count = self.dice.rng.u8(1..=2);
        let text = barrier + &self.statements(count, depth.saturating_sub(1));
        self.control = outer;
        text
    }

    fn branch(&mut self, level: Level, depth: u8) -> String {
        let text = format!("if {} {{\n{}}}", self.condition(level), self.body(level, depth));
        if self.dice.rng.bool() {
            text + "\n"
        } else {
            format!("{text} else {{\n{}}}\n", self.body(level, depth))
        }
    }

    fn repeat(&mut self, templates: &[&str], level: Level, depth: u8) -> String {
        let (template, counter, count) =
            (self.dice.pick(templates), self.dice.name("j"), self.claimed(level));
        let (outer, is_loop) = ((self.in_loop, self.variables.len()), template.contains('#'));
        self.in_loop = is_loop;
        // A jump makes the rest of the loop, and its later trips, depend on the jump's condition.
        self.variables
            .extend(is_loop.then(|| (counter.clone(), level.max(self.control).max(self.jumps))));
        let body = self.body(level, depth);
        self.in_loop = outer.0;
        self.variables.truncate(outer.1);
        let piece = |mark| match mark {
            'N' => count.clone(),
            '#' => counter.clone(),
            'B' => body.clone(),
            _ => mark.to_string(),
        };
        template.chars().map(piece).collect()
    }

    /// A value between two branches on one condition, and then a branch on the value.
    ///
    /// The optimiser copies what lies between, and may simplify the copy in which it knows `c.p`.
    fn between_branches(&mut self, level: Level) -> String {
        let (flag, name) = (self.dice.name("b"), self.dice.name("v"));
        let some = self.dice.pick(&["thread::rank() < 32", "warp::lane() < 8", "c.h & 1 == 0"]);
        let value = match self.program.is_portable {
            true => self.claimed(level),
            false => self.float_bits(level),
        };
        let (known, body) = (self.dice.pick(&[0, 0, 0, 1]), self.body(level, 0));
        self.variables.push((name.clone(), level.max(self.control)));
        format!(
            "let {flag} = ({some}) & (c.p == {known});\nif {flag} {{ c.out[2] = 1; }}
let {name} = {value};\nif {flag} {{ c.out[3] = {name}; }}\nif {name} & 1 == 0 {{\n{body}}}\n"
        )
    }
}
