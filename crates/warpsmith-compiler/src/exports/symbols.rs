//! Chooses the PTX names of kernels and statics: plain ones, which a client of the driver API can
//! guess, and which never clash.

use std::collections::{HashMap, HashSet};

use warpsmith_abi::DRIVER_FUNCTIONS;
use warpsmith_manifest::Static;

use crate::diagnostic::{Diagnostic, Result};
use crate::kernel::Kernel;
use crate::llvm::{Module, Value};

/// Words that nothing in a module may be called.
pub(crate) const RESERVED: [&str; 16] = [
    // `ptxas` 13.0 takes these for symbols of its own, and has the driver patch every load with their address.
    "GENERIC",
    "GLOBAL",
    "SMEM",
    // It refuses these.
    "A7",
    "WARP_SZ",
    "function_name",
    "inlined_at",
    "_",
    // LLVM or `core` may call these.
    "memcpy",
    "memmove",
    "memset",
    "memcmp",
    "bcmp",
    "strlen",
    "fmod",
    "fmodf",
];

/// The most characters of a closure's kernel that its symbol spells out.
const LONGEST: usize = 80;

/// Gives each kernel and static its bare name where that is free, and otherwise its whole path.
pub(super) fn assign(
    module: &Module,
    kernels: &mut [(Kernel, Value)],
    statics: &mut [(Static, Value)],
) -> Result {
    let kernel_names = kernels
        .iter_mut()
        .map(|(kernel, entry)| (&kernel.path, &None, &mut kernel.symbol, Some(*entry)));
    let static_names =
        statics.iter_mut().map(|(item, _)| (&item.path, &item.place, &mut item.symbol, None));
    let items: Vec<_> = kernel_names.chain(static_names).collect();

    let mut claims = HashMap::<String, usize>::new();
    for (path, ..) in &items {
        *claims.entry(identifier(bare(path))).or_default() += 1;
    }
    let mut taken: HashSet<String> = module.symbols().into_iter().map(Value::name).collect();
    taken.extend(RESERVED.into_iter().chain(DRIVER_FUNCTIONS).map(String::from));
    let mut paths = HashSet::new();
    for (path, place, symbol, entry) in items {
        if !paths.insert((path, place)) {
            let error = Diagnostic::new(
                format!("`{path}` is defined twice"),
                "the host finds a kernel or static by its module and name; rename one, or link one version of its crate",
            );
            return Err(entry
                .into_iter()
                .fold(error, |error, entry| error.at(entry, "this is one of them"))
                .into());
        }
        *symbol = identifier(bare(path));
        // `ptxas` also crashes on a kernel that has the name of another kernel's parameter.
        let may_be_hidden = |symbol: &str| {
            let owner = symbol.rsplit_once("_param_").map(|(owner, _)| owner);
            is_parameter(symbol)
                && (entry.is_none() || owner.is_some_and(|it| claims.contains_key(it)))
        };
        if claims[symbol] > 1 || taken.contains(symbol) || symbol.starts_with("__") {
            *symbol = identifier(path);
        }
        while may_be_hidden(symbol) || !taken.insert(symbol.clone()) {
            symbol.push('_');
        }
    }
    Ok(())
}

/// Whether LLVM may give `name` to a parameter, which would hide a static inside its function.
pub(crate) fn is_parameter(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    stem != name
        && (stem.ends_with("_param_")
            || ["param", "retval", "func_retval", "prototype_"].contains(&stem))
}

/// The last segment of a path, with its generic arguments.
fn bare(path: &str) -> &str {
    let name_end = path.find('<').unwrap_or(path.len());
    &path[path[..name_end].rfind("::").map_or(0, |colons| colons + 2)..]
}

fn identifier(path: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_ascii_alphanumeric() => c.to_string(),
        _ if c.is_ascii() => "_".to_owned(),
        _ => format!("u{:04x}", u32::from(c)),
    };
    let whole: String = path.trim_end_matches('>').chars().map(spell).collect();
    // The name of a closure inside others can fill pages, and each private symbol repeats the kernel's.
    match whole.get(..LONGEST).filter(|_| path.contains("{closure")) {
        Some(start) => format!("{start}_{:08x}", crc32fast::hash(whole.as_bytes())),
        None => whole,
    }
}

#[test]
fn paths_become_ptx_identifiers() {
    assert_eq!(identifier(bare("a::b::matmul<half::f16,4>")), "matmul_half__f16_4");
    assert_eq!(identifier("a::größe"), "a__gru00f6u00dfe");
}
