//! Telling the user which entry a launch took, and why.

use std::sync::LazyLock;
use std::{env, fmt};

use parking_lot::Mutex;
use warpsmith_manifest::{self as manifest, Op, Step};

use super::choice::Guarded;
use super::guard_text::Text;
use crate::module::Prepared;

/// A guard's steps share their operands, so the text for one can be exponentially long.
const DEPTH: u32 = 8;
/// A longer condition would tell nobody anything.
const LONGEST: usize = 160;

/// Which of its kernel's PTX entries a launch took. They give the same results at different speeds.
///
/// It comes from [`Kernel::last_entry`](crate::Kernel::last_entry).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntryTaken {
    /// The entry that serves any launch, with 64-bit indices and its bounds checks.
    General {
        /// Why no faster one would do, as a sentence.
        reason: String,
    },
    /// An entry with 32-bit indices, which keeps some bounds checks that the fitted one leaves to the host.
    Cautious {
        /// Why the fitted one would not do, as a sentence.
        reason: String,
    },
    /// The entry with 32-bit indices, whose bounds checks the host has made where it could.
    Fitted,
    /// A fitted entry in which each thread has more bytes under way: it does the work of several, or
    /// loads neighbouring elements at once.
    Wide,
}

impl fmt::Display for EntryTaken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::General { reason } => write!(f, "the general entry, because {reason}"),
            Self::Cautious { reason } => write!(f, "the cautious entry, because {reason}"),
            Self::Fitted => f.write_str("the fitted entry"),
            Self::Wide => f.write_str("the wide entry"),
        }
    }
}

/// Why a launch does not take a guarded entry.
pub(super) enum Reason {
    /// It fails the guard of the entry with this index.
    Guard(usize),
    Resources,
}

pub(super) fn only_entry(kernel: &manifest::Kernel) -> EntryTaken {
    let reason = match kernel {
        manifest::Kernel { is_unsafe: true, .. } => "the kernel is `unsafe`",
        manifest::Kernel { cooperative: true, .. } => "the kernel has a grid barrier",
        _ => {
            "the kernel has no other, as when it is large, calls through a pointer or is from a debug build"
        }
    };
    EntryTaken::General { reason: reason.to_owned() }
}

/// Prints which entry a kernel takes, if the user has asked for that and it is news.
pub(crate) fn report(kernel: &Prepared, taken: impl FnOnce() -> EntryTaken) {
    static IS_WANTED: LazyLock<bool> =
        LazyLock::new(|| env::var_os("WARPSMITH_EXPLAIN").is_some_and(|value| value != "0"));
    static PRINTED: Mutex<Vec<(String, std::mem::Discriminant<EntryTaken>)>> =
        Mutex::new(Vec::new());
    if *IS_WANTED {
        let (taken, mut printed) = (taken(), PRINTED.lock());
        let news = (kernel.spec.path.clone(), std::mem::discriminant(&taken));
        if !printed.contains(&news) {
            eprintln!("warpsmith: `{}` takes {taken}", news.0);
            printed.push(news);
        }
    }
}

/// As [`report`], for a kernel that has only one entry.
pub(crate) fn report_only_entry(kernel: &Prepared) {
    report(kernel, || only_entry(&kernel.spec));
}

impl Reason {
    /// `values` are those of a guard that has failed.
    pub(super) fn describe(&self, kernel: &Prepared, guarded: &Guarded, values: &[i128]) -> String {
        let Self::Guard(entry) = self else {
            return "a faster one has too many registers or too much shared memory for this block"
                .to_owned();
        };
        let text = Text { steps: &guarded.entries[*entry].1.guard, params: &kernel.spec.params };
        let value = |index: usize| values.get(index).copied().unwrap_or_default();
        match text.steps.get(values.len()) {
            Some(&Step::Size(index)) => format!("`{}` is 2^31 or more", text.param(index)),
            Some(&Step::Op(Op::Sub, left, right)) => {
                let [larger, smaller] = [left, right].map(|side| text.step(side, DEPTH));
                if larger.len() + smaller.len() > LONGEST {
                    return format!(
                        "a faster one could be out of bounds for these values of {}",
                        text.inputs(values.len())
                    );
                }
                let (a, b) = (value(left), value(right));
                format!(
                    "a faster one needs `{larger} >= {smaller}`, and this launch has {a} and {b}"
                )
            }
            _ => format!("`{}` has no value in this launch", text.step(values.len(), DEPTH)),
        }
    }
}
