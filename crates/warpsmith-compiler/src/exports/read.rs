//! Reads the descriptions that the macros leave in the bitcode.

use std::mem::offset_of;

use warpsmith_abi::description::{
    Content, Element, Field, Floats, KernelExport, KernelInfo, ParamInfo, StaticExport, StaticInfo,
    VERSION,
};
use warpsmith_abi::{Class, Kind, Part, symbol};
use warpsmith_manifest::{self as manifest, member_name, short_type_name};

use crate::kernel::{Input, Kernel};
use crate::llvm::{Memory, Module, Value};
use crate::{Error, rustc};

const _: () = assert!(size_of::<usize>() == 8, "the descriptions must be laid out as on the GPU");

/// The kernels, sorted by path, each with the function that `#[kernel]` wrote to call it.
pub(super) fn kernels(module: &Module) -> Result<Vec<(Kernel, Value)>, Error> {
    let mut kernels = read_section(module, symbol!(kernel_section), |export| {
        let info = export.follow(offset_of!(KernelExport, info))?;
        Some((kernel(&info, &mut |_, _| ())?, export.pointer(offset_of!(KernelExport, entry))?))
    })?;
    kernels.sort_by(|a, b| a.0.path.cmp(&b.0.path));
    Ok(kernels)
}

/// The `#[constant]` and `#[global]` statics, sorted by path, each with its variable.
pub(super) fn statics(module: &Module) -> Result<Vec<(manifest::Static, Value)>, Error> {
    let mut statics = read_section(module, symbol!(static_section), |export| {
        let item = a_static(&export.follow(offset_of!(StaticExport, info))?)?;
        Some((item, export.pointer(offset_of!(StaticExport, address))?))
    })?;
    statics.sort_by(|a, b| a.0.path.cmp(&b.0.path));
    Ok(statics)
}

fn read_section<T>(
    module: &Module,
    section: &str,
    read: fn(&Memory) -> Option<T>,
) -> Result<Vec<T>, Error> {
    let exports = module.variables().into_iter().filter(|variable| variable.is_in_section(section));
    let is_current = |export: &Memory| export.u32(0) == Some(VERSION);
    exports
        .map(|export| read(&Memory::at(module.context, export).filter(is_current)?))
        .collect::<Option<_>>()
        .ok_or(Error::Mismatch)
}

/// Reads a [`StaticInfo`].
pub(super) fn a_static(info: &Memory) -> Option<manifest::Static> {
    Some(manifest::Static {
        path: info.str(offset_of!(StaticInfo, path))?,
        symbol: String::new(),
        place: None,
        constant: info.flag(offset_of!(StaticInfo, is_constant))?,
        element: element(&info.skip(offset_of!(StaticInfo, element)))?,
    })
}

/// Reads a [`KernelInfo`]. `on_unchecked` gets the kernel so far whenever a parameter has been added to it in
/// which rustc has not ruled out pointers, and the instance of `type_name` for that value or element.
pub(super) fn kernel(
    info: &Memory,
    on_unchecked: &mut dyn FnMut(&mut Kernel, Value),
) -> Option<Kernel> {
    let shape = |at| Some([info.u32(at)?, info.u32(at + 4)?, info.u32(at + 8)?]);
    let limit = |at| info.u32(at).filter(|&value| value != 0);
    let mut kernel = Kernel {
        path: info.str(offset_of!(KernelInfo, path))?,
        is_unsafe: info.flag(offset_of!(KernelInfo, is_unsafe))?,
        block: shape(offset_of!(KernelInfo, block)).filter(|it| !it.contains(&0)),
        cluster: shape(offset_of!(KernelInfo, cluster)).filter(|it| it.iter().any(|&it| it > 1)),
        max_threads: limit(offset_of!(KernelInfo, max_threads)),
        min_blocks: limit(offset_of!(KernelInfo, min_blocks)),
        stack_bytes: info.u32(offset_of!(KernelInfo, stack))?,
        arch: info.str(offset_of!(KernelInfo, arch))?,
        floats: variant(Floats::ALL, info, offset_of!(KernelInfo, floats))?,
        is_rust_cuda: info.flag(offset_of!(KernelInfo, is_rust_cuda))?,
        ..Kernel::default()
    };
    for param in info.slice(offset_of!(KernelInfo, params), size_of::<ParamInfo>())? {
        add_param(&mut kernel, "", &param, on_unchecked)?;
    }
    Some(kernel)
}

/// Reads a [`ParamInfo`], which is a member of the parameter `whole` if that has a name.
fn add_param(
    kernel: &mut Kernel,
    whole: &str,
    param: &Memory,
    on_unchecked: &mut dyn FnMut(&mut Kernel, Value),
) -> Option<()> {
    let name = member_name(whole, &param.str(offset_of!(ParamInfo, name))?);
    let kind = variant(Kind::ALL, param, offset_of!(ParamInfo, kind))?;
    if kind == Kind::Struct {
        let members = param.slice(offset_of!(ParamInfo, members), size_of::<ParamInfo>())?;
        return members
            .iter()
            .try_for_each(|member| add_param(kernel, &name, member, on_unchecked));
    }
    let described = param.skip(offset_of!(ParamInfo, element));
    let element = element(&described)?;
    let parts = param.slice(offset_of!(ParamInfo, parts), size_of::<Part>())?;
    for (index, part) in parts.iter().map(part).enumerate() {
        // A view's first part is its pointer, and its later values are counts.
        let is_size = part?.class == Class::Value && (index > 0 || element.name == "usize");
        kernel.inputs.push(Input { name: name.clone(), part: part?, is_size, held: None });
    }
    if kind != Kind::StaticShared {
        let (rank, kind) = (param.u32(offset_of!(ParamInfo, rank))?, kind.name().to_owned());
        kernel.params.push(manifest::Param { name, kind, rank, element, captured: None });
    }
    // Nothing crosses in a shared array's elements.
    if content(&described)? == Content::Unchecked
        && !matches!(kind, Kind::StaticShared | Kind::DynamicShared)
    {
        on_unchecked(kernel, described.pointer(offset_of!(Element, name))?);
    }
    Some(())
}

fn content(element: &Memory) -> Option<Content> {
    variant(Content::ALL, element, offset_of!(Element, content))
}

/// Reads a `repr(u32)` enum, given `all` its variants in order.
fn variant<T: Copy>(all: &[T], memory: &Memory, offset: usize) -> Option<T> {
    all.get(memory.u32(offset)? as usize).copied()
}

fn part(memory: &Memory) -> Option<Part> {
    Some(Part {
        class: variant(Class::ALL, memory, offset_of!(Part, class))?,
        size: memory.u64(offset_of!(Part, size))? as usize,
        align: memory.u64(offset_of!(Part, align))? as usize,
    })
}

fn element(memory: &Memory) -> Option<manifest::Element> {
    let fields = memory.slice(offset_of!(Element, fields), size_of::<Field>())?;
    let mut fields: Vec<_> = fields.iter().map(field).collect::<Option<_>>()?;
    fields.retain(|field| field.size > 0);
    let name =
        rustc::library::type_name(memory.context, memory.pointer(offset_of!(Element, name))?)?;
    Some(manifest::Element {
        size: memory.u64(offset_of!(Element, size))?,
        align: memory.u64(offset_of!(Element, align))?,
        name: short_type_name(&name),
        fields,
        restricted: content(memory)? == Content::Restricted,
    })
}

fn field(memory: &Memory) -> Option<manifest::Field> {
    let described = memory.skip(offset_of!(Field, element));
    let manifest::Element { name: type_name, size, fields, restricted, .. } = element(&described)?;
    let (name, offset) =
        (memory.str(offset_of!(Field, name))?, memory.u64(offset_of!(Field, offset))?);
    let tag = match described.length(offset_of!(Element, sample))? {
        0 => None,
        _ => Some(manifest::tag(
            described.follow(offset_of!(Element, sample))?.bytes().get(..size as usize)?,
        )),
    };
    Some(manifest::Field { name, offset, type_name, size, fields, restricted, tag })
}
