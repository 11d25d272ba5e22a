//! Reads a file test's `launch:` lines, and the parts of its `kernel:` line whose types are in
//! `warpsmith-abi`, which has no need of serde otherwise.

use std::fmt::Debug;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use warpsmith_abi::description::Floats;
use warpsmith_abi::{Class, Part};

use crate::kernel::Input;

/// A launch to try the entry's guard on. The output says whether the guard admits or refuses it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Launch {
    /// What the output calls it.
    pub(super) name: String,
    pub(super) grid: [u32; 3],
    pub(super) block: [u32; 3],
    /// The value of each PTX parameter.
    pub(super) params: Vec<u64>,
}

fn variant<T: Copy + Debug, E: Error>(all: &[T], name: &str) -> Result<T, E> {
    let found = all.iter().copied().find(|it| format!("{it:?}") == name);
    found.ok_or_else(|| E::custom(format!("`{name}` is not one of {all:?}")))
}

pub(crate) fn floats<'a, D: Deserializer<'a>>(json: D) -> Result<Floats, D::Error> {
    variant(Floats::ALL, &String::deserialize(json)?)
}

/// Each input is `[name, class, size, alignment]`. One of 8 bytes that is a `Value` counts as a size.
pub(crate) fn inputs<'a, D: Deserializer<'a>>(json: D) -> Result<Vec<Input>, D::Error> {
    let input = |(name, class, size, align): (String, String, usize, usize)| {
        let class = variant(Class::ALL, &class)?;
        Ok(Input {
            name,
            part: Part { class, size, align },
            is_size: class == Class::Value && size == 8,
            held: None,
        })
    };
    Vec::deserialize(json)?.into_iter().map(input).collect()
}
