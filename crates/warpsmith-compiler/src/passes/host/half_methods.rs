//! Without this, comparing two `f16`s or adding two `bf16`s would need the `half` crate's bitcode, which
//! does it in software. Those methods are not inline. The support functions have versions that are made of
//! conversions, which the GPU has instructions for.

use warpsmith_abi::symbol;

use crate::llvm::{Module, Value};
use crate::passes::lowering::redirect::support;
use crate::rustc::path_with;

const TYPES: [(&str, &str); 2] = [("half::binary16::f16", "f16"), ("half::bfloat::bf16", "bf16")];

pub(crate) fn run(module: &Module) {
    for function in module.functions().into_iter().filter(|it| it.is_declaration()) {
        if let Some(ours) = stand_in(module, function) {
            function.replace(ours);
        }
    }
}

fn stand_in(module: &Module, function: Value) -> Option<Value> {
    let path = path_with(function, "half")?;
    let (owner, method) = path.rsplit_once("::")?;
    // The owner is the type, or the type as one of `core`'s traits.
    let owner = owner.trim_matches(['<', '>']).split(" as core::").next()?;
    let (_, ty) = TYPES.iter().find(|it| it.0 == owner)?;
    support(module, function, &format!("{}_{ty}_{method}", symbol!(half)))
}
