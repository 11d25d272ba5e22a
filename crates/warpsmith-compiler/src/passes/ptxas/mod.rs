//! Without this, `ptxas` 13.0, and the driver's copy of it, would give wrong machine code for some
//! correct PTX. Each workaround here rewrites one such form into an equal one that it gets right.

mod booleans;
mod extremes;
mod flow;
mod negation;
mod parameters;
mod stores;

use crate::Workaround;

pub(crate) fn run(ptx: &str, disabled: &[String]) -> String {
    let mut fixed = String::with_capacity(ptx.len());
    // Each function numbers its registers anew.
    for function in ptx.split_inclusive("\n}\n") {
        let is_entry = function.contains(".entry ");
        let lines: Vec<_> = (function.split_inclusive('\n'))
            .map(|line| (line, Instruction::parse_all(line, is_entry)))
            .collect();
        let code: Vec<_> = lines.iter().flat_map(|(_, instructions)| instructions).collect();
        let (read_as_bits, at_risk) = (booleans::read_as_bits(&code), extremes::at_risk(&code));
        let rewrite = |instruction, workaround| match workaround {
            _ if Workaround::is_in(workaround, disabled) => None,
            Workaround::NarrowIndices => None,
            Workaround::ShortNegation => negation::rewrite(instruction),
            Workaround::ByteParameters => parameters::rewrite(instruction),
            Workaround::NarrowStores => stores::rewrite(instruction),
            Workaround::FlagConversions => booleans::rewrite(instruction, &read_as_bits),
            Workaround::NegatedExtremes => extremes::rewrite(instruction, &at_risk),
        };
        for (line, instructions) in &lines {
            // LLVM writes one instruction to a line. Any other line is the user's own assembly.
            let alone = instructions.first().filter(|only| only.text == line.trim());
            let rewritten =
                alone.and_then(|it| Workaround::ALL.into_iter().find_map(|each| rewrite(it, each)));
            match rewritten {
                Some(text) => fixed.extend(["\t", &text, "\n"]),
                None => fixed.push_str(line),
            }
        }
    }
    fixed
}

struct Instruction<'a> {
    /// With its semicolon, and without its guard.
    text: &'a str,
    name: &'a str,
    operands: Vec<&'a str>,
    /// It is in a kernel's own body, and not in a function that a kernel calls.
    is_in_entry: bool,
}

impl<'a> Instruction<'a> {
    fn parse_all(line: &'a str, is_in_entry: bool) -> Vec<Self> {
        let parse = |statement: &'a str| {
            let mut text = statement.trim_start_matches(['{', '}', ' ', '\t']);
            if text.starts_with('@') {
                text = text.split_once(char::is_whitespace)?.1.trim_start();
            }
            let (name, operands) = text.strip_suffix(';')?.split_once(char::is_whitespace)?;
            let is_instruction = name.starts_with(|c: char| c.is_ascii_alphabetic());
            is_instruction.then(|| Self { text, name, operands: split(operands), is_in_entry })
        };
        line.split_inclusive(';').filter_map(parse).collect()
    }

    /// The name without its modifiers, such as `ld`.
    fn family(&self) -> &'a str {
        self.name.split('.').next().unwrap_or_default()
    }
}

/// Splits at the commas that are not inside a vector or an address.
fn split(operands: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(matches!(c, '{' | '[')) - i32::from(matches!(c, '}' | ']'));
        c == ',' && depth == 0
    };
    operands.split(is_separator).map(str::trim).collect()
}

/// The width of one of LLVM's registers.
fn register_bits(operand: &str) -> Option<u32> {
    match operand.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "%rs" => Some(16),
        "%r" => Some(32),
        "%rd" => Some(64),
        _ => None,
    }
}
