//! Text to tokens.

/// The smallest unit of the grammar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    /// An identifier, such as `$L__BB0_1` or `%r1`.
    Name(&'a str),
    /// A directive or modifier, such as `.shared::cta`, without its dot.
    Dotted(&'a str),
    Number(&'a str),
    /// A string, with its quotes and escapes.
    String(&'a str),
    Punct(char),
    /// Text that is no token. It matches no rule of the grammar, so the parser reports it.
    Invalid,
    End,
}

/// The length of the white space and comments at the start of `text`.
pub(crate) fn gap(text: &str) -> usize {
    let mut at = 0;
    loop {
        at += match text.as_bytes()[at..] {
            [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
            [b'/', b'/', ..] => text[at..].find('\n').unwrap_or(text.len() - at),
            [b'/', b'*', ..] => match text[at + 2..].find("*/") {
                Some(inside) => inside + 4,
                None => return at,
            },
            _ => return at,
        };
    }
}

/// The longest token at the start of `text`, and its length.
pub(crate) fn token(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let (kind, len): (fn(_) -> _, _) = match *bytes {
        [] => return (Token::End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => (Token::Name, skip(bytes, 1, in_name)),
        [b'%', next, ..] if in_name(next) => (Token::Name, skip(bytes, 2, in_name)),
        [b'.', next, ..] if in_word(next) => (|text| Token::Dotted(&text[1..]), dotted(bytes)),
        [b'0'..=b'9', ..] => (Token::Number, number(bytes)),
        [b'"', ..] => match string(bytes) {
            Ok(len) => (Token::String, len),
            Err(len) => return (Token::Invalid, len),
        },
        [b'/', b'*', ..] => return (Token::Invalid, 2),
        [byte, ..] if b"-+,;:(){}[]<>@!|=".contains(&byte) => {
            return (Token::Punct(byte.into()), 1);
        }
        _ => return (Token::Invalid, text.ceil_char_boundary(1)),
    };
    (kind(&text[..len]), len)
}

fn in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
}

fn in_name(byte: u8) -> bool {
    in_word(byte) || byte == b'$'
}

/// The place of the first byte from `at` on that is not `wanted`.
fn skip(bytes: &[u8], mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
    while at < bytes.len() && wanted(bytes[at]) {
        at += 1;
    }
    at
}

fn dotted(bytes: &[u8]) -> usize {
    let mut end = skip(bytes, 1, in_word);
    while matches!(bytes[end..], [b':', b':', next, ..] if in_word(next)) {
        end = skip(bytes, end + 2, in_word);
    }
    end
}

/// The length of a number such as `0x1F`, `0f3F800000` or `10U`, or of a decimal such as `1.5e-3`.
fn number(bytes: &[u8]) -> usize {
    let digits = |from| skip(bytes, from, |byte| byte.is_ascii_digit());
    let whole = digits(0);
    let fraction = if bytes.get(whole) == Some(&b'.') { digits(whole + 1) } else { whole };
    let decimal = match bytes[fraction..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            digits(fraction + 2)
        }
        _ => fraction,
    };
    decimal.max(skip(bytes, whole, |byte| byte.is_ascii_alphanumeric()))
}

/// The length of a string or, if it is not closed, of the rest of its line.
fn string(bytes: &[u8]) -> Result<usize, usize> {
    let mut at = 1;
    loop {
        at += match bytes[at..] {
            [b'"', ..] => return Ok(at + 1),
            [] | [b'\n', ..] => return Err(at),
            [b'\\', next, ..] if next != b'\n' => 2,
            _ => 1,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::Token::{Dotted, Invalid, Name, Number, Punct, String};
    use super::{Token, gap, token};

    fn tokens(mut text: &str) -> Vec<Token<'_>> {
        let next = || {
            text = &text[gap(text)..];
            let (token, len) = token(text);
            text = &text[len..];
            (token != Token::End).then_some(token)
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn each_token_is_as_long_as_it_can_be() {
        assert_eq!(
            tokens("ld.shared::cta.u8 %r$1, /* ; */ $a:: // ;"),
            [Name("ld"), Dotted("shared::cta"), Dotted("u8"), Name("%r$1"), Punct(','), Name("$a")]
                .into_iter()
                .chain([Punct(':'); 2])
                .collect::<Vec<_>>()
        );
        for number in ["0x1e", "0f3F800000", "10U", "1.", "1.5e-3", "2E+10", "1e5"] {
            assert_eq!(tokens(number), [Number(number)]);
        }
        assert_eq!(tokens("0x1e-3"), [Number("0x1e"), Punct('-'), Number("3")]);
        assert_eq!(tokens(r#""a\"é\é" b"#), [String(r#""a\"é\é""#), Name("b")]);
    }

    #[test]
    fn what_is_not_closed_or_not_known_is_invalid() {
        for text in ["é", "%", ".", "/*", "\"a", "\"a\\", "\"a\\\""] {
            assert_eq!(tokens(text), [Invalid], "{text}");
        }
        assert_eq!(tokens("\"a\nb"), [Invalid, Name("b")]);
    }
}
