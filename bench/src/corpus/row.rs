//! The launches of a kernel and its twin, from one description.

use anyhow::{Context, Result};
use warpsmith::{Buffer, Kernel};

use crate::check::Value;
use crate::contest::{Contest, Outcome, Start};
use crate::limits::Work;
use crate::rig::Rig;
use crate::timing::Side;
use crate::twins::Twin;

/// Checks and times a kernel and its twin, which have the same name.
///
/// Both take the listed [arguments](super::argument::Argument) and then the output. That is a slice
/// for `f32[n]`, a view for `f32[rows, columns]`, and three slices for `f32[n; 3]`. The twin then
/// takes the output's extents and the `sizes`, each as an `int`. `start` is what the output holds
/// at first, and the closure gives one element of the result.
macro_rules! row {
    (
        $rig:ident, $name:ident($($arg:ident),*) -> $type:ident[$($extent:expr),+ $(; $parts:tt)?],
        $(start: $start:ident,)? $(sizes: [$($size:ident),*],)?
        cover: $cover:expr, block: $block:expr, tolerance: $tolerance:expr, $expected:expr
    ) => {{
        use $crate::corpus::argument::Argument;
        use warpsmith::RawArg;

        let (extents, cover, block): (&[usize], _, _) = (&[$($extent),+], $cover, $block);
        let ints = [$($extent,)+ $($($size),*)?].map($crate::cases::int);
        let sizes = [$((stringify!($arg), Argument::size(&$arg)),)* $($((stringify!($size), Some($size))),*)?];
        let part: usize = extents.iter().product();
        let row = $crate::corpus::row::Row::<$type> {
            name: stringify!($name),
            size: $crate::corpus::row::describe(extents, &sizes),
            len: part $(* $parts)?,
            start: None$(.or(Some(&$start[..])))?,
            expected: &$expected,
            tolerance: $tolerance,
        };
        $(let $arg = (&$arg, Argument::hold(&$arg, &$rig.device)?);)*
        row.run(
            $rig,
            || Ok(super::module($rig)?.get(super::kernels::$name::$name)?),
            |kernel, out| {
                let launch = kernel.cover(cover).block(block);
                row!(@launch launch($(Argument::rust($arg.0, &$arg.1)?),*) out[$($extent),+ $(; $parts)?] part)
            },
            &|twin, out| {
                let mut args = vec![$(Argument::twin($arg.0, &$arg.1)),*];
                args.extend(out.chunks_mut(part)?.map(RawArg::output));
                args.extend(ints.iter().map(RawArg::value));
                // SAFETY: every twin takes these parameters, and stays within the sizes among them.
                // `every_twin_agrees_with_its_kernel` checks both on the emulator.
                unsafe { twin.cover(cover).block(block).launch(&args, 0) }
            },
        )
    }};
    (@launch $launch:ident($($arg:expr),*) $out:ident[$len:expr] $part:ident) => {
        $launch.launch($($arg,)* $out)
    };
    (@launch $launch:ident($($arg:expr),*) $out:ident[$len:expr; 3] $part:ident) => {{
        let (first, rest) = $out.split_at_mut($part)?;
        let (second, third) = rest.split_at_mut($part)?;
        $launch.launch($($arg,)* first, second, third)
    }};
    (@launch $launch:ident($($arg:expr),*) $out:ident[$($extent:expr),+] $part:ident) => {
        $launch.launch($($arg,)* $out.view_mut([$($extent),+])?)
    };
}

pub(super) use row;

type Launched = warpsmith::Result<()>;

/// The fields are those of a [`Contest`].
pub(super) struct Row<'a, T> {
    pub(super) name: &'static str,
    pub(super) size: String,
    pub(super) len: usize,
    pub(super) start: Option<&'a [T]>,
    pub(super) expected: &'a dyn Fn(usize) -> f64,
    pub(super) tolerance: f64,
}

impl<T: Value> Row<'_, T> {
    pub(super) fn run<P, S>(
        self,
        rig: &Rig,
        find: impl FnOnce() -> Result<Kernel<P, S>>,
        rust: impl Fn(&Kernel<P, S>, &mut Buffer<T>) -> Launched,
        twin: &dyn Fn(&Twin, &mut Buffer<T>) -> Launched,
    ) -> Result<Option<Outcome>> {
        let Self { name, size, len, start, expected, tolerance } = self;
        if let Some(side) = rig.only {
            let mut out = rig.device.zeros(len)?;
            match side {
                Side::Rust => rust(&find()?, &mut out)?,
                Side::Cuda => twin(&rig.twins.as_ref().context("no twins")?.get(name)?, &mut out)?,
            }
            out.to_vec()?;
            return Ok(None);
        }
        let kernel = find()?;
        Contest {
            size,
            work: Work::Unknown,
            len,
            start: start.map_or(Start::Poison, Start::Values),
            expected,
            tolerance,
            registers: kernel.usual_registers(),
            rust: &|out| rust(&kernel, out),
            symbol: name,
            twin,
        }
        .run(rig)
    }
}

/// The output's shape and the other sizes, for the table: `2000 × 3001, count 250`.
pub(super) fn describe(extents: &[usize], sizes: &[(&str, Option<usize>)]) -> String {
    let extents: Vec<_> = extents.iter().map(usize::to_string).collect();
    let sizes = sizes.iter().filter_map(|&(name, size)| Some(format!(", {name} {}", size?)));
    extents.join(" × ") + &sizes.collect::<String>()
}
