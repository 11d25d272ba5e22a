//! Says what lies at an address, in the user's terms.

use crate::exec::Grid;
use crate::memory::{Extent, Memory, Origin, SHARED_STRIDE};
use warpsmith_ptx::Space;

/// An address, as an offset from the start of the nearest buffer or array.
pub(crate) struct Offset {
    pub(crate) offset: i64,
    /// The description of the buffer or array from which the offset is counted.
    pub(crate) owner: String,
    pub(crate) len: usize,
}

impl std::fmt::Display for Offset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "offset {} of {} ({} bytes)", self.offset, self.owner, self.len)
    }
}

/// `name` is that of the variable, or of the parameter that points to the buffer.
fn in_extent(extent: Extent, address: u64, name: Option<String>) -> Offset {
    let what = match extent.origin {
        Origin::Alloc => "buffer",
        Origin::Mapped => "mapped buffer",
        Origin::Malloc => "heap block",
        Origin::Global => "global variable",
        Origin::Const => "constant",
    };
    let state = if extent.freed { "freed " } else { "" };
    let owner = name.map_or(format!("a {state}{what}"), |name| format!("the {state}{what} {name}"));
    Offset { offset: address.wrapping_sub(extent.address) as i64, owner, len: extent.len }
}

/// Describes a global address when there is no kernel whose parameters could name its buffer.
pub(super) fn describe_global(memory: &Memory, address: u64) -> String {
    let found = memory.nearest(address).map(|extent| in_extent(extent, address, None));
    found.map_or(format!("global address {address:#x}"), |offset| offset.to_string())
}

impl Grid<'_> {
    pub(crate) fn offset_of(&self, space: Space, address: u64) -> Option<Offset> {
        match space {
            Space::Global | Space::Const => {
                let extent = self.device.0.memory.nearest(address)?;
                Some(in_extent(extent, address, self.name_of(extent)))
            }
            Space::Shared => self.in_shared(self.cluster.split(address).1 as u32),
            _ => None,
        }
    }

    pub(super) fn describe(&self, space: Space, address: u64) -> String {
        let found = self.offset_of(space, address);
        found.map_or(format!("{} address {address:#x}", space.name()), |offset| offset.to_string())
    }

    fn name_of(&self, extent: Extent) -> Option<String> {
        if let Some(name) = self.function.program().variable_names.get(&extent.address) {
            return last_name(name).map(|name| format!("`{name}`"));
        }
        let words: &[u64] = bytemuck::cast_slice(&self.params);
        let word = words
            .iter()
            .position(|word| word.wrapping_sub(extent.address) < extent.len.max(1) as u64)?;
        let index = self.function.params().iter().rposition(|param| param.offset <= word * 8)?;
        let name = self.function.param_names.get(index);
        Some(name.map_or(format!("in parameter {index}"), |name| format!("`{name}`")))
    }

    fn in_shared(&self, address: u32) -> Option<Offset> {
        let arrays = self.function.kernel.shared.arrays.iter().map(|array| {
            let len = array.len.unwrap_or(self.launch.dynamic_shared_bytes);
            (array, i64::from(address.wrapping_sub(array.address) as i32), len)
        });
        let distance = |&(_, offset, len): &(_, i64, usize)| (-offset).max(offset + 1 - len as i64);
        let (array, offset, len) =
            arrays.min_by_key(distance).filter(|near| distance(near) < SHARED_STRIDE as i64)?;
        let name = last_name(&array.name);
        let owner =
            name.map_or("a shared array".into(), |name| format!("the shared array `{name}`"));
        Some(Offset { offset, owner, len })
    }
}

/// The variable's own name within a symbol such as `tile$shared` or `_ZZ6kernelPfE4tile`;
/// `None` if Warpsmith's compiler made the symbol up.
fn last_name(symbol: &str) -> Option<&str> {
    let symbol = symbol.split('$').next().filter(|name| !name.is_empty()).unwrap_or(symbol);
    let end = symbol.strip_suffix('E').filter(|_| symbol.starts_with("_ZN")).unwrap_or(symbol);
    let counted = |at: &usize| end[..*at].ends_with(&(end.len() - at).to_string());
    let starts_name = |at: &usize| !end[*at..].starts_with(|c: char| c.is_ascii_digit());
    let start = end.char_indices().map(|(at, _)| at).rev().filter(starts_name).find(counted);
    let name = start.filter(|_| symbol.starts_with("_Z")).map_or(symbol, |start| &end[start..]);
    Some(name).filter(|name| !name.starts_with("__warpsmith"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_name_in_a_mangled_symbol() {
        for (symbol, name) in [
            ("_ZZ6kernelPfE4tile", "tile"),
            ("_ZZ1kE12partial_sums", "partial_sums"),
            ("_ZZ1kE2s1", "s1"),
            ("_ZN5space5countE", "count"),
            ("a1b", "a1b"),
            ("tile$shared$in$k", "tile"),
            ("$str", "$str"),
        ] {
            assert_eq!(super::last_name(symbol), Some(name));
        }
    }
}
