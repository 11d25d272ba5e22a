//! A cursor over the tokens of a text.

use std::ops::Range;

use crate::lexer::{self, Token};
use crate::{Error, Literal, MAX_ITEMS, Result};

/// The tokens of a text, read one at a time.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    pub(crate) token: Token<'a>,
    /// Where `token` is in the text.
    span: Range<usize>,
    pub(crate) line: u32,
    /// Where the last token that was consumed ends.
    pub(crate) consumed: usize,
    /// How many more items may be parsed.
    items_left: usize,
}

/// Enough for the longest path with every byte escaped.
const MAX_STRING_BYTES: usize = 16 << 10;

/// What a statement or a declaration counts towards [`MAX_ITEMS`].
pub(crate) const LARGE: usize = 8;

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut cursor = Self {
            text,
            token: Token::End,
            span: 0..0,
            line: 1,
            consumed: 0,
            items_left: MAX_ITEMS,
        };
        cursor.advance();
        cursor
    }

    /// A cursor to which [`MAX_ITEMS`] does not apply.
    pub(crate) fn unlimited(text: &'a str) -> Self {
        Self { items_left: usize::MAX, ..Self::new(text) }
    }

    /// Where the current token starts.
    pub(crate) fn start(&self) -> usize {
        self.span.start
    }

    /// The text from `start` to the end of the last token that was consumed.
    pub(crate) fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.consumed.max(start)]
    }

    /// The current token, as it is written.
    pub(crate) fn spelling(&self) -> &'a str {
        &self.text[self.span.clone()]
    }

    /// The white space and comments before the current token.
    pub(crate) fn gap(&self) -> &'a str {
        &self.text[self.consumed..self.start()]
    }

    pub(crate) fn advance(&mut self) {
        let Range { start: from, end } = self.span;
        let start = end + lexer::gap(&self.text[end..]);
        let (token, len) = lexer::token(&self.text[start..]);
        (self.token, self.span, self.consumed) = (token, start..start + len, end);
        if self.token != Token::End {
            let passed = &self.text.as_bytes()[from..start];
            self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u32;
        }
    }

    pub(crate) fn count(&mut self, items: usize) -> Result<()> {
        if items > self.items_left {
            return self.error(format!("the PTX exceeds the limit of {MAX_ITEMS} items"));
        }
        self.items_left -= items;
        Ok(())
    }

    pub(crate) fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error { line: self.line, message: message.into() })
    }

    pub(crate) fn expected<T>(&self, what: &str) -> Result<T> {
        if self.token == Token::End {
            return self.error(format!("expected {what}, but the text ends"));
        }
        let found: String = self.spelling().chars().take(60).collect();
        self.error(format!("expected {what}, found `{}`", found.escape_debug()))
    }

    /// Consumes the token if `pick` makes something of it.
    pub(crate) fn take<T>(&mut self, pick: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        pick(self.token).inspect(|_| self.advance())
    }

    pub(crate) fn eat_token(&mut self, wanted: Token<'a>) -> bool {
        self.take(|token| (token == wanted).then_some(())).is_some()
    }

    pub(crate) fn eat(&mut self, punct: char) -> bool {
        self.eat_token(Token::Punct(punct))
    }

    pub(crate) fn expect(&mut self, punct: char) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { self.expected(&format!("`{punct}`")) }
    }

    /// Consumes a dotted word if `pick` makes something of it.
    pub(crate) fn dotted<T>(&mut self, pick: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        self.take(|token| if let Token::Dotted(word) = token { pick(word) } else { None })
    }

    pub(crate) fn name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.token else { return self.expected("a name") };
        self.advance();
        Ok(name)
    }

    /// The bytes that a string stands for, which need not be UTF-8.
    pub(crate) fn string(&mut self) -> Result<Vec<u8>> {
        let Token::String(quoted) = self.token else { return self.expected("a string") };
        if quoted.len() > MAX_STRING_BYTES {
            return self.error(format!("a string exceeds the limit of {MAX_STRING_BYTES} bytes"));
        }
        self.advance();
        Ok(unescape(&quoted.as_bytes()[1..quoted.len() - 1]))
    }

    pub(crate) fn literal(&mut self) -> Result<Literal> {
        let negative = self.eat('-');
        let found = self.take(|token| if let Token::Number(n) = token { number(n) } else { None });
        Ok(match found {
            None => return self.expected("a number"),
            Some(literal) if !negative => literal,
            Some(Literal::Int(value)) => Literal::Int(value.wrapping_neg()),
            Some(Literal::F32(bits)) => Literal::F32(bits ^ 1 << 31),
            Some(Literal::F64(bits)) => Literal::F64(bits ^ 1 << 63),
        })
    }

    pub(crate) fn integer<T: TryFrom<i64>>(&mut self) -> Result<T> {
        let line = self.line;
        let message = match self.literal()? {
            Literal::Int(value) => match T::try_from(value) {
                Ok(value) => return Ok(value),
                Err(_) => format!("{value} is out of range here"),
            },
            _ => "expected an integer".into(),
        };
        Err(Error { line, message })
    }

    /// The sum of any `+ n` and `- n` terms.
    pub(crate) fn offset(&mut self) -> Result<i64> {
        let mut sum = 0i64;
        while self.eat('+') || self.token == Token::Punct('-') {
            sum = sum.wrapping_add(self.integer()?);
        }
        Ok(sum)
    }

    /// One or more items between commas.
    pub(crate) fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(',') {
            self.count(1)?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items between commas, and then `close`.
    pub(crate) fn until<T>(
        &mut self,
        close: char,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.eat(close) {
            return Ok(Vec::new());
        }
        let items = self.separated(item)?;
        self.expect(close)?;
        Ok(items)
    }
}

fn number(text: &str) -> Option<Literal> {
    let integer = |digits: &str, radix| {
        let digits = digits.strip_suffix('U').unwrap_or(digits);
        u64::from_str_radix(digits, radix).ok().map(|value| Literal::Int(value as i64))
    };
    match text.split_at(text.len().min(2)) {
        ("0f" | "0F", hex) if hex.len() == 8 => u32::from_str_radix(hex, 16).ok().map(Literal::F32),
        ("0d" | "0D", hex) if hex.len() == 16 => {
            u64::from_str_radix(hex, 16).ok().map(Literal::F64)
        }
        ("0x" | "0X", digits) => integer(digits, 16),
        ("0b" | "0B", digits) => integer(digits, 2),
        _ if text.contains(['.', 'e', 'E']) => {
            text.parse().ok().map(|value: f64| Literal::F64(value.to_bits()))
        }
        _ => integer(text, if text.starts_with('0') { 8 } else { 10 }),
    }
}

/// LLVM writes the bytes of a non-ASCII path as octal escapes.
fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, used) = match *rest {
            [] => return bytes,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', b'b', ..] => (0x08, 2),
            [b'\\', b'f', ..] => (0x0C, 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped @ (b'\\' | b'"'), ..] => (escaped, 2),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[used..];
    }
}
