"""`warpsmith.torch`. `examples/pytorch` tests an operator with several outputs."""

import copy
from typing import Any

import pytest
from warpsmith import Kernels

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch.fx.experimental.proxy_tensor import make_fx
from warpsmith.torch import operator

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def register(name: str, kernels: Kernels) -> Any:
    def zeros(x: Tensor, gain: float = 2.0) -> Tensor:
        return x.new_zeros(x.shape)

    @operator(name, outputs=zeros)
    def scale(x: Tensor, gain: float, y: Tensor) -> None:
        kernels.saxpy.cover(x.numel())(gain, x.contiguous(), y)

    return scale


@pytest.fixture(scope="module")
def scale(kernels: Kernels) -> Any:
    scale = register("tests::scale", kernels)
    scale.backward(lambda dy, gain: scale(dy, gain))
    return scale


@pytest.fixture
def x() -> Tensor:
    return torch.arange(3.0, device=DEVICE, requires_grad=True)


@pytest.mark.parametrize("backend", [None, "aot_eager", "inductor"])
def test_both_passes(scale: Any, x: Tensor, backend: str | None) -> None:
    if backend == "inductor" and DEVICE == "cpu":
        pytest.skip("needs a GPU")

    def function(x: Tensor) -> Any:
        return (scale(x) * scale(x + 1, gain=3.0)).sum()

    run = (
        torch.compile(function, fullgraph=True, backend=backend)
        if backend
        else function
    )
    total = run(x)
    assert total.item() == 48
    assert torch.autograd.grad(total, x)[0].tolist() == [6, 18, 30]


def test_a_second_derivative(scale: Any, x: Tensor) -> None:
    (first,) = torch.autograd.grad((scale(x) ** 2).sum(), x, create_graph=True)
    assert torch.autograd.grad(first.sum(), x)[0].tolist() == [8] * 3


def test_without_a_backward_pass_a_gradient_is_an_error(
    kernels: Kernels, x: Tensor
) -> None:
    y = register("tests::forward_only", kernels)(x) + x
    assert y.tolist() == [0, 3, 6]
    with pytest.raises(RuntimeError, match="no autograd formula"):
        torch.autograd.grad(y.sum(), x)


def test_a_backward_pass_names_what_it_needs(kernels: Kernels, x: Tensor) -> None:
    scale = register("tests::named", kernels)
    with pytest.raises(TypeError, match=r"\['z'\] are not among \['x', 'gain', 'y'\]"):
        scale.backward(lambda dy, z: dy)
    with pytest.raises(TypeError, match="`gain` by position"):
        scale.backward(lambda dy, *, gain: dy)
    scale.backward(lambda dy, y, gain, x: dy * (y + gain * 10 + x * 100))
    for run in scale, torch.ops.tests.named:
        assert torch.autograd.grad(run(x, 3.0).sum(), x)[0].tolist() == [30, 133, 236]


def test_forward_mode_is_an_error(scale: Any, x: Tensor) -> None:
    with pytest.raises(NotImplementedError, match="no forward-mode"):
        torch.func.jvp(scale, (x.detach(),), (x.detach(),))


def test_autograd_knows_what_a_launch_has_written(kernels: Kernels, x: Tensor) -> None:
    read, written = torch.ones(3, 3, device=DEVICE), torch.ones(3, device=DEVICE)
    kept, lost = (x * read).sum(), (x * written).sum()
    kernels.forward.cover(3)({"weights": read, "bias": None}, x, written)
    assert torch.autograd.grad(kept, x)[0].tolist() == [3] * 3
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        torch.autograd.grad(lost, x)


def test_a_module_that_holds_kernels_can_be_copied(
    scale: Any, kernels: Kernels
) -> None:
    held = [scale, kernels, kernels.saxpy]
    assert copy.deepcopy(held) == held


def test_tracers_and_transforms_see_the_operator(scale: Any, x: Tensor) -> None:
    x = x.detach()
    assert make_fx(lambda x: scale(x))(x)(x + 1).tolist() == [2, 4, 6]
    assert torch.vmap(scale)(x.reshape(3, 1)).tolist() == [[0], [2], [4]]
    assert scale(x.to("meta")).shape == (3,)
    torch.library.opcheck(torch.ops.tests.scale, (x.requires_grad_(), 1.5))
