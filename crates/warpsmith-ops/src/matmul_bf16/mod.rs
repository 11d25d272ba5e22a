//! The `bf16` matrix product.

mod hopper;
#[cfg(test)]
mod tests;

use warpsmith::{BufferView, BufferViewMut, SharedLen, Stream};
use warpsmith_device::bf16;
use warpsmith_ops_kernels::library::matmul_bf16::{ampere, turing};

use self::hopper::Tiling;
use crate::matmul::extents;
use crate::{Ops, Result};

type Factor<'a> = BufferView<'a, bf16, 2>;
type Product<'a> = BufferViewMut<'a, bf16, 2>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    Turing,
    Ampere,
    Hopper(Tiling),
}

/// Has the driver compile the modules for later architectures now, so that no product waits for that.
pub(crate) fn load(module: &warpsmith::Module) -> Result<()> {
    let capability = module.device().info().compute_capability;
    if capability >= (8, 0) {
        module.get(ampere::matmul_bf16_ampere)?;
    }
    if capability == (9, 0) {
        hopper::load(module)?;
    }
    Ok(())
}

impl Ops {
    /// Sets `c` to the product of `a` and `b`, summed in `f32` and rounded once.
    ///
    /// It is fastest on a Hopper GPU, when every row of all three starts at a multiple of 16 bytes,
    /// and the width of `c` is a multiple of 8.
    #[doc(alias = "cublasGemmEx")]
    pub fn matmul_bf16(
        &self,
        stream: &Stream,
        a: BufferView<'_, bf16, 2>,
        b: BufferView<'_, bf16, 2>,
        mut c: BufferViewMut<'_, bf16, 2>,
    ) -> Result<()> {
        if let [0, _, _] | [_, _, 0] = extents(a.shape(), b.shape(), c.shape())? {
            return Ok(());
        }
        let method = self.choose(a, b, &mut c);
        self.multiply(method, stream, a, b, c)
    }

    fn choose(&self, a: Factor<'_>, b: Factor<'_>, c: &mut Product<'_>) -> Method {
        let info = self.device().info();
        match info.compute_capability {
            (9, 0) if hopper::suits_tma(a, b, c) => {
                Method::Hopper(Tiling::best(c.shape(), info.multiprocessors))
            }
            (8.., _) => Method::Ampere,
            _ => Method::Turing,
        }
    }

    /// Launches the product by `method`. The shapes must agree, `c` must not be empty, and the
    /// method must suit the device and the views.
    fn multiply(
        &self,
        method: Method,
        stream: &Stream,
        a: Factor<'_>,
        b: Factor<'_>,
        mut c: Product<'_>,
    ) -> Result<()> {
        let ([m, k], [_, n], strides) = (a.shape(), b.shape(), c.strides());
        match method {
            Method::Hopper(tiling) => tiling.launch(&self.module, stream, a, b, c)?,
            Method::Ampere => {
                let kernel = self.module.get(ampere::matmul_bf16_ampere)?;
                let launch =
                    kernel.grid(m.div_ceil(ampere::TILE) * n.div_ceil(ampere::TILE)).stream(stream);
                // SAFETY: the stride is `c`'s, and the grid and the ring are those that it asks for.
                unsafe {
                    launch.launch(a, b, c.as_slice_mut(), strides[0], SharedLen(ampere::STAGES))
                }?;
            }
            Method::Turing => {
                let (kernel, [height, width]) =
                    (self.module.get(turing::matmul_bf16_turing)?, turing::TILE);
                let most = height * self.device().info().max_grid[1] as usize;
                for rows in (0..m).step_by(most).map(|top| top..m.min(top + most)) {
                    let launch = kernel
                        .grid((n.div_ceil(width), rows.len().div_ceil(height)))
                        .stream(stream);
                    let whole = c.as_slice_mut().view_strided_mut([m, n], strides)?;
                    launch.launch(
                        a.window([rows.clone(), 0..k])?,
                        b,
                        whole.window([rows, 0..n])?,
                    )?;
                }
            }
        }
        Ok(())
    }
}
