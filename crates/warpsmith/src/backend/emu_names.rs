//! The Rust names of kernels' parameters, by which the emulator's reports name buffers.

use std::sync::Arc;

use warpsmith_device::abi::Kind;
use warpsmith_emu as emu;
use warpsmith_manifest::{Manifest, Param};

/// PTX from elsewhere has an empty manifest, and so no names.
#[derive(Clone)]
pub(super) struct ParamNames(pub Arc<Manifest>);

impl ParamNames {
    pub(super) fn apply(&self, function: emu::Function) -> emu::Function {
        // A kernel's other entries have its symbol, then a `$` and a word.
        let symbol = function.name().split('$').next().unwrap_or_default();
        let kernel = self.0.kernels.iter().find(|kernel| kernel.symbol == symbol);
        let params = kernel.into_iter().flat_map(|kernel| &kernel.params);
        let mut names: Vec<_> =
            params.flat_map(|param| vec![param.name.clone(); parts(param)]).collect();
        // The runtime's own arguments follow.
        let mut entries = kernel.into_iter().flat_map(|it| it.guarded_entries());
        let more =
            entries.find(|it| it.symbol == function.name()).map_or(0, |it| it.arguments.len());
        names.extend(std::iter::repeat_n(String::new(), more));
        if names.len() == function.params().len() {
            function.with_param_names(names)
        } else {
            function
        }
    }
}

/// How many PTX parameters a Rust parameter becomes.
fn parts(param: &Param) -> usize {
    // A damaged manifest may give any rank, and no kernel has room for this many parameters.
    let (rank, size) = (param.rank.min(4096) as usize, param.element.size as usize);
    Kind::from_name(&param.kind).map_or(0, |kind| kind.ptx_params(rank, size))
}
