//! Kernels that were written once, as a user would write them. See `docs/corpus.md`.

/// Defines `HALF` from the names of its kernels, and `module`, which gives their PTX to `row!`.
macro_rules! half {
    ($half:ident in $folder:literal: $($name:ident),*) => {
        const TWINS: crate::twins::Source = crate::twins::Source {
            file: concat!($folder, ".cu"),
            text: concat!(
                include_str!("../../../corpus/common.cuh"),
                $(include_str!(concat!("../../../corpus/", $folder, "/src/", stringify!($name), ".cu"))),*
            ),
        };

        pub(super) const HALF: super::Half = super::Half {
            name: concat!("corpus_", stringify!($half)),
            first_result: concat!("first_result_", stringify!($half)),
            twins: TWINS,
            cases: &[$(super::Case { name: stringify!($name), twin: TWINS, run: $name::row }),*],
        };

        fn module(rig: &crate::rig::Rig) -> anyhow::Result<&warpsmith::Module> {
            rig.$half.load()
        }
    };
}

mod argument;
pub(crate) mod first_result;
mod held_out;
mod prelude;
mod row;
mod tuned;

use crate::cases::Case;
use crate::twins::Source;

pub(crate) struct Half {
    /// The filter that selects all its rows, and the name of its kernel crate.
    pub(crate) name: &'static str,
    /// The filter that selects the time that it takes to load.
    pub(crate) first_result: &'static str,
    /// All its twins, as one file.
    twins: Source,
    pub(crate) cases: &'static [Case],
}

pub(crate) const HALVES: [Half; 2] = [tuned::HALF, held_out::HALF];

impl Half {
    /// Whether `filter` selects `case`. It must be a whole name, so that a word such as `softmax`
    /// selects nothing here.
    pub(crate) fn selects(&self, filter: &str, case: &Case) -> bool {
        ["corpus", self.name, case.name].contains(&filter)
    }

    pub(crate) fn selects_first_result(&self, filter: &str) -> bool {
        ["first_result", self.first_result].contains(&filter)
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Result;
    use warpsmith::Device;

    use super::HALVES;
    use crate::rig::Rig;
    use crate::twins::Twins;

    fn check_all(device: Device, twins: Option<Twins>) -> Result<()> {
        let rig = Rig::new(device, &[], |ptx| ptx, twins, 0)?;
        let cases = HALVES.iter().flat_map(|half| half.cases);
        let failures: Vec<_> = cases
            .filter_map(|case| Some(format!("{}: {:#}", case.name, (case.run)(&rig).err()?)))
            .collect();
        assert!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    }

    #[test]
    fn every_kernel_agrees_with_the_cpu() -> Result<()> {
        check_all(Device::auto()?, None)
    }

    #[test]
    #[ignore = "needs nvcc"]
    fn every_twin_agrees_with_its_kernel() -> Result<()> {
        let device = Device::auto()?;
        let twins = Twins::compile(&device, HALVES.iter().map(|half| half.twins))?;
        check_all(device, Some(twins))
    }

    #[test]
    fn a_kernels_name_selects_no_other_row() {
        let others = crate::row_names();
        let names: Vec<_> = HALVES.iter().flat_map(|half| half.cases).map(|it| it.name).collect();
        for (index, name) in names.iter().enumerate() {
            assert!(!others.iter().any(|other| other.contains(name)), "{name}");
            assert!(!names[..index].contains(name), "{name}");
        }
    }
}
