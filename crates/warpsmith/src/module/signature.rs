//! Checks that the host and the PTX agree on types.

use warpsmith_device::abi::{Element, Field, KernelInfo, Kind};
use warpsmith_manifest::{self as manifest, short_type_name};

/// Compares a kernel's type on the host with the manifest. The error describes the first
/// difference.
pub(super) fn check(host: &KernelInfo, compiled: &manifest::Kernel) -> Result<(), String> {
    let safety = |is_unsafe| if is_unsafe { "unsafe" } else { "safe" };
    agree("it", safety(host.is_unsafe), safety(compiled.is_unsafe))?;
    if host.block != [0; 3] && compiled.block != Some(host.block) {
        return Err(format!("the host declares a block of {:?}, and the PTX does not", host.block));
    }
    let params: Vec<_> = host.params.iter().filter(|p| p.kind != Kind::StaticShared).collect();
    let passed: Vec<_> = compiled.params.iter().filter(|it| it.captured.is_none()).collect();
    agree("the number of parameters", params.len(), passed.len())?;
    let names: Vec<_> = params.iter().map(|param| param.name).collect();
    check_order(&names, &passed)?;
    for (host, compiled) in params.iter().zip(passed) {
        let name = host.name;
        agree(&format!("the kind of `{name}`"), host.kind.name(), &compiled.kind)?;
        agree(&format!("the rank of `{name}`"), host.rank, compiled.rank as usize)?;
        check_element(&format!("the type in `{name}`"), &host.element, &compiled.element)?;
    }
    Ok(())
}

/// Finds a parameter that has another place in the PTX. One that is only renamed does no harm.
fn check_order(names: &[&str], compiled: &[&manifest::Param]) -> Result<(), String> {
    // A build in which a parameter is unused may give it an underscore, or no name.
    let same = |name: &str, param: &manifest::Param| {
        let name = name.trim_start_matches('_');
        !name.is_empty() && name == param.name.trim_start_matches('_')
    };
    for (index, name) in names.iter().enumerate() {
        if !same(name, compiled[index])
            && let Some(other) = compiled.iter().position(|param| same(name, param))
        {
            let place = |index| format!("parameter {}", index + 1);
            return agree(&format!("`{name}`"), place(index), place(other));
        }
    }
    Ok(())
}

pub(super) fn check_element(
    what: &str,
    host: &Element,
    compiled: &manifest::Element,
) -> Result<(), String> {
    let name = short_type_name((host.name)());
    // Compare the fields before the size, since a field that differs is the more useful error.
    if name == compiled.name {
        check_fields("", host.fields, &compiled.fields)
            .map_err(|difference| format!("{what} is `{name}`, which has {difference}"))?;
    }
    let describe = |name: &str, size, align| format!("`{name}` (size {size}, alignment {align})");
    agree(
        what,
        describe(&name, host.size as u64, host.align as u64),
        describe(&compiled.name, compiled.size, compiled.align),
    )
}

/// Compares the fields of a struct if both sides know them. `path` leads to it, as in `body.`.
fn check_fields(path: &str, host: &[Field], compiled: &[manifest::Field]) -> Result<(), String> {
    let host: Vec<_> = host.iter().filter(|field| field.element.size > 0).collect();
    if host.is_empty() || compiled.is_empty() {
        return Ok(());
    }
    for index in 0..host.len().max(compiled.len()) {
        let (host, compiled) = (host.get(index), compiled.get(index));
        let type_name = host.map(|it| short_type_name((it.element.name)())).unwrap_or_default();
        if let Some((host, compiled)) = host.zip(compiled)
            && (host.name, &type_name) == (&compiled.name, &compiled.type_name)
        {
            check_fields(&format!("{path}{}.", host.name), host.element.fields, &compiled.fields)?;
        }
        let sides = [
            host.map(|it| (it.name, &type_name, it.offset as u64, it.element.size as u64)),
            compiled.map(|it| (it.name.as_str(), &it.type_name, it.offset, it.size)),
        ];
        if sides[0] != sides[1] {
            let [host, compiled] = sides.map(|side| match side {
                Some((name, type_name, offset, size)) => {
                    format!("the field `{path}{name}: {type_name}` (offset {offset}, size {size})")
                }
                None => "no such field".to_owned(),
            });
            return Err(format!("{host} on the host, but {compiled} in the PTX"));
        }
    }
    Ok(())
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
