//! The workarounds for other compilers' faults that can be turned off, to show what each prevents.

use std::str::FromStr;

/// A rewrite without which LLVM or `ptxas` gives wrong code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Workaround {
    /// See `passes/extensions.rs`.
    NarrowIndices,
    /// See `passes/ptxas/negation.rs`.
    ShortNegation,
    /// See `passes/ptxas/parameters.rs`.
    ByteParameters,
    /// See `passes/ptxas/stores.rs`.
    NarrowStores,
    /// See `passes/ptxas/booleans.rs`.
    FlagConversions,
    /// See `passes/ptxas/extremes.rs`.
    NegatedExtremes,
}

impl Workaround {
    pub(crate) const ALL: [Self; 6] = [
        Self::NarrowIndices,
        Self::ShortNegation,
        Self::ByteParameters,
        Self::NarrowStores,
        Self::FlagConversions,
        Self::NegatedExtremes,
    ];

    /// Whether this is among the `disabled` names of a job.
    pub(crate) fn is_in(self, disabled: &[String]) -> bool {
        disabled.iter().any(|name| name == self.name())
    }

    fn name(self) -> &'static str {
        match self {
            Self::NarrowIndices => "narrow-indices",
            Self::ShortNegation => "short-negation",
            Self::ByteParameters => "byte-parameters",
            Self::NarrowStores => "narrow-stores",
            Self::FlagConversions => "flag-conversions",
            Self::NegatedExtremes => "negated-extremes",
        }
    }
}

impl FromStr for Workaround {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|known| known.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            format!("no pass that can be turned off is called `{name}`; use one of {known}")
        })
    }
}
