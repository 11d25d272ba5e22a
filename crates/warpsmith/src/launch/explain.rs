//! Telling the user which entry a launch took, and why.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::{env, fmt};

use parking_lot::Mutex;
use warpsmith_device::abi::Kind;
use warpsmith_manifest::{self as manifest, Op, Step};

use super::choice::Guarded;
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
    /// The guard of the entry with this index has only these values.
    Guard(usize, Vec<i128>),
    Resources,
}

pub(super) fn only_entry(kernel: &manifest::Kernel) -> EntryTaken {
    let reason = match kernel {
        manifest::Kernel { is_unsafe: true, .. } => "the kernel is `unsafe`",
        manifest::Kernel { cooperative: true, .. } => "the kernel has a grid barrier",
        _ => {
            "the kernel has no other: it is large, calls through a pointer or is from a debug build"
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
    pub(super) fn describe(&self, kernel: &Prepared, guarded: &Guarded) -> String {
        let Self::Guard(entry, values) = self else {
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

/// Writes a guard's steps as Rust would.
struct Text<'a> {
    steps: &'a [Step],
    params: &'a [manifest::Param],
}

impl Text<'_> {
    fn step(&self, index: usize, depth: u32) -> String {
        let axis = |axis: usize| ["x", "y", "z"].get(axis).unwrap_or(&"?");
        let (op, left, right) = match self.steps.get(index).filter(|_| depth > 0) {
            Some(Step::Number(number)) => return number.to_string(),
            Some(&(Step::Param(index) | Step::Size(index))) => return self.param(index),
            Some(&Step::Field { param, offset, .. }) => return self.field(param, offset as u64),
            Some(&Step::Grid(index)) => return format!("grid.{}", axis(index)),
            Some(&Step::Block(index)) => return format!("block.{}", axis(index)),
            Some(&Step::Op(op, left, right)) => (op, left, right),
            None => return "…".to_owned(),
        };
        let operand = |index: usize, binds: u8| match self.steps.get(index) {
            Some(&Step::Op(inner, ..)) if symbol(inner).is_some_and(|it| it.1 < binds) => {
                format!("({})", self.step(index, depth - 1))
            }
            _ => self.step(index, depth - 1),
        };
        match symbol(op) {
            Some((symbol, binds)) => {
                let is_associative = matches!(op, Op::Add);
                format!(
                    "{} {symbol} {}",
                    operand(left, binds),
                    operand(right, binds + u8::from(!is_associative))
                )
            }
            None if op == Op::Bits => format!("bits({})", operand(left, 0)),
            None => format!(
                "{}({}, {})",
                format!("{op:?}").to_lowercase(),
                operand(left, 0),
                operand(right, 0)
            ),
        }
    }

    /// A list of the launch's numbers that a step depends on.
    fn inputs(&self, last: usize) -> String {
        let (mut needed, mut names) = (BTreeSet::from([last]), BTreeSet::new());
        while let Some(index) = needed.pop_last() {
            match self.steps.get(index) {
                Some(&Step::Op(_, left, right)) => {
                    needed.extend([left, right].into_iter().filter(|&it| it < index))
                }
                Some(Step::Number(_)) | None => {}
                Some(_) => _ = names.insert(format!("`{}`", self.step(index, 1))),
            }
        }
        Vec::from_iter(names).join(", ")
    }

    /// The Rust parameter that a PTX parameter is a part of, and which part it is.
    fn owner(&self, mut index: usize) -> Option<(&manifest::Param, Kind, usize)> {
        for param in self.params {
            let kind = Kind::from_name(&param.kind)?;
            let count = kind.ptx_params(param.rank.min(3) as usize, param.element.size as usize);
            match index.checked_sub(count) {
                Some(later) => index = later,
                None => return Some((param, kind, index)),
            }
        }
        None
    }

    fn param(&self, index: usize) -> String {
        let Some((manifest::Param { name, rank, .. }, kind, part)) = self.owner(index) else {
            return format!("parameter {index}");
        };
        match (kind, part) {
            (Kind::DynamicShared, 0) => format!("{name}.offset"),
            (_, 0) => name.clone(),
            (Kind::View | Kind::DisjointView, _) if part <= *rank as usize => {
                format!("{name}.shape()[{}]", part - 1)
            }
            (Kind::View | Kind::DisjointView, _) => {
                format!("{name}.strides[{}]", part - 1 - *rank as usize)
            }
            (Kind::DisjointStrided, 2) => format!("{name}.stride"),
            _ => format!("{name}.len()"),
        }
    }

    fn field(&self, index: usize, mut offset: u64) -> String {
        let (mut path, mut fields) =
            (self.param(index), self.owner(index).map_or(&[][..], |it| &it.0.element.fields));
        while let Some(field) =
            fields.iter().find(|it| offset.checked_sub(it.offset).is_some_and(|at| at < it.size))
        {
            (path, fields, offset) =
                (format!("{path}.{}", field.name), &field.fields, offset - field.offset);
        }
        if offset == 0 { path } else { format!("{path} at byte {offset}") }
    }
}

/// An operator, and how tightly it binds.
fn symbol(op: Op) -> Option<(&'static str, u8)> {
    Some(match op {
        Op::Shl => ("<<", 1),
        Op::Add => ("+", 2),
        Op::Sub | Op::Difference => ("-", 2),
        Op::Mul => ("*", 3),
        Op::Div => ("/", 3),
        Op::Rem => ("%", 3),
        _ => return None,
    })
}
