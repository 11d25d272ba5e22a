//! Reads `table.txt`, whose opening lines explain its notation, and finds the rows that apply.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::scan::Operands;
use super::{Target, Version};

/// One row of the table.
#[derive(Clone)]
pub(super) struct Rule {
    pub(super) version: Version,
    /// Whether `ptxas` refuses the feature in an earlier version.
    pub(super) is_enforced: bool,
    pub(super) target: Target,
    /// Each holds if any of its alternatives does.
    conditions: Vec<Vec<&'static str>>,
}

/// The rows, by opcode.
static RULES: LazyLock<HashMap<&str, Vec<Rule>>> = LazyLock::new(|| {
    let mut rules = HashMap::<_, Vec<_>>::new();
    let lines = include_str!("table.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (opcodes, rule) = Rule::parse(line).expect("the table's rows are well formed");
        for opcode in opcodes.split('|') {
            rules.entry(opcode.trim_matches('"')).or_default().push(rule.clone());
        }
    }
    rules
});

/// The rows that apply to an instruction with this name if its operands suit them.
pub(super) fn candidates(opcode: &str, modifiers: &[&str], target: Target) -> Vec<&'static Rule> {
    let may_hold = |word: &&str| word.starts_with('#') || holds(word, modifiers, target);
    let rules = [opcode, "*"].into_iter().filter_map(|key| RULES.get(key)).flatten();
    rules.filter(|rule| rule.conditions.iter().all(|any| any.iter().any(may_hold))).collect()
}

impl Rule {
    fn parse(line: &'static str) -> Option<(&'static str, Self)> {
        let mut words = line.split_whitespace();
        let (version, target, opcodes) = (words.next()?, words.next()?, words.next()?);
        let rule = Self {
            version: Version::from_name(version.trim_start_matches('~'))?,
            is_enforced: !version.starts_with('~'),
            target: Target::from_name(target)?,
            conditions: words.map(|word| word.split('|').collect()).collect(),
        };
        Some((opcodes, rule))
    }

    /// Whether one of the [`candidates`] applies. Few rules need to ask for the `operands`.
    pub(super) fn suits<'a>(&self, operands: impl Fn() -> Operands<'a>) -> bool {
        let mut wanted = self.conditions.iter().filter(|any| any[0].starts_with('#'));
        wanted.all(|any| {
            let operands = operands();
            any.iter().map(|word| &word[1..]).any(|word| match word.parse::<usize>() {
                Ok(least) => operands.count >= least,
                Err(_) => operands.kinds.contains(&word),
            })
        })
    }
}

/// Whether a condition that is not about operands holds.
fn holds(word: &str, modifiers: &[&str], target: Target) -> bool {
    if let Some(opposite) = word.strip_prefix('!') {
        !holds(opposite, modifiers, target)
    } else if let Some(last) = word.strip_prefix('@') {
        last.parse().is_ok_and(|last: u32| target.sm <= last)
    } else {
        let mut rest = modifiers.iter();
        word.split('>').all(|wanted| rest.any(|&found| found == wanted))
    }
}
