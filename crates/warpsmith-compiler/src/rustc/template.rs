//! Decodes the byte code that rustc makes of a format string.

use warpsmith_manifest::{Count, Operand};

pub(crate) enum Item {
    Text(String),
    /// Here, `slot` and `Count::Slot` are indices into the array of `fmt::Argument`.
    Placeholder(Placeholder),
}

#[derive(Clone, Default)]
pub(crate) struct Placeholder {
    pub(crate) operand: Operand,
    /// `Some(upper_case)` for `{:x?}` and `{:X?}`.
    pub(crate) debug_hex: Option<bool>,
    /// As `core::fmt::FormattingOptions` holds them.
    pub(crate) flags: u32,
}

pub(crate) fn decode(mut code: &[u8]) -> Option<Vec<Item>> {
    let (mut items, mut next) = (Vec::new(), 0);
    loop {
        let head = *code.split_off_first()?;
        let length = match head {
            0 => return Some(items),
            1..0x80 => usize::from(head),
            0x80 => take_u16(&mut code)?.into(),
            _ => {
                let placeholder = placeholder(head, &mut code, next)?;
                next = placeholder.operand.slot + 1;
                items.push(Item::Placeholder(placeholder));
                continue;
            }
        };
        items.push(Item::Text(String::from_utf8(code.split_off(..length)?.to_vec()).ok()?));
    }
}

fn placeholder(head: u8, code: &mut &[u8], next: usize) -> Option<Placeholder> {
    let has = |bit: u8| head >> bit & 1 != 0;
    let flags = if has(0) {
        u32::from_le_bytes(code.split_off(..4)?.try_into().ok()?)
    } else {
        3 << 29 | u32::from(b' ')
    };
    let mut field = |bit| if has(bit) { take_u16(code).map(Some) } else { Some(None) };
    let (width, precision, index) = (field(1)?, field(2)?, field(3)?);
    let flag = |bit: u32| flags >> bit & 1 != 0;
    // A field that is zero is left out, so the flags say whether there is a count at all.
    let count = |given: bool, value: Option<u16>, indirect: bool| {
        let value = value.unwrap_or(0);
        given.then_some(if indirect { Count::Slot(value.into()) } else { Count::Fixed(value) })
    };
    let operand = Operand {
        slot: index.map_or(next, usize::from),
        plus: flag(21),
        alternate: flag(23),
        zero: flag(24),
        align: char::from_u32(flags & 0x1F_FFFF)
            .zip(['<', '>', '^'].get((flags >> 29 & 3) as usize).copied()),
        width: count(flag(27), width, has(4)),
        precision: count(flag(28), precision, has(5)),
        ..Operand::default()
    };
    Some(Placeholder { operand, flags, debug_hex: (flag(25) || flag(26)).then(|| flag(26)) })
}

fn take_u16(code: &mut &[u8]) -> Option<u16> {
    Some(u16::from_le_bytes(code.split_off(..2)?.try_into().ok()?))
}
