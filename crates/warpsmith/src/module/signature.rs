//! Checks that the host and the PTX agree on types.

use warpsmith_device::abi::{Element, KernelInfo, kind};
use warpsmith_manifest::{self as manifest, short_type_name};

/// An error is the first difference.
pub(super) fn check(host: &KernelInfo, compiled: &manifest::Kernel) -> Result<(), String> {
    let safety = |is_unsafe| if is_unsafe { "unsafe" } else { "safe" };
    agree("it", safety(host.is_unsafe != 0), safety(compiled.is_unsafe))?;
    if host.block != [0; 3] && compiled.block != Some(host.block) {
        return Err(format!("the host declares a block of {:?}, and the PTX does not", host.block));
    }
    let params: Vec<_> = host.params.iter().filter(|p| p.kind != kind::STATIC_SHARED).collect();
    agree("the number of parameters", params.len(), compiled.params.len())?;
    for (host, compiled) in params.iter().zip(&compiled.params) {
        let name = host.name;
        agree(&format!("the kind of `{name}`"), host.kind, &compiled.kind)?;
        agree(&format!("the rank of `{name}`"), host.rank, compiled.rank as usize)?;
        check_element(&format!("the type in `{name}`"), &host.element, &compiled.element)?;
    }
    Ok(())
}

pub(super) fn check_element(
    what: &str,
    host: &Element,
    compiled: &manifest::Element,
) -> Result<(), String> {
    let describe = |name: &str, size, align| format!("`{name}` (size {size}, alignment {align})");
    agree(
        what,
        describe(&short_type_name((host.name)()), host.size as u64, host.align as u64),
        describe(&compiled.name, compiled.size, compiled.align),
    )
}

pub(super) fn agree<T: PartialEq + std::fmt::Display>(
    what: &str,
    host: T,
    compiled: T,
) -> Result<(), String> {
    if host != compiled {
        return Err(format!("{what} is {host} on the host, but {compiled} in the PTX"));
    }
    Ok(())
}
