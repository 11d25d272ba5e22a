//! What a crate that was written for Rust CUDA expects of its builder.

use warpsmith_job::{Arch, FloatOptions};

/// The compute capabilities that have a `target_feature = "compute_NN"`.
const CAPABILITIES: [u32; 24] = [
    35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 73, 75, 80, 86, 87, 88, 89, 90, 100, 101, 103, 110,
    120, 121,
];

/// The settings of a `CudaBuilder` that a [`Builder`](crate::Builder) has no method for.
#[derive(Clone, Debug, Default)]
pub struct RustCuda {
    /// The compute capability that the source is told of. By default, that of the architecture.
    pub capability: Option<u32>,
    /// More arguments for cargo.
    pub cargo_args: Vec<String>,
    /// The arithmetic.
    pub floats: FloatOptions,
}

impl RustCuda {
    fn capability(&self, arch: Arch) -> u32 {
        self.capability.unwrap_or(arch.sm)
    }

    /// The value of `CUDA_ARCH`.
    pub(crate) fn cuda_arch(&self, arch: Arch) -> String {
        format!("{}0", self.capability(arch))
    }

    pub(crate) fn rustflags(&self, arch: Arch) -> Vec<String> {
        let all = CAPABILITIES.into_iter();
        let names = all.clone().flat_map(|n| ["", "a", "f"].map(|s| format!("\"compute_{n}{s}\"")));
        let names = names.collect::<Vec<_>>().join(",");
        let mut flags = vec![
            "-Zcrate-attr=no_std".to_owned(),
            // Many crates have that attribute already.
            "-Aunused_attributes".to_owned(),
            // It folds reads of an immutable static, which the host may set in constant memory.
            "-Zmir-enable-passes=-GVN".to_owned(),
            "-Aexplicit_builtin_cfgs_in_flags".to_owned(),
            format!("--check-cfg=cfg(target_feature,values({names}))"),
        ];
        let reached = all.filter(|&capability| capability <= self.capability(arch));
        flags.extend(reached.map(|n| format!("--cfg=target_feature=\"compute_{n}\"")));
        flags
    }
}
