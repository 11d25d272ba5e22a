//! Finds the instructions, directives, special registers and pragmas in a text.
//!
//! This reads tokens and not the syntax tree, because inline assembly may be a fragment, hold the
//! compiler's placeholders, or use grammar that the parser lacks, such as constant expressions.

use std::collections::HashMap;

use crate::cursor::Cursor;
use crate::lexer::Token;

/// No instruction has more tokens, except `wgmma`, whose operands do not matter here. The limit
/// keeps the scan linear in a text without semicolons.
const MAX_OPERAND_TOKENS: usize = 256;

/// Something that may have rows in the table.
pub(super) struct Feature<'a> {
    pub(super) line: u32,
    /// The opcode, which is empty for a directive, and then the modifiers.
    pub(super) words: Vec<&'a str>,
}

/// What the table can ask about an instruction's operands.
pub(super) struct Operands<'a> {
    pub(super) count: usize,
    /// `pair`, `sink`, and the type of each register that is an operand by itself.
    pub(super) kinds: Vec<&'a str>,
}

pub(super) struct Scanner<'a> {
    cursor: Cursor<'a>,
    /// The type of each register, or range of registers, as last declared.
    registers: HashMap<&'a str, &'a str>,
    in_pragma: bool,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { cursor: Cursor::new(text), registers: HashMap::new(), in_pragma: false }
    }

    /// Moves to more text, in which the registers that were declared so far are still known.
    pub(super) fn go_on_with(&mut self, text: &'a str) {
        self.cursor = Cursor::new(text);
    }

    /// The operands of the instruction that [`Self::next`] last gave.
    pub(super) fn operands(&self) -> Operands<'a> {
        let (mut operands, mut depth) = (Operands { count: 1, kinds: Vec::new() }, 0);
        for token in self.rest_of_statement() {
            match token {
                Token::Punct('{' | '[' | '(') => depth += 1,
                Token::Punct('}' | ']' | ')') => depth -= 1,
                _ if depth != 0 => {}
                Token::Punct(',') => operands.count += 1,
                Token::Punct('|') => operands.kinds.push("pair"),
                Token::Name("_") => operands.kinds.push("sink"),
                Token::Name(name) => {
                    let range = name.trim_end_matches(|c: char| c.is_ascii_digit());
                    operands.kinds.extend(self.registers.get(name).or(self.registers.get(range)));
                }
                _ => {}
            }
        }
        operands
    }

    fn rest_of_statement(&self) -> impl Iterator<Item = Token<'a>> + use<'a> {
        let mut ahead = self.cursor.clone();
        std::iter::from_fn(move || ahead.take(Some))
            .take_while(|token| !matches!(token, Token::Punct(';') | Token::End))
            .take(MAX_OPERAND_TOKENS)
    }

    /// `first`, and the dotted words that follow it.
    fn words(&mut self, first: &[&'a str]) -> Vec<&'a str> {
        let mut words = first.to_vec();
        words.extend(std::iter::from_fn(|| self.cursor.dotted(Some)));
        self.in_pragma = words.last() == Some(&"pragma");
        if let [.., "reg", ty] = words[..] {
            for token in self.rest_of_statement() {
                if let Token::Name(name) = token {
                    self.registers.insert(name, ty);
                }
            }
        }
        words
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Feature<'a>;

    fn next(&mut self) -> Option<Feature<'a>> {
        loop {
            let line = self.cursor.line;
            let words = match (self.cursor.take(Some)?, self.cursor.token) {
                (Token::End, _) => return None,
                (Token::Name(opcode), Token::Dotted(_)) => self.words(&[opcode]),
                (Token::Dotted(directive), _) => self.words(&["", directive]),
                (Token::Name("generic"), Token::Punct('(')) => vec!["generic()"],
                (Token::Name(name @ "inlined_at"), Token::Number(_)) => vec![name],
                // This is a special register, unless the text has declared it.
                (Token::Name(name), _) if name.starts_with('%') => {
                    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
                    if self.registers.contains_key(stem) {
                        continue;
                    }
                    vec![name]
                }
                (Token::Number(mask), Token::Punct('(')) if mask.starts_with("0x") => {
                    self.cursor.advance();
                    let of_number = matches!(self.cursor.token, Token::Number(_));
                    vec![if of_number { "mask(number)" } else { "mask()" }]
                }
                (Token::String(text), _) if self.in_pragma => {
                    text.trim_matches('"').split_whitespace().take(1).collect()
                }
                // Any other lone name is a label, a register or an opcode that every version has.
                _ => continue,
            };
            if !words.is_empty() {
                return Some(Feature { line, words });
            }
        }
    }
}
