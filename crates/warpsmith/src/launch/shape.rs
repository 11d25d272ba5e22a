//! Turning the shape that was asked for into a grid and a block that the kernel and device allow.

use crate::DeviceInfo;

const AXES: [char; 3] = ['x', 'y', 'z'];
/// Kernels count threads in 64 bits, and add a count to an index below 2^63 without a check.
const MAX_GRID_THREADS: u128 = 1 << 63;

/// What a kernel demands of its blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockRules {
    pub declared: Option<[u32; 3]>,
    /// The declared bound, or what the kernel's registers allow if that is known and less.
    pub max_threads: u32,
    pub whole_warps: bool,
    pub cluster: Option<[u32; 3]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub in_threads: bool,
    pub dimensions: usize,
    pub extents: [i128; 3],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Request {
    pub size: Option<Size>,
    pub block: Option<[i128; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    /// The grid, which is empty if an extent is 0.
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

impl Shape {
    pub(super) fn blocks(&self) -> u128 {
        volume(self.grid)
    }

    pub(super) fn threads_per_block(&self) -> u32 {
        volume(self.block) as u32
    }
}

fn volume(extents: [u32; 3]) -> u128 {
    extents.iter().map(|&extent| u128::from(extent)).product()
}

impl Request {
    /// Computes the grid and the block. The error is the reason why the launch is refused.
    pub(super) fn resolve(&self, info: &DeviceInfo, rules: &BlockRules) -> Result<Shape, String> {
        let size = self.size.ok_or("it has no size: call `cover` or `grid`")?;
        let block =
            self.block.unwrap_or_else(|| rules.default_block(size.dimensions).map(i128::from));
        let block = rules.check(info, block)?;
        let mut grid = [0; 3];
        for axis in 0..3 {
            let Ok(extent) = u64::try_from(size.extents[axis]) else {
                return Err(format!("its size {:?} is negative", &size.extents[..size.dimensions]));
            };
            // A division is slow beside the rest of a launch, and most axes need none.
            let divide = size.in_threads && extent > 1;
            let mut blocks = if divide { extent.div_ceil(block[axis].into()) } else { extent };
            let (most, name) = (info.max_grid[axis], AXES[axis]);
            if let Some(cluster) = rules.cluster {
                let whole =
                    blocks.div_ceil(cluster[axis].into()).saturating_mul(cluster[axis].into());
                if whole != blocks && !size.in_threads {
                    return Err(format!(
                        "it runs in clusters of {cluster:?}, which do not divide {blocks} blocks along {name}"
                    ));
                }
                blocks = whole;
            }
            if blocks > most.into() && !size.extents.contains(&0) {
                return Err(format!(
                    "{blocks} blocks along {name} exceed the device's limit of {most}"
                ));
            }
            grid[axis] = blocks.min(most.into()) as u32;
        }
        let threads = volume(grid) * volume(block);
        if threads > MAX_GRID_THREADS {
            return Err(format!("{threads} threads in a grid exceed the limit of 2^63"));
        }
        Ok(Shape { grid, block })
    }
}

impl BlockRules {
    fn default_block(&self, dimensions: usize) -> [u32; 3] {
        if let Some(declared) = self.declared {
            return declared;
        }
        let mut block = [[256, 1, 1], [16, 16, 1], [8, 8, 4]][dimensions - 1];
        // Neighbours along x share memory transactions, so the other axes shrink first.
        for axis in (0..3).rev() {
            while block[axis] > 1 && volume(block) > self.max_threads.into() {
                block[axis] /= 2;
            }
        }
        block
    }

    #[inline(always)]
    pub(super) fn check(&self, info: &DeviceInfo, block: [i128; 3]) -> Result<[u32; 3], String> {
        if block.iter().any(|&extent| extent < 1) {
            return Err(format!("a block of {block:?} has no threads"));
        }
        // Clamped above any device's limit, so that the product needs no 128-bit arithmetic.
        let [x, y, z] = block.map(|extent| extent.min(1 << 20) as u64);
        let (threads, most) = (x * y * z, info.max_threads_per_block);
        if threads > most.into() {
            let threads = block.iter().fold(1u128, |n, &extent| n.saturating_mul(extent as u128));
            return Err(format!("{threads} threads a block exceed the device's limit of {most}"));
        }
        let block = [x as u32, y as u32, z as u32];
        if let Some(axis) = (0..3).find(|&axis| block[axis] > info.max_block[axis]) {
            let (extent, most, name) = (block[axis], info.max_block[axis], AXES[axis]);
            return Err(format!(
                "{extent} threads along {name} exceed the device's limit of {most}"
            ));
        }
        if let Some(declared) = self.declared.filter(|&declared| declared != block) {
            return Err(format!("it declares a block of {declared:?}, but was given {block:?}"));
        }
        if threads > self.max_threads.into() {
            return Err(format!(
                "{threads} threads a block exceed the {} that its `max_threads` or its registers allow",
                self.max_threads
            ));
        }
        if self.whole_warps && !(threads as u32).is_multiple_of(info.warp_size) {
            return Err(format!(
                "it uses full-warp operations, so a block needs a multiple of {} threads, not {threads}",
                info.warp_size
            ));
        }
        Ok(block)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Device, Selector};

    const FREE: BlockRules =
        BlockRules { declared: None, max_threads: 1024, whole_warps: false, cluster: None };

    fn resolve(
        rules: BlockRules,
        in_threads: bool,
        extents: &[i128],
        block: Option<[i128; 3]>,
    ) -> Result<Shape, String> {
        let dimensions = extents.len();
        let extents = [0, 1, 2].map(|axis| extents.get(axis).copied().unwrap_or(1));
        let request = Request { size: Some(Size { in_threads, dimensions, extents }), block };
        request.resolve(Device::open(Selector::Emu(0)).unwrap().info(), &rules)
    }

    #[test]
    fn cover_rounds_up_with_a_default_block() {
        let cover = |rules, extents| resolve(rules, true, extents, None).map(|s| (s.grid, s.block));
        assert_eq!(cover(FREE, &[257]), Ok(([2, 1, 1], [256, 1, 1])));
        assert_eq!(cover(FREE, &[17, 16]), Ok(([2, 1, 1], [16, 16, 1])));
        assert_eq!(cover(FREE, &[8, 9, 9]), Ok(([1, 2, 3], [8, 8, 4])));
        let bounded = BlockRules { max_threads: 100, ..FREE };
        assert_eq!(cover(bounded, &[16, 16]), Ok(([1, 4, 1], [16, 4, 1])));
        let declared = BlockRules { declared: Some([4, 4, 4]), ..FREE };
        assert_eq!(cover(declared, &[9]), Ok(([3, 1, 1], [4, 4, 4])));
        let clustered = BlockRules { cluster: Some([2, 3, 1]), ..FREE };
        assert_eq!(cover(clustered, &[33, 1]), Ok(([4, 3, 1], [16, 16, 1])));
        assert_eq!(resolve(FREE, true, &[0, 1 << 40], None).unwrap().blocks(), 0);
    }

    #[test]
    fn each_limit_has_its_message() {
        let largest = [i32::MAX.into(), 65_535, 65_535];
        let cases: [(BlockRules, &[i128], [i128; 3], &str); 11] = [
            (FREE, &[1], [1025, 1, 1], "1025 threads a block exceed the device's limit of 1024"),
            (FREE, &[1], [1 << 63; 3], "exceed the device's limit of 1024"),
            (FREE, &[1], [1, 1, 65], "65 threads along z"),
            (FREE, &[1], [0, 1, 1], "no threads"),
            (FREE, &[-1], [1, 1, 1], "negative"),
            (FREE, &[1, 65_536], [1, 1, 1], "65536 blocks along y"),
            (FREE, &largest, [2, 1, 1], "2^63"),
            (BlockRules { declared: Some([8, 8, 1]), ..FREE }, &[1], [64, 1, 1], "declares"),
            (BlockRules { max_threads: 64, ..FREE }, &[1], [65, 1, 1], "max_threads"),
            (BlockRules { whole_warps: true, ..FREE }, &[1], [16, 3, 1], "multiple of 32"),
            (BlockRules { cluster: Some([2, 1, 1]), ..FREE }, &[3], [1, 1, 1], "clusters"),
        ];
        for (rules, grid, block, expected) in cases {
            let reason = resolve(rules, false, grid, Some(block)).unwrap_err();
            assert!(reason.contains(expected), "{reason}");
        }
        assert!(resolve(FREE, false, &largest, Some([1, 1, 1])).is_ok());
    }
}
