//! GPU architectures.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use warpsmith_ptx::{Target, Version};

/// The compute capabilities that a crate can be built for.
const KNOWN: [u32; 8] = [75, 80, 86, 87, 89, 90, 100, 120];

/// The PTX version of CUDA 12.0, which the runtime needs anyway.
const LEAST_VERSION: Version = Version(8, 0);

/// The oldest GPU architecture that a module runs on, such as `sm_75`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arch {
    /// The compute capability, as in 75.
    pub sm: u32,
    /// It has instructions that later architectures lack, as `sm_90a` does. Only a kernel can ask
    /// for such a one.
    pub exact: bool,
}

/// A name that is no supported architecture.
#[derive(Debug, thiserror::Error)]
#[error("unknown architecture `{0}`; use one of {known}", known = KNOWN.map(|sm| format!("sm_{sm}")).join(", "))]
pub struct UnknownArch(String);

impl Arch {
    /// The architecture as a PTX module's `.target`.
    pub fn target(self) -> Target {
        Target { sm: self.sm, specific: self.exact }
    }

    /// The version of its modules, unless their inline assembly needs a later one.
    pub fn ptx_version(self) -> Version {
        self.target().first_version().map_or(LEAST_VERSION, |first| first.max(LEAST_VERSION))
    }

    /// The first architecture that a kernel can ask for and that has the features of `least`.
    pub fn first_with(least: Target) -> Option<Self> {
        let all = KNOWN.map(|sm| Self { sm, exact: false }).into_iter();
        all.chain(Self::of_kernel("sm_90a")).find(|arch| arch.target().provides(least))
    }

    /// The architecture that `#[kernel(arch = …)]` names.
    pub fn of_kernel(name: &str) -> Result<Self, UnknownArch> {
        match name {
            "sm_90a" => Ok(Self { exact: true, ..Self::from_str("sm_90")? }),
            _ => name.parse(),
        }
    }
}

impl Default for Arch {
    fn default() -> Self {
        Self { sm: KNOWN[0], exact: false }
    }
}

impl FromStr for Arch {
    type Err = UnknownArch;

    fn from_str(name: &str) -> Result<Self, UnknownArch> {
        let mut known = KNOWN.iter().map(|&sm| Self { sm, exact: false });
        known.find(|arch| arch.to_string() == name).ok_or_else(|| UnknownArch(name.to_owned()))
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target().fmt(f)
    }
}
