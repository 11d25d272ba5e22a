//! Reads the descriptions that the macros leave in the bitcode.

use warpsmith_manifest::{self as manifest, short_type_name};

use crate::Error;
use crate::kernel::{Class, Floats, Kernel, Part};
use crate::llvm::{Memory, Module, Value};

/// The kernels, sorted by path, each with the function that `#[kernel]` wrote to call it.
pub(super) fn kernels(module: &Module) -> Result<Vec<(Kernel, Value)>, Error> {
    let mut kernels = read_section(module, c".warpsmith.kernel", kernel)?;
    kernels.sort_by(|a, b| a.0.path.cmp(&b.0.path));
    Ok(kernels)
}

/// The `#[constant]` and `#[global]` statics, sorted by path, each with its variable.
pub(super) fn statics(module: &Module) -> Result<Vec<(manifest::Static, Value)>, Error> {
    let mut statics = read_section(module, c".warpsmith.static", |export| {
        let (path, constant, element) =
            (export.str(8)?, export.u64(24)? != 0, element(&export.skip(32))?);
        Some((
            manifest::Static { path, symbol: String::new(), constant, element },
            export.pointer(0)?,
        ))
    })?;
    statics.sort_by(|a, b| a.0.path.cmp(&b.0.path));
    Ok(statics)
}

fn read_section<T>(
    module: &Module,
    section: &std::ffi::CStr,
    read: fn(&Memory) -> Option<T>,
) -> Result<Vec<T>, Error> {
    let exports = module.variables().into_iter().filter(|variable| variable.is_in_section(section));
    exports
        .map(|export| read(&Memory::at(module.context, export)?))
        .collect::<Option<_>>()
        .ok_or(Error::Mismatch)
}

fn kernel(export: &Memory) -> Option<(Kernel, Value)> {
    let info = export.follow(0)?;
    let (mut params, mut parts) = (Vec::new(), Vec::new());
    for param in info.slice(16, 104)? {
        let (name, kind, rank) = (param.str(0)?, param.str(16)?, param.u32(48)?);
        let element = element(&param.skip(56))?;
        for (index, memory) in param.slice(32, 24)?.into_iter().enumerate() {
            // A view's first part is its pointer, and its later values are counts.
            parts.push(part(&memory, &name, index > 0 || element.name == "usize")?);
        }
        if kind != "static_shared" {
            params.push(manifest::Param { name, kind, rank, element });
        }
    }
    let block = [info.u32(32)?, info.u32(36)?, info.u32(40)?];
    let cluster = [info.u32(80)?, info.u32(84)?, info.u32(88)?];
    let given = |value: &u32| *value != 0;
    let kernel = Kernel {
        symbol: String::new(),
        path: info.str(0)?,
        is_unsafe: info.u32(56)? != 0,
        stack_bytes: info.u32(60)?,
        params,
        block: block.iter().all(given).then_some(block),
        cluster: cluster.iter().any(|&extent| extent > 1).then_some(cluster),
        max_threads: info.u32(44).filter(given),

        parts,
        arch: if info.u64(72)? == 0 { String::new() } else { info.str(64)? },
        min_blocks: info.u32(48).filter(given),
        floats: *[Floats::Exact, Floats::Contracted, Floats::Fast].get(info.u32(52)? as usize)?,
    };
    Some((kernel, export.pointer(8)?))
}

fn part(memory: &Memory, name: &str, counts: bool) -> Option<Part> {
    use Class::{DynamicShared, Exclusive, InPlace, Pointer, ReadOnly, StaticShared, Value};
    let class = *[Value, Pointer, ReadOnly, Exclusive, StaticShared, DynamicShared, InPlace]
        .get(memory.u64(0)? as usize)?;
    let (size, align) = (memory.u64(8)?, memory.u64(16)?);
    Some(Part { name: name.to_owned(), class, size, align, is_size: counts && class == Value })
}

fn element(memory: &Memory) -> Option<manifest::Element> {
    let mut fields: Vec<_> = memory.slice(32, 72)?.iter().map(field).collect::<Option<_>>()?;
    fields.retain(|field| field.size > 0);
    Some(manifest::Element {
        size: memory.u64(0)?,
        align: memory.u64(8)?,
        name: short_type_name(&memory.str(16)?),
        fields,
    })
}

fn field(memory: &Memory) -> Option<manifest::Field> {
    let manifest::Element { name: type_name, size, fields, .. } = element(&memory.skip(24))?;
    Some(manifest::Field { name: memory.str(0)?, offset: memory.u64(16)?, type_name, size, fields })
}
