//! Checks that the host and the PTX agree on types.

use warpsmith_device::abi::{Content, Element, KernelInfo, Kind, ParamInfo};
use warpsmith_manifest::{self as manifest, member_name, short_type_name};

use crate::frozen;

/// Compares a kernel's type on the host with the manifest. The error describes the first
/// difference.
pub(super) fn check(host: &KernelInfo, compiled: &manifest::Kernel) -> Result<(), String> {
    let safety = |is_unsafe| if is_unsafe { "unsafe" } else { "safe" };
    agree("it", safety(host.is_unsafe), safety(compiled.is_unsafe))?;
    if host.block != [0; 3] && compiled.block != Some(host.block) {
        return Err(format!("the host declares a block of {:?}, and the PTX does not", host.block));
    }
    let params = flatten("", host.params);
    let passed: Vec<_> = compiled.params.iter().filter(|it| it.captured.is_none()).collect();
    agree("the number of parameters", params.len(), passed.len())?;
    let names: Vec<_> = params.iter().map(|(name, _)| name.as_str()).collect();
    check_order(&names, &passed)?;
    for ((name, host), compiled) in params.iter().zip(passed) {
        agree(&format!("the kind of `{name}`"), host.kind.name(), &compiled.kind)?;
        agree(&format!("the rank of `{name}`"), host.rank, compiled.rank as usize)?;
        check_element(&format!("the type in `{name}`"), &host.element, &compiled.element)?;
    }
    Ok(())
}

/// The `params` of `whole` as a manifest lists them, with each member of a struct on its own.
fn flatten(whole: &str, params: &'static [ParamInfo]) -> Vec<(String, &'static ParamInfo)> {
    let members = |param: &'static ParamInfo| match (param.kind, member_name(whole, param.name)) {
        (Kind::StaticShared, _) => Vec::new(),
        (Kind::Struct, name) => flatten(&name, param.members),
        (_, name) => vec![(name, param)],
    };
    params.iter().flat_map(members).collect()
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
        check_fields("", host, compiled.restricted, &compiled.fields)
            .map_err(|difference| format!("{what} is `{name}`, which has {difference}"))?;
    }
    let describe = |name: &str, size, align| format!("`{name}` (size {size}, alignment {align})");
    agree(
        what,
        describe(&name, host.size as u64, host.align as u64),
        describe(&compiled.name, compiled.size, compiled.align),
    )
}

/// Compares the fields of a struct, or the variants of an enum. `path` leads to it, as in `body.`.
///
/// A `Pod` type's fields may be unknown on either side. Those of a `restricted` type must be the same, or a
/// kernel could see an invalid value.
fn check_fields(
    path: &str,
    host: &Element,
    restricted: bool,
    compiled: &[manifest::Field],
) -> Result<(), String> {
    if (host.content == Content::Restricted) != restricted {
        let [host, compiled] =
            [!restricted, restricted].map(|it| if it { "DeviceCopy" } else { "Pod" });
        let place = path.strip_suffix('.').map(|path| format!(" at `{path}`")).unwrap_or_default();
        return Err(format!("`{host}`{place} on the host, but `{compiled}` in the PTX"));
    }
    let host: Vec<_> = host.fields.iter().filter(|field| field.element.size > 0).collect();
    if !restricted && (host.is_empty() || compiled.is_empty()) {
        return Ok(());
    }
    for index in 0..host.len().max(compiled.len()) {
        let (host, compiled) = (host.get(index), compiled.get(index));
        let type_name = host.map(|it| short_type_name((it.element.name)())).unwrap_or_default();
        if let Some((host, compiled)) = host.zip(compiled)
            && (host.name, &type_name) == (&compiled.name, &compiled.type_name)
        {
            let inner = format!("{path}{}.", host.name);
            check_fields(&inner, &host.element, compiled.restricted, &compiled.fields)?;
            if let (tag, true) = (tag(&host.element), host.element.size as u64 == compiled.size)
                && tag != compiled.tag
            {
                let [tag, other] = [&tag, &compiled.tag].map(|it| describe_tag(it.as_deref()));
                return Err(format!(
                    "the variant `{path}{}` as {tag} on the host, but as {other} in the PTX",
                    host.name
                ));
            }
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

/// The tag of a variant, as the manifest has it.
fn tag(variant: &Element) -> Option<Vec<(usize, u8)>> {
    let sample = variant.sample.get(..variant.size)?;
    // SAFETY: the sample is a constant. Its padding is zeros in the program's file.
    Some(manifest::tag(unsafe { frozen::bytes_at(sample.as_ptr().cast(), sample.len()) }))
}

fn describe_tag(tag: Option<&[(usize, u8)]>) -> String {
    let byte = |(offset, value): &(usize, u8)| format!("{value} in byte {offset}");
    match tag {
        None => "a field".to_owned(),
        Some([]) => "zeros".to_owned(),
        Some(bytes) => Vec::from_iter(bytes.iter().map(byte)).join(" and "),
    }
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
