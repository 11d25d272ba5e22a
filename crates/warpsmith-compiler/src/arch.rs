//! GPU architectures.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Each architecture, and the lowest PTX version that has both it and all that we emit.
const KNOWN: [(u32, u32); 8] =
    [(75, 63), (80, 70), (86, 71), (87, 74), (89, 78), (90, 78), (100, 86), (120, 87)];

/// The oldest GPU architecture that a module runs on, such as `sm_75`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arch {
    pub(crate) sm: u32,
    pub(crate) ptx_version: u32,
}

/// A name that is no supported architecture.
#[derive(Debug, thiserror::Error)]
#[error("unknown architecture `{0}`; use one of {known}", known = KNOWN.map(|(sm, _)| format!("sm_{sm}")).join(", "))]
pub struct UnknownArch(String);

impl Default for Arch {
    fn default() -> Self {
        let (sm, ptx_version) = KNOWN[0];
        Self { sm, ptx_version }
    }
}

impl FromStr for Arch {
    type Err = UnknownArch;

    fn from_str(name: &str) -> Result<Self, UnknownArch> {
        let mut known = KNOWN.iter().map(|&(sm, ptx_version)| Self { sm, ptx_version });
        known.find(|arch| arch.to_string() == name).ok_or_else(|| UnknownArch(name.to_owned()))
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.sm)
    }
}
