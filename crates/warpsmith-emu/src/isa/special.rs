//! Special registers.

use crate::decode::Decoder;
use crate::exec::Step;
use crate::properties::{MAX_THREADS_PER_SM, MULTIPROCESSORS};
use crate::registers::{Class, Slot, per_lane};
use std::sync::LazyLock;
use std::time::{Instant, SystemTime};

/// How to find a special register's value.
#[derive(Clone, Copy)]
pub(crate) enum Special {
    ThreadIndex(usize),
    /// The same for the whole warp; with the axis, where it has one.
    Uniform(fn(&Step, usize) -> u64, usize),
    OfLane(fn(u64) -> u64),
    /// Nanoseconds, since the Unix epoch or not, shifted right by some bits.
    Time {
        since_epoch: bool,
        shift: u32,
    },
}

impl Special {
    pub(crate) fn named(name: &str, component: Option<&str>) -> Option<Self> {
        if let Some(component) = component {
            let axis = ["x", "y", "z"].iter().position(|&axis| axis == component)?;
            let f: fn(&Step, usize) -> u64 = match name {
                "%tid" => return Some(Self::ThreadIndex(axis)),
                "%ntid" => |step, axis| step.grid.launch.block[axis].into(),
                "%ctaid" => |step, axis| step.block.index[axis].into(),
                "%nctaid" => |step, axis| step.grid.launch.grid[axis].into(),
                "%clusterid" => {
                    |step, axis| (step.block.index[axis] / step.grid.cluster.shape[axis]).into()
                }
                "%nclusterid" => |step, axis| {
                    (step.grid.launch.grid[axis] / step.grid.cluster.shape[axis]).into()
                },
                "%cluster_ctaid" => {
                    |step, axis| (step.block.index[axis] % step.grid.cluster.shape[axis]).into()
                }
                "%cluster_nctaid" => |step, axis| step.grid.cluster.shape[axis].into(),
                _ => return None,
            };
            return Some(Self::Uniform(f, axis));
        }
        let uniform = |f| Self::Uniform(f, 0);
        Some(match name {
            "%laneid" => Self::OfLane(|lane| lane),
            "%lanemask_eq" => Self::OfLane(|lane| 1 << lane),
            "%lanemask_lt" => Self::OfLane(|lane| (1 << lane) - 1),
            "%lanemask_le" => Self::OfLane(|lane| (2 << lane) - 1),
            "%lanemask_gt" => Self::OfLane(|lane| !1 << lane),
            "%lanemask_ge" => Self::OfLane(|lane| !0 << lane),
            "%warpid" => uniform(|step, _| step.warp as u64),
            "%nwarpid" => uniform(|_, _| (MAX_THREADS_PER_SM / 32).into()),
            "%smid" => uniform(|step, _| step.block.number % u64::from(MULTIPROCESSORS)),
            "%nsmid" => uniform(|_, _| MULTIPROCESSORS.into()),
            "%gridid" => uniform(|step, _| step.grid.id),
            "%is_explicit_cluster" => {
                uniform(|step, _| step.grid.function.cluster.is_some().into())
            }
            "%cluster_ctarank" => uniform(|step, _| step.block.rank.into()),
            "%cluster_nctarank" => uniform(|step, _| step.grid.cluster.blocks.into()),
            "%dynamic_smem_size" => uniform(|step, _| step.grid.launch.dynamic_shared_bytes as u64),
            "%total_smem_size" => uniform(|step, _| step.grid.shared_bytes as u64),
            "%envreg1" => uniform(|step, _| step.grid.workspace >> 32),
            "%envreg2" => uniform(|step, _| step.grid.workspace),
            "%clock" | "%clock64" => Self::Time { since_epoch: false, shift: 0 },
            "%clock_hi" => Self::Time { since_epoch: false, shift: 32 },
            "%globaltimer" | "%globaltimer_lo" => Self::Time { since_epoch: true, shift: 0 },
            "%globaltimer_hi" => Self::Time { since_epoch: true, shift: 32 },
            _ => return None,
        })
    }
}

/// Never decreases, even when the system's clock is set back.
fn nanoseconds(since_epoch: bool) -> u64 {
    static START: LazyLock<(Instant, SystemTime)> =
        LazyLock::new(|| (Instant::now(), SystemTime::now()));
    let origin = START.1.duration_since(SystemTime::UNIX_EPOCH).ok().filter(|_| since_epoch);
    (origin.unwrap_or_default() + START.0.elapsed()).as_nanos() as u64
}

impl Decoder<'_, '_> {
    pub(crate) fn emit_special(&mut self, output: Slot, special: Special) {
        self.emit_vectorized(
            #[inline(always)]
            move |step, mask| {
                match special {
                    Special::ThreadIndex(axis) => {
                        let indices = step.grid.thread_indices[step.warp][axis];
                        match output.class {
                            Class::Narrow => step.registers.set_narrow(output, mask, indices),
                            _ => step.registers.set(output, mask, &indices.map(u64::from)),
                        }
                    }
                    Special::Uniform(f, axis) => {
                        let value = f(step, axis);
                        match output.class {
                            Class::Narrow => {
                                step.registers.set_narrow(output, mask, [value as u32; 32])
                            }
                            _ => step.registers.splat(output, mask, value),
                        }
                    }
                    Special::OfLane(f) => {
                        step.registers.set(output, mask, &per_lane(|lane| f(lane as u64)));
                    }
                    Special::Time { since_epoch, shift } => {
                        step.polled(0);
                        step.registers.splat(output, mask, nanoseconds(since_epoch) >> shift);
                    }
                }
                Ok(())
            },
        );
    }
}
