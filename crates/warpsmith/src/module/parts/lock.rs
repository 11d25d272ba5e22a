//! Makes every part take one panic lock.
//!
//! With a lock in each part, two kernels could write the module's record at once, and a later panic
//! would replace the one that caused it. So in a part, the lock's variable holds the address of the
//! real lock. Only code that is already panicking reads it.

use warpsmith_manifest::record::LOCK_SYMBOL;
use warpsmith_ptx::tree::{Kind, Node, Tree};

use crate::{Error, Result};

/// Whether the module names the lock only to declare it, and as the address in an instruction.
pub(super) fn can_redirect(ptx: &str) -> bool {
    let is_address =
        |at: usize| ptx[..at].ends_with('[') && ptx[at + LOCK_SYMBOL.len()..].starts_with(']');
    ptx.match_indices(LOCK_SYMBOL).filter(|&(at, _)| !is_address(at)).count() <= 1
}

/// Appends the statement that declares or defines `symbol` to a part.
pub(super) fn redirect(symbol: &str, statement: &str, part: &mut String) -> Result<()> {
    if symbol == LOCK_SYMBOL {
        part.push_str(&format!(".visible .global .align 8 .u64 {LOCK_SYMBOL};"));
        return Ok(());
    } else if !statement.contains(LOCK_SYMBOL) {
        part.push_str(statement);
        return Ok(());
    }
    let unreadable =
        |error| Error::manifest(format!("`{symbol}` reports panics, but cannot be read: {error}"));
    let mut tree = Tree::parse(statement).map_err(unreadable)?;
    let operand = format!("[{LOCK_SYMBOL}]");
    tree.for_each_mut(&mut |node| {
        if matches!(node.kind(), Kind::Instruction(_) | Kind::Opaque)
            && node.text().contains(&operand)
        {
            let access = node.text().replace(&operand, "[%lock]");
            let text = format!("{{ .reg .b64 %lock; ld.global.u64 %lock, {operand}; {access} }}");
            node.replace(Node::opaque(text));
        }
    });
    part.push_str(&tree.to_string());
    Ok(())
}
