//! Reads the descriptions in the bitcode of a host's own crate, which start with a tag and have no section.

use std::collections::{BTreeMap, HashSet};
use std::mem::offset_of;

use warpsmith_abi::description::{INSTANCE_TAG, InstanceExport, STATIC_TAG, StaticInfo, Tag};
use warpsmith_job::Host;
use warpsmith_manifest::Static;

use super::{captures, read};
use crate::diagnostic::{Result, check};
use crate::kernel::Kernel;
use crate::llvm::{Context, Memory, Module, Value};
use crate::{Error, host, rustc};

/// Whether `variable` describes a kernel, or is a `#[constant]` or `#[global]`.
pub(crate) fn is_export(context: Context, variable: Value) -> bool {
    has_tag(variable, INSTANCE_TAG) || description_of_static(context, variable).is_some()
}

/// This looks at every constant of a crate, so it reads only the first field.
fn has_tag(variable: Value, tag: Tag) -> bool {
    let first = variable.initializer().and_then(|value| value.operands().first().copied());
    first.and_then(Value::as_bytes).is_some_and(|bytes| bytes.starts_with(&tag.name))
}

fn current(memory: Memory, tag: Tag) -> Option<Memory> {
    (memory.u32(offset_of!(Tag, version))? == tag.version).then_some(memory)
}

/// The kernels, sorted by path, each with the function that `#[kernel]` wrote to call it.
pub(super) fn kernels(module: &Module, host: &Host) -> Result<Vec<(Kernel, Value)>> {
    let (mut by_id, mut errors) = (BTreeMap::new(), Vec::new());
    for variable in module.variables().into_iter().filter(|&it| has_tag(it, INSTANCE_TAG)) {
        let mut read = || {
            let export = current(Memory::at(module.context, variable)?, INSTANCE_TAG)?;
            let entry = export.pointer(offset_of!(InstanceExport, entry))?;
            let id = rustc::library::type_id(&export.skip(offset_of!(InstanceExport, identity)))?;
            let info = export.follow(offset_of!(InstanceExport, info))?;
            let kernel = read::kernel(&info, &mut |kernel, type_name| {
                let launch = || {
                    host::request(module.context, host, &entry.name())
                        .or_else(|| entry.locations().pop())
                };
                errors.extend(captures::add(kernel, type_name, &launch).err());
            })?;
            let id = format!("{id:032x}");
            let (path, origin) = (path(entry), Some(entry.name()));
            Some((id.clone(), (Kernel { id: Some(id), path, origin, ..kernel }, entry)))
        };
        let (id, kernel) = read().ok_or(Error::Mismatch)?;
        by_id.insert(id, kernel);
    }
    check(errors)?;
    // Two versions of one crate have the same paths.
    let (mut kernels, mut paths) = (Vec::from_iter(by_id.into_values()), HashSet::new());
    for (kernel, _) in &mut kernels {
        while !paths.insert(kernel.path.clone()) {
            kernel.path.push('\'');
        }
    }
    kernels.sort_by(|a, b| a.0.path.cmp(&b.0.path));
    Ok(kernels)
}

/// The kernel's path with its generic arguments, from that of the entry function inside it.
fn path(entry: Value) -> String {
    let whole = entry.demangled();
    let (kernel, arguments) = whole.split_once("::__warpsmith_entry").unwrap_or((&whole, ""));
    format!("{kernel}{}", arguments.trim_start_matches(':').replace(", ", ","))
}

/// The constant that `variable` points to, if it is a `#[constant]` or `#[global]`.
fn description_of_static(context: Context, variable: Value) -> Option<Memory> {
    let fields = variable.initializer().filter(|_| !variable.is_read_only())?.operands();
    let [info] = Vec::from_iter(fields.into_iter().filter(|it| it.ty().is_pointer()))[..] else {
        return None;
    };
    (info.is_variable() && has_tag(info, STATIC_TAG)).then(|| Memory::at(context, info))?
}

/// The statics, sorted by path. Each variable is cut down to its value, as a kernel crate has it.
pub(super) fn statics(module: &Module) -> Result<Vec<(Static, Value)>> {
    let (context, mut statics) = (module.context, Vec::new());
    for variable in module.variables() {
        let Some(info) = description_of_static(context, variable) else { continue };
        let read = || {
            let info = current(info, STATIC_TAG)?;
            let item =
                Static { place: info.str(offset_of!(StaticInfo, place)), ..read::a_static(&info)? };
            let whole = Memory::initial(context, variable)?;
            let value = context.constant_bytes(whole.bytes().get(..item.element.size as usize)?);
            Some((item, value))
        };
        let (item, value) = read().ok_or(Error::Mismatch)?;
        let new = module.add_variable("", value.ty(), 0);
        new.set_initializer(value);
        new.set_alignment(variable.alignment());
        variable.replace(new);
        statics.push((item, new));
    }
    statics.sort_by(|a, b| (&a.0.path, &a.0.place).cmp(&(&b.0.path, &b.0.place)));
    Ok(statics)
}
