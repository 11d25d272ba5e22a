//! Runs operations that touch only registers, which are most of what a warp runs.
//!
//! Such an operation is a few vector instructions, so getting from one to the next must cost little. While all 32 lanes
//! run together, each operation therefore ends by jumping to the next. This *chain* returns to the executor at the first
//! operation of another kind.

use crate::program::{Action, Op};
use crate::registers::{ALL, Mask, Registers, RowIndex};

/// The longest chain. A build that is not optimised calls where others jump, and this bounds its stack.
const MAX_LINKS: usize = 32;

/// The result, and then the inputs.
pub(crate) type Operands = [RowIndex; 4];

/// Runs a link and then the rest of its chain, and returns how many links were left.
type LinkFn = unsafe fn(&mut Registers, &Link, &[Link]) -> usize;

/// Computes the first operand from the others. `lane_fn!` makes one.
#[derive(Clone, Copy)]
pub(crate) struct LaneFn {
    for_lanes: unsafe fn(&mut Registers, &Operands, Mask),
    in_chain: LinkFn,
}

impl LaneFn {
    /// # Safety
    /// The functions must be `unsafe` only for the processor's features that they use, and the host must have those.
    pub(crate) unsafe fn new(
        for_lanes: unsafe fn(&mut Registers, &Operands, Mask),
        in_chain: LinkFn,
    ) -> Self {
        Self { for_lanes, in_chain }
    }

    #[inline(always)]
    pub(crate) fn run(&self, registers: &mut Registers, operands: &Operands, lanes: Mask) {
        // SAFETY: the promise of `new`.
        unsafe { (self.for_lanes)(registers, operands, lanes) }
    }
}

/// An operation's place in a chain.
pub(crate) struct Link {
    run: LinkFn,
    pub(crate) operands: Operands,
}

impl Link {
    pub(crate) fn of(op: &Op) -> Self {
        match (op.guard, &op.action) {
            (None, &Action::Lanes(f, operands)) => Self { run: f.in_chain, operands },
            (None, _) => Self { run: |_, _, rest| rest.len() + 1, operands: Operands::default() },
            (Some(guard), _) => {
                let run = if guard.invert == 0 { skip_at::<0> } else { skip_at::<ALL> };
                Self { run, operands: [guard.slot.into(); 4] }
            }
        }
    }
}

/// Passes over an operation if its guard's predicate is `VALUE`, which lets no lane run. Otherwise the chain ends.
fn skip_at<const VALUE: Mask>(registers: &mut Registers, link: &Link, rest: &[Link]) -> usize {
    if registers.pred(link.operands[0]) == VALUE { go_on(registers, rest) } else { rest.len() + 1 }
}

/// Runs as many of `links` as form a chain, for all 32 lanes, and returns their number.
#[inline(always)]
pub(crate) fn run(registers: &mut Registers, links: &[Link]) -> usize {
    let links = &links[..links.len().min(MAX_LINKS)];
    links.len() - go_on(registers, links)
}

/// Runs the chain that starts `links`, and returns how many of them were left.
#[inline(always)]
pub(crate) fn go_on(registers: &mut Registers, links: &[Link]) -> usize {
    let [link, rest @ ..] = links else { return 0 };
    // SAFETY: a link's function is safe, or has the promise of `LaneFn::new`.
    unsafe { (link.run)(registers, link, rest) }
}

/// Makes a [`LaneFn`], for AVX2 and FMA if the host has them.
macro_rules! lane_fn {
    (|$registers:ident, $operands:pat_param, $mask:ident| $body:expr) => {{
        use $crate::chain::{LaneFn, Link, Operands, go_on};
        use $crate::registers::{ALL, Mask, Registers, has_avx2};
        #[inline(always)]
        fn for_lanes($registers: &mut Registers, $operands: &Operands, $mask: Mask) {
            $body
        }
        #[inline(always)]
        fn in_chain(registers: &mut Registers, link: &Link, rest: &[Link]) -> usize {
            for_lanes(registers, &link.operands, ALL);
            go_on(registers, rest)
        }
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
        fn for_lanes_avx2(registers: &mut Registers, operands: &Operands, mask: Mask) {
            for_lanes(registers, operands, mask);
        }
        #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
        fn in_chain_avx2(registers: &mut Registers, link: &Link, rest: &[Link]) -> usize {
            in_chain(registers, link, rest)
        }
        // SAFETY: all four have safe bodies, and those with features are chosen where the host has them.
        unsafe {
            match has_avx2() {
                true => LaneFn::new(for_lanes_avx2, in_chain_avx2),
                false => LaneFn::new(for_lanes, in_chain),
            }
        }
    }};
}
