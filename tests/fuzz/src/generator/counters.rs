//! Loops with several narrow counters, which wrap, step differently, and index tables.

use super::Generator;
use super::narrow::Narrow;
use super::places::Variable;
use super::types::Type;

impl Generator {
    pub(crate) fn counter_loop(&mut self, depth: u8) -> String {
        let (label, total, outer) = (self.name("'l"), self.name("v"), self.scope.len());
        let trips = match self.one_in(4) {
            true => format!("{}_u32", self.rng.u8(2..=5)),
            false => format!("({} % {})", self.expression(&Type::U32, 0), self.rng.u8(3..=12)),
        };
        let mut setup = format!("let mut {total} = 0_u64;\n");
        let (mut counters, mut steps) = (Vec::new(), Vec::new());
        for _ in 0..self.pick(&[2, 2, 3]) {
            let (name, start) = (self.name("c"), self.narrow_value());
            let (constant, any) =
                (self.narrow_constant(start.bits), self.expression(&start.ty(), 0));
            let first = if self.one_in(3) { &start.literal(constant) } else { &start.text };
            let constant = self.narrow_constant(start.bits);
            let sizes = [start.literal(1), start.literal(-1), start.literal(constant), any];
            let step = self.name("d");
            setup += &format!("let (mut {name}, {step}) = ({first}, {});\n", self.pick(&sizes));
            counters.push(Narrow::new(name, start.signed, start.bits));
            steps.push(step);
        }
        let advance = |(Narrow { text, .. }, step): (&Narrow, &String)| {
            format!("{text} = {text}.wrapping_add({step});\n")
        };
        let advance: String = counters.iter().zip(&steps).map(advance).collect();

        // The body sees only `total` as mutable, so that no access goes unobserved.
        let scope = self.scope.clone();
        self.scope.iter_mut().for_each(|variable| variable.mutable = false);
        self.scope.push(Variable { path: total.clone(), ty: Type::U64, mutable: true });
        let mut body = format!("{total} = {total}.rotate_left(5);\n");
        body += &self.table_accesses(0, &counters[..2]);
        self.scope = scope;
        for counter in &counters {
            self.scope.push(Variable {
                path: counter.text.clone(),
                ty: counter.ty(),
                mutable: false,
            });
        }
        if self.one_in(3) {
            self.loops.push(label.clone());
            body += &self.block(depth.min(1));
            self.loops.pop();
        }
        self.scope.truncate(outer);

        let (first, ty, second) = (&counters[0].text, counters[0].ty(), &counters[1].text);
        let last = &counters[counters.len() - 1].text;
        let whole = match self.rng.u8(..4) {
            // The counter reaches its end after `trips` steps, or sooner if it wraps.
            0 => format!(
                "let {first}_end = {first}.wrapping_add({}.wrapping_mul({trips} as {ty}));
{label}: while {first} != {first}_end {{\n{advance}{body}}}\n",
                steps[0]
            ),
            1 => format!(
                "{label}: for _ in 0..{trips} {{
if ({first} as i64) {} {second} as i64 {{ break; }}\n{body}{advance}}}\n",
                self.pick(&["<", ">", "=="])
            ),
            _ => format!("{label}: for _ in 0..{trips} {{\n{body}{advance}}}\n"),
        };
        setup + &whole + &self.keep(&format!("({total} ^ {last} as u64)"), &Type::U64, depth)
    }
}
