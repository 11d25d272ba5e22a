//! The native side: chooses a case's inputs, and records what Rust makes of them.

mod edges;
pub mod grid;
mod rows;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::prelude::rust_2024::*;
use std::sync::{LazyLock, Once};
use std::{format, io, thread_local, vec};

use serde::{Deserialize, Serialize};

pub use self::rows::Coverage;
use crate::tables::{self, Large};
use crate::{Group, Outcome};

/// A case's inputs, and its native results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    /// The case's name.
    pub name: String,
    /// The path of its kernel.
    pub kernel: String,
    /// Its index in its group.
    pub index: u32,
    /// The number of words in a row.
    pub width: usize,
    /// The arguments of each call.
    pub rows: Vec<u64>,
    /// The result of each call.
    pub outcomes: Vec<Outcome>,
    /// The calls that panicked, by row.
    pub panics: BTreeMap<usize, Panic>,
}

/// What a panic said, and where.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Panic {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
    /// The formatted message.
    pub message: String,
}

thread_local! {
    static RECORDING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

impl Record {
    /// Runs the case at `index` of `group`.
    pub fn new(group: &Group, index: usize, coverage: Coverage) -> Self {
        let case = &group.cases[index];
        let (width, rows) = rows::choose(case.arguments, coverage);
        let mut outcomes = vec![Outcome::default(); rows.len() / width];
        let mut panics = BTreeMap::new();
        for (number, (row, outcome)) in rows.chunks(width).zip(&mut outcomes).enumerate() {
            panics.extend(catch(|| (case.run)(row, table(), outcome)).map(|panic| (number, panic)));
        }
        let (name, kernel) = (case.name.to_owned(), format!("{}::run", group.module));
        Self { name, kernel, index: index as u32, width, rows, outcomes, panics }
    }

    /// The arguments of one call.
    pub fn row(&self, number: usize) -> &[u64] {
        &self.rows[number * self.width..][..self.width]
    }
}

/// The table that every case may take as an argument.
pub fn table() -> &'static Large {
    static TABLE: LazyLock<Vec<u128>> = LazyLock::new(|| {
        let word = |index| u128::from(tables::word(index));
        (0..size_of::<Large>() / 16).map(|pair| word(2 * pair) | word(2 * pair + 1) << 64).collect()
    });
    &bytemuck::cast_slice(&TABLE)[0]
}

/// Prints the records of all of a group's cases as JSON, for a program that cannot link to them.
pub fn print_records(group: &Group, coverage: Coverage) -> io::Result<()> {
    let records: Vec<_> =
        (0..group.cases.len()).map(|index| Record::new(group, index, coverage)).collect();
    io::Write::write_all(&mut io::stdout(), &serde_json::to_vec(&records)?)
}

/// Runs `body`, and returns its panic in silence if it has one.
fn catch(body: impl FnOnce()) -> Option<Panic> {
    install_hook();
    RECORDING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    RECORDING.set(false);
    outcome.err().and_then(|_| CAUGHT.take())
}

/// Only a hook learns where a panic happened. Panics outside a case go on to the earlier hook.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| match info.location() {
            Some(place) if RECORDING.get() => {
                let message = info.payload_as_str().unwrap_or_default().to_owned();
                CAUGHT.set(Some(Panic { line: place.line(), column: place.column(), message }));
            }
            _ => earlier(info),
        }));
    });
}
