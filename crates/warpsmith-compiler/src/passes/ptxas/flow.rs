//! How values move between the registers of one function.

use std::collections::{HashMap, HashSet};

use super::Instruction;

/// Stands for all writable memory as one register, since `ptxas` can forward a store to a load.
const MEMORY: &str = "memory";

impl<'a> Instruction<'a> {
    /// The registers that it writes.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &'a str> {
        let first = self.operands.first().copied().unwrap_or_default();
        let stores = self.family() == "st" && !self.name.starts_with("st.param");
        registers(first).chain(stores.then_some(MEMORY))
    }

    /// The registers whose values it takes. Those in an address do not count.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &'a str> {
        let is_constant = |part| matches!(part, "nc" | "const" | "param");
        let loads = self.family() == "ld" && !self.name.split('.').any(is_constant);
        let operands = self.operands.iter().skip(1).flat_map(|operand| registers(operand));
        operands.chain(loads.then_some(MEMORY))
    }

    /// Each input, with each output.
    pub(super) fn flows(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.inputs().flat_map(|from| self.outputs().map(move |to| (from, to)))
    }
}

/// The names in an operand that is no address.
fn registers(operand: &str) -> impl Iterator<Item = &str> {
    let words = operand.split(['{', '}', ',', '|', ' ']).filter(|_| !operand.starts_with('['));
    words.filter(|word| word.starts_with(|c: char| c == '%' || c.is_ascii_alphabetic()))
}

/// The `starts`, and every register to which a chain of `steps` leads from one of them.
pub(super) fn follow<'a>(
    starts: impl Iterator<Item = &'a str>,
    steps: impl Iterator<Item = (&'a str, &'a str)>,
) -> HashSet<&'a str> {
    let mut next = HashMap::<_, Vec<_>>::new();
    steps.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let (mut found, mut stack): (HashSet<_>, Vec<_>) = (HashSet::new(), starts.collect());
    while let Some(register) = stack.pop() {
        if found.insert(register) {
            stack.extend(next.get(register).into_iter().flatten());
        }
    }
    found
}
