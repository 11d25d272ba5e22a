//! Naming a device, in text and in the environment.

use std::str::FromStr;
use std::{env, fmt};

use crate::backend::cuda::Cuda;
use crate::{DeviceKind, Error, Result};

const MAX_EMULATORS: usize = 64;

/// Which device to open. As text: `auto`, `cuda`, `cuda:N`, `emu` or `emu:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Selector {
    /// The first GPU, or the emulator if there is no driver or no GPU. A driver that is installed
    /// but does not work is an error.
    #[default]
    Auto,
    /// The GPU with this number.
    Cuda(usize),
    /// The emulator with this number. `WARPSMITH_EMU_DEVICES` says how many there are (default 1).
    Emu(usize),
}

impl Selector {
    /// The selector in `WARPSMITH_DEVICE`, or `Auto` if that is unset or empty.
    pub fn from_env() -> Result<Self> {
        let expected = "auto, cuda, cuda:N, emu or emu:N";
        Ok(variable("WARPSMITH_DEVICE", expected, |text| text.parse().ok())?.unwrap_or_default())
    }

    /// The kind and number selected, and how many devices of that kind there are.
    pub(crate) fn resolve(self) -> Result<(DeviceKind, usize, usize)> {
        match self {
            Self::Auto => match Self::Cuda(0).resolve() {
                Err(Error::NoGpu { reason }) if !cfg!(feature = "emulator") => {
                    Err(Error::NoEmulator { no_gpu: Some(reason) })
                }
                Err(Error::NoGpu { .. }) => Self::Emu(0).resolve(),
                result => result,
            },
            Self::Cuda(ordinal) => Ok((DeviceKind::Cuda, ordinal, Cuda::count()?)),
            Self::Emu(_) if !cfg!(feature = "emulator") => Err(Error::NoEmulator { no_gpu: None }),
            Self::Emu(ordinal) => {
                let parse =
                    |text: &str| text.parse().ok().filter(|n| (1..=MAX_EMULATORS).contains(n));
                let count = variable("WARPSMITH_EMU_DEVICES", "a number from 1 to 64", parse)?;
                Ok((DeviceKind::Emulator, ordinal, count.unwrap_or(1)))
            }
        }
    }
}

fn variable<T>(
    name: &'static str,
    expected: &'static str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>> {
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let value = value.to_string_lossy().into_owned();
    parse(&value).map(Some).ok_or(Error::InvalidVariable { name, value, expected })
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, number) = text.split_once(':').unwrap_or((text, "0"));
        match (kind, number.parse()) {
            _ if text == "auto" => Ok(Self::Auto),
            ("cuda", Ok(ordinal)) => Ok(Self::Cuda(ordinal)),
            ("emu", Ok(ordinal)) => Ok(Self::Emu(ordinal)),
            _ => Err(Error::InvalidSelector { text: text.into() }),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cuda(ordinal) => write!(f, "cuda:{ordinal}"),
            Self::Emu(ordinal) => write!(f, "emu:{ordinal}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_every_form_and_nothing_else() {
        for (text, selector) in [
            ("auto", Selector::Auto),
            ("cuda", Selector::Cuda(0)),
            ("cuda:3", Selector::Cuda(3)),
            ("emu", Selector::Emu(0)),
            ("emu:1", Selector::Emu(1)),
        ] {
            assert_eq!(text.parse::<Selector>().unwrap(), selector);
            assert_eq!(selector.to_string().parse::<Selector>().unwrap(), selector);
        }
        for text in ["", "gpu", "auto:0", "cuda:", "cuda:-1", "emu:1:2", "CUDA"] {
            assert!(
                matches!(text.parse::<Selector>(), Err(Error::InvalidSelector { .. })),
                "{text}"
            );
        }
    }
}
