//! The Rust names of kernels' parameters, by which the emulator's reports name buffers.

use warpsmith_device::abi::Kind;
use warpsmith_emu as emu;
use warpsmith_manifest::{FITTED_SUFFIX, Kernel, Manifest, Param};

pub(super) struct ParamNames(Vec<Kernel>);

impl ParamNames {
    /// PTX from elsewhere has no manifest, and so no names.
    pub(super) fn of(ptx: &str) -> Self {
        Self(Manifest::from_ptx(ptx).ok().flatten().unwrap_or_default().kernels)
    }

    pub(super) fn apply(&self, function: emu::Function) -> emu::Function {
        let symbol = function.name().trim_end_matches(FITTED_SUFFIX);
        let kernel = self.0.iter().find(|kernel| kernel.symbol == symbol);
        let params = kernel.into_iter().flat_map(|kernel| &kernel.params);
        let names: Vec<_> =
            params.flat_map(|param| vec![param.name.clone(); parts(param)]).collect();
        if names.len() == function.params().len() {
            function.with_param_names(names)
        } else {
            function
        }
    }
}

/// How many PTX parameters a Rust parameter becomes.
fn parts(param: &Param) -> usize {
    let (rank, size) = (param.rank.min(3) as usize, param.element.size as usize);
    Kind::from_name(&param.kind).map_or(0, |kind| kind.ptx_params(rank, size))
}
