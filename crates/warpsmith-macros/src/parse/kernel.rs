//! A `#[kernel]` function.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::{FnArg, GenericParam, ItemFn, Pat, ReturnType, Signature, Type};

use super::options::{self, Options};
use super::{bounded_by, closures, param_type, refuse};

/// The most parameters of a kernel, which is the most for which the runtime has a `launch` method.
const MOST_PARAMS: usize = 24;

pub(crate) struct Kernel {
    pub(crate) options: Options,
    pub(crate) function: ItemFn,
    pub(crate) params: Vec<Param>,
    pub(crate) is_unsafe: bool,
    /// The type parameters that have a bound such as `Fn(f32) -> f32`.
    pub(crate) closures: Vec<Ident>,
}

impl Kernel {
    /// The parameters that the host passes, each with its index among all.
    pub(crate) fn passed(&self) -> impl Iterator<Item = (usize, &Param)> {
        self.params.iter().enumerate().filter(|(_, param)| param.passing != Passing::StaticShared)
    }
}

pub(crate) struct Param {
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) passing: Passing,
}

/// What the macro must know of a parameter, and can tell from how its type is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passing {
    /// Its type says how it is passed.
    Ordinary,
    /// A shared array of fixed size, which the host does not pass.
    StaticShared,
    Closure,
    /// A value of a type parameter that is `DeviceCopy`. That bound does not tell rustc that the type is no
    /// reference, so no trait could choose how to pass it.
    GenericValue,
}

pub(crate) fn parse(options: TokenStream, item: TokenStream) -> syn::Result<Kernel> {
    let options = options::parse(options)?;
    let mut function: ItemFn = syn::parse2(item)?;
    check_signature(&function.sig)?;
    let closures = closures::name_all(&mut function.sig);
    check_instances(&function.sig, &options, &closures)?;
    let mut values = bounded_by(&function.sig.generics, &["DeviceCopy"]);
    let plain = bounded_by(&function.sig.generics, &["Pod"]);
    values.retain(|name| !plain.contains(name));
    let params = function.sig.inputs.iter().map(|input| param(input, &closures, &values));
    let params = params.collect::<syn::Result<_>>()?;
    let is_unsafe = matches!(function.sig.safety, syn::Safety::Unsafe(_));
    let kernel = Kernel { options, function, params, is_unsafe, closures };
    if kernel.passed().count() > MOST_PARAMS {
        let message = format!(
            "a kernel takes at most {MOST_PARAMS} arguments; group some in a struct with `#[derive(KernelParam)]`"
        );
        return refuse(&kernel.function.sig.inputs, &message);
    }
    Ok(kernel)
}

fn check_signature(signature: &Signature) -> syn::Result<()> {
    if let Some(keyword) = &signature.asyncness {
        return refuse(keyword, "a kernel cannot be `async`");
    }
    if let Some(abi) = &signature.abi {
        return refuse(abi, "`#[kernel]` sets the calling convention; remove this");
    }
    match &signature.output {
        ReturnType::Type(_, ty) if !matches!(&**ty, Type::Tuple(unit) if unit.elems.is_empty()) => {
            refuse(
                ty,
                "a kernel cannot return a value; write results through a parameter such as `Slot<T>` or `Disjoint<T>`",
            )
        }
        _ => Ok(()),
    }
}

fn check_instances(
    signature: &Signature,
    options: &Options,
    closures: &[Ident],
) -> syn::Result<()> {
    let generics = &signature.generics;
    let needed =
        generics.params.iter().filter(|param| !matches!(param, GenericParam::Lifetime(_))).count();
    if let (Some(instance), [_, ..]) = (options.instances.first(), closures) {
        let message =
            "a kernel that takes a closure cannot list instances; `Device::get` needs none";
        return refuse(instance, message);
    }
    match options.instances.iter().find(|instance| needed == 0 || instance.args.len() != needed) {
        Some(instance) => {
            refuse(instance, &format!("this kernel takes {needed} generic arguments"))
        }
        None => Ok(()),
    }
}

fn param(input: &FnArg, closures: &[Ident], values: &[Ident]) -> syn::Result<Param> {
    let FnArg::Typed(input) = input else {
        return refuse(input, "a kernel cannot take `self`");
    };
    if let Some(attribute) = input.attrs.iter().find(|attribute| attribute.path().is_ident("cfg")) {
        return refuse(
            attribute,
            "a kernel must have the same parameters on the host and the GPU; remove this `cfg`",
        );
    }
    let ty = param_type::bare(&input.ty);
    param_type::check(ty)?;
    let name = match &*input.pat {
        Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
        _ => "_".to_owned(),
    };
    let passing = match ty {
        _ if param_type::is_one_of(ty, closures) => Passing::Closure,
        _ if param_type::is_made_of(ty, values) => Passing::GenericValue,
        _ if param_type::is_static_shared(ty) => Passing::StaticShared,
        _ => Passing::Ordinary,
    };
    Ok(Param { name, ty: ty.clone(), passing })
}
