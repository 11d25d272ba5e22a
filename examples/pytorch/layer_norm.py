"""A bf16 layer norm whose kernels are safe Rust, as the PyTorch operator `warpsmith::layer_norm`.

The kernels are built from `kernels/` when this is imported. On a machine without Rust, give the
path of their PTX in `LAYER_NORM_PTX`.
"""

import functools
import math
import os
from pathlib import Path
from typing import NamedTuple

import torch
import warpsmith
from torch import Tensor
from warpsmith.torch import operator

kernels = warpsmith.load(
    os.environ.get("LAYER_NORM_PTX") or Path(__file__).parent / "kernels"
)


class Plan(NamedTuple):
    """The kernels, each with the size of its launch, and the number of floats in the partial sums."""

    forward: warpsmith.Kernel
    backward: warpsmith.Kernel
    parameter_gradients: warpsmith.Kernel
    partials: int


@functools.lru_cache(maxsize=256)
def _plan(rows: int, width: int, is_aligned: bool) -> Plan:
    instance, packs = ("Eight, 8", width // 8) if is_aligned else ("bf16, 1", width)
    # The blocks stride over any further rows. Each thread takes about four packs.
    blocks, threads = min(rows, 1 << 20), 32 * min(max(math.ceil(packs / 128), 1), 16)
    # The rows are split into enough shares to fill a GPU, to sum the parameters' gradients.
    shares = min(max((1 << 19) // max(width, 1), 1), 2048, math.ceil(rows / 8))
    return Plan(
        kernels.forward[instance].grid(blocks).block(threads),
        kernels.backward[instance].grid(blocks).block(threads),
        kernels.parameter_gradients.cover(32 * min(width, 1 << 20)),
        2 * shares * width,
    )


def _plan_for(x: Tensor, a: Tensor, b: Tensor) -> Plan:
    """Moves 16 bytes at a time if all rows of `x` and both other inputs start at a multiple of that."""
    rows, width = x.shape
    bits = 2 * width | 2 * x.stride(0) | x.data_ptr() | a.data_ptr() | b.data_ptr()
    return _plan(rows, width, bits % 16 == 0)


def _forward_outputs(
    x: Tensor, weight: Tensor, bias: Tensor, eps: float
) -> tuple[Tensor, Tensor]:
    if not weight.numel() == bias.numel() == x.size(1):
        raise ValueError(
            "weight and bias must each be as long as the last dimension of x, which is "
            f"{x.size(1)}, but their shapes are {list(weight.shape)} and {list(bias.shape)}"
        )
    return torch.empty_like(x), x.new_empty(x.size(0), 2, dtype=torch.float32)


@operator("warpsmith::layer_norm", outputs=_forward_outputs, kept=1, replay=True)
def _forward(
    x: Tensor, weight: Tensor, bias: Tensor, eps: float, y: Tensor, stats: Tensor
) -> None:
    _plan_for(x, weight, bias).forward(x, weight, bias, eps, y, stats)


def _backward_outputs(
    dy: Tensor, x: Tensor, weight: Tensor, stats: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    return torch.empty_like(x), torch.empty_like(weight), torch.empty_like(weight)


@operator("warpsmith::layer_norm_backward", outputs=_backward_outputs, replay=True)
def _backward(
    dy: Tensor,
    x: Tensor,
    weight: Tensor,
    stats: Tensor,
    dx: Tensor,
    dweight: Tensor,
    dbias: Tensor,
) -> None:
    # Autograd chooses the layout of `dy`: after `sum()`, for one, all its strides are 0.
    dy = dy.contiguous()
    plan = _plan_for(x, weight, dy)
    partials = stats.new_empty(plan.partials)
    plan.backward(dy, x, weight, stats, dx, partials)
    plan.parameter_gradients(partials, dweight, dbias)


@_forward.backward
def _gradients(
    dy: Tensor, x: Tensor, weight: Tensor, stats: Tensor
) -> tuple[Tensor, ...]:
    return _backward(dy, x, weight, stats)


def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, eps: float = 1e-5) -> Tensor:
    """Normalises the last dimension of `x`. All three tensors are bf16, and on one device."""
    if x.dim() == 2:
        y: Tensor = _forward(x, weight, bias, eps)
        return y
    if x.dim() == 0:
        raise ValueError("there is no last dimension of x to normalise")
    matrix = x.reshape(math.prod(x.shape[:-1]), x.size(-1))
    return layer_norm(matrix, weight, bias, eps).view(x.shape)
