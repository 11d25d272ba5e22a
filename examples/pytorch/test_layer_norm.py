"""The operator against PyTorch's layer norm in float64. Without a GPU, the emulator runs it."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest
import torch
from layer_norm import layer_norm
from torch import Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")

Norm = Callable[[Tensor, Tensor, Tensor], Tensor]


def operands(*shape: int) -> list[Tensor]:
    """x, weight, bias and dy."""
    shapes = shape, shape[-1:], shape[-1:], shape
    return [torch.randn(s, device=DEVICE, dtype=torch.bfloat16) for s in shapes]


def both_passes(norm: Norm, tensors: Sequence[Tensor]) -> list[Tensor]:
    inputs = [tensor.detach().requires_grad_() for tensor in tensors[:3]]
    y = norm(*inputs)
    return [y.detach(), *torch.autograd.grad(y, inputs, tensors[3])]


def check(results: Sequence[Tensor], tensors: Sequence[Tensor]) -> None:
    def reference(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return torch.nn.functional.layer_norm(x, x.shape[-1:]) * weight + bias

    exact = both_passes(reference, [tensor.double() for tensor in tensors])
    for got, expected in zip(results, exact, strict=True):
        assert got.dtype == torch.bfloat16
        # Half a bf16 step, and the f32 error of sums that cancel.
        slack = 1e-4 * max(expected.abs().max().item() if expected.numel() else 0, 0.01)
        torch.testing.assert_close(got.double(), expected, rtol=2**-8, atol=slack)


LARGE = [(1000, 1001), (4096, 4096), (3, 100_003), (2, 1 << 21), ((1 << 20) + 5, 8)]


@pytest.mark.parametrize(
    "shape",
    [(0, 64), (4, 0), (1,), (3, 7), (2, 5, 768), (19, 1001)]
    + [pytest.param(shape, marks=needs_gpu) for shape in LARGE],
    ids=str,
)
def test_shapes(shape: tuple[int, ...]) -> None:
    torch.manual_seed(0)
    tensors = operands(*shape)
    check(both_passes(layer_norm, tensors), tensors)


@needs_gpu
def test_calls_that_are_replayed() -> None:
    for shape in [(64, 768), (37, 101)] * 12:
        tensors = operands(*shape)
        check(both_passes(layer_norm, tensors), tensors)


def test_rows_with_gaps_between_them() -> None:
    for pitch in 72, 67:
        tensors = operands(9, 64)
        tensors[0] = operands(9, pitch)[0][:, :64]
        check(both_passes(layer_norm, tensors), tensors)


def test_both_passes_compile_to_one_graph() -> None:
    # On a CPU, the usual back end would need a C++ compiler.
    backend = "inductor" if DEVICE == "cuda" else "aot_eager"
    compiled = torch.compile(layer_norm, fullgraph=True, dynamic=True, backend=backend)
    for shape in (2, 5, 24), (3, 7, 33):
        tensors = operands(*shape)
        check(both_passes(compiled, tensors), tensors)


def test_tensors_off_a_16_byte_boundary() -> None:
    for shifted in range(4):
        tensors = operands(33, 64)
        tensor = tensors[shifted]
        room = tensor.new_empty(tensor.numel() + 1)
        tensors[shifted] = room[1:].view_as(tensor).copy_(tensor)
        check(both_passes(layer_norm, tensors), tensors)


def test_an_expanded_gradient() -> None:
    tensors = operands(16, 40)
    tensors[3] = tensors[3][:1].expand(16, 40)
    check(both_passes(layer_norm, tensors), tensors)


@needs_gpu
def test_work_goes_to_the_current_stream_and_is_not_waited_for() -> None:
    tensors, side = operands(64, 256), torch.cuda.Stream()
    late = [torch.zeros_like(tensor) for tensor in tensors]
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        both_passes(layer_norm, late)
        torch.cuda._sleep(1 << 30)
        for target, source in zip(late, tensors, strict=True):
            target.copy_(source)
        results = both_passes(layer_norm, late)
    assert not side.query()
    side.synchronize()
    check(results, tensors)


@needs_gpu
def test_a_graph_replays_both_passes_on_new_values() -> None:
    for shape in (128, 1024), (37, 101):
        tensors, graph = operands(*shape), torch.cuda.CUDAGraph()
        both_passes(layer_norm, tensors)
        with torch.cuda.graph(graph):
            results = both_passes(layer_norm, tensors)
        for _ in range(3):
            for tensor in tensors:
                tensor.normal_()
            graph.replay()
            check(results, tensors)
        # Or the next capture would record that they are freed.
        del results


@needs_gpu
def test_the_first_call_may_be_captured() -> None:
    program = (
        "import torch, layer_norm\n"
        "x = torch.tensor([1., 3.], device='cuda', dtype=torch.bfloat16)\n"
        "graph = torch.cuda.CUDAGraph()\n"
        "with torch.cuda.graph(graph): y = layer_norm.layer_norm(x, x, x)\n"
        "graph.replay(); print([round(it) for it in y.tolist()])"
    )
    command, here = [sys.executable, "-c", program], Path(__file__).parent
    run = subprocess.run(command, cwd=here, capture_output=True, text=True, check=False)
    assert run.stdout == "[0, 6]\n", run.stderr


def test_the_operator_keeps_pytorchs_rules() -> None:
    inputs = [tensor.requires_grad_() for tensor in operands(6, 24)[:3]]
    torch.library.opcheck(torch.ops.warpsmith.layer_norm, (*inputs, 1e-5))


def test_tensors_that_it_cannot_take() -> None:
    x, weight, bias, _ = operands(8, 8)
    for arguments, error, message in [
        ((x.float(), weight, bias), TypeError, "`x` .* array of `f32`"),
        ((x, weight, bias.half()), TypeError, "`bias` .* array of `f16`"),
        ((x[0, 0], weight, bias), ValueError, "last dimension of x"),
        ((x, weight[:7], bias), ValueError, r"shapes are \[7\]"),
        ((x.t(), weight, bias), ValueError, "`x` .* contiguous copy"),
        ((x, weight, x[:, 0]), ValueError, "`bias` .* contiguous copy"),
    ]:
        with pytest.raises(error, match=message):
            layer_norm(*arguments)
