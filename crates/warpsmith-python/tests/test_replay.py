"""`operator(replay=True)`. Results are checked on any device, and only a GPU skips the Python."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import warpsmith
from warpsmith import Kernels

pytest.importorskip("torch")

import torch
from torch import Tensor
from torch.autograd.forward_ad import dual_level, make_dual
from torch.fx.experimental.proxy_tensor import make_fx
from warpsmith.torch import operator

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")
NUMBERS = itertools.count()
# Replays start after so many calls with inputs of one form.
WARM = 8


def random(*shape: int) -> Tensor:
    return torch.randint(100, shape, device=DEVICE).float()


def like(a: Tensor, b: Tensor, gain: float = 1.0) -> Tensor:
    return torch.empty(a.shape, dtype=a.dtype, device=a.device)


class Counted:
    """An operator that counts the runs of its function."""

    def __init__(
        self, launch: Callable[..., object], outputs: Any = like, replay: bool = True
    ) -> None:
        def run(a: Tensor, b: Tensor, gain: float, y: Tensor) -> None:
            self.runs += 1
            launch(a, b, gain, y)

        self.runs = 0
        name = f"tests::replayed_{next(NUMBERS)}"
        self.call: Any = operator(name, outputs=outputs, replay=replay)(run)

    def check(
        self,
        expected: Callable[..., Tensor],
        inputs: Callable[[], tuple[Any, ...]] = lambda: (random(6), random(6)),
    ) -> int:
        """Checks calls on new tensors, which are all alive at once. Returns how many ran the function."""
        before, calls = self.runs, [inputs() for _ in range(WARM + 4)]
        for given, result in [(it, self.call(*it)) for it in calls]:
            assert torch.equal(result, expected(*given))
        return self.runs - before


def assert_replayed(runs: int) -> None:
    assert runs == (WARM if DEVICE == "cuda" else WARM + 4)


@pytest.fixture
def scaled_sum(kernels: Kernels) -> Counted:
    """`a + b + gain * 2a`, in three launches and with a temporary."""

    def launch(a: Tensor, b: Tensor, gain: float, y: Tensor) -> None:
        a, b, y = a.reshape(-1), b.reshape(-1), y.view(-1)
        doubled = torch.empty_like(a)
        kernels.add.cover(len(y))(a, a, doubled)
        kernels.add.cover(len(y))(a, b, y)
        kernels.saxpy.cover(len(y))(gain, doubled, y)

    return Counted(launch)


def scaled(a: Tensor, b: Tensor, gain: float = 1.0) -> Tensor:
    return a + b + gain * 2 * a


def test_each_form_of_the_inputs_has_its_own_replay(scaled_sum: Counted) -> None:
    forms: list[Callable[[], tuple[Any, ...]]] = [
        lambda: (random(8), random(8)),
        lambda: (random(8), random(8), 3.0),
        lambda: (random(8), random(8), 3),
        lambda: (random(2, 4), random(2, 4)),
        lambda: (random(900), random(900)),
        lambda: (random(10)[2:], random(8)),
        lambda: (random(8).double(), random(8).double()),
    ]
    for inputs in forms[:-1]:
        assert_replayed(scaled_sum.check(scaled, inputs))
    for inputs in forms[:-1]:
        assert scaled_sum.check(scaled, inputs) == (0 if DEVICE == "cuda" else WARM + 4)
    with pytest.raises(TypeError, match="`x`"):
        scaled_sum.call(*forms[-1]())
    with pytest.raises(ValueError, match="contiguous copy"):
        scaled_sum.call(random(16)[::2], random(8))


def test_views_move_with_their_tensors(kernels: Kernels) -> None:
    def launch(a: Tensor, b: Tensor, _: float, y: Tensor) -> None:
        kernels.add.cover(2)(a[4:], b[:2], y[:2])
        kernels.add.cover(4)(a[:4], b[2:], y[2:])

    assert_replayed(Counted(launch).check(lambda a, b: a.roll(2) + b))


def test_inputs_that_were_one_tensor_may_later_be_two(scaled_sum: Counted) -> None:
    scaled_sum.check(scaled, lambda: (random(6),) * 2)
    scaled_sum.check(scaled)


def test_interleaved_inputs_are_told_apart(kernels: Kernels) -> None:
    def launch(_a: Tensor, b: Tensor, _gain: float, y: Tensor) -> None:
        kernels.transpose.cover(4, 4)(b, y)

    counted = Counted(launch)
    assert_replayed(counted.check(lambda _, b: b.T, lambda: random(4, 8).split(4, 1)))


def test_what_cannot_be_replayed_runs_each_time(kernels: Kernels) -> None:
    add, table = kernels.add.cover(6), random(6)
    on_host = np.ones(6, np.float32)

    def zeros(a: Tensor, b: Tensor, gain: float = 1.0) -> Tensor:
        return a.new_zeros(a.shape)

    def accumulate(a: Tensor, _: Tensor, gain: float, y: Tensor) -> None:
        kernels.saxpy.cover(6)(gain, a, y)

    cases: list[tuple[Counted, Callable[..., Tensor]]] = [
        (Counted(accumulate, zeros), lambda a, _: a),
        (Counted(lambda a, b, _, y: add(a, -b, y)), torch.sub),
        (Counted(lambda a, b, _, y: y.copy_(a)), lambda a, _: a),
        (Counted(lambda a, b, _, y: add(a, table, y)), lambda a, _: a + table),
        (Counted(lambda a, b, _, y: add(a, on_host, y)), lambda a, _: a + 1),
    ]
    for counted, expected in cases:
        assert counted.check(expected) == WARM + 4


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_a_copy_is_not_taken_for_a_view(kernels: Kernels, mode: Any) -> None:
    def ones(a: Tensor) -> Tensor:
        return torch.tensor([1.0] * 6, device=a.device)

    copies: list[Callable[[Tensor], Tensor]] = [
        Tensor.contiguous,
        lambda a: a.double().float(),
        ones,
    ]
    for copy in copies:

        def launch(a: Tensor, b: Tensor, _: float, y: Tensor, copy: Any = copy) -> None:
            kernels.add.cover(6)(copy(a), b, y)
            # This may get the address that the copy had.
            kernels.add.cover(6)(b, b, torch.empty_like(b))

        with mode():
            runs = Counted(launch).check(
                lambda a, b, copy=copy: copy(a) + b,
                lambda: (random(12)[::2], random(6)),
            )
        assert runs == WARM + 4


def test_one_replay_includes_another(kernels: Kernels) -> None:
    def launch(a: Tensor, b: Tensor, _: float, y: Tensor) -> None:
        kernels.add.cover(6)(inner.call(a, b), b, y)

    inner = Counted(lambda a, b, _, y: kernels.add.cover(6)(a, b, y))
    inner.check(torch.add)
    assert_replayed(Counted(launch).check(lambda a, b: a + 2 * b))


def test_the_oldest_forms_are_forgotten(scaled_sum: Counted) -> None:
    scaled_sum.check(scaled)
    for gain in range(64):
        scaled_sum.call(random(6), random(6), gain)
    assert_replayed(scaled_sum.check(scaled))


@pytest.mark.parametrize("inner_replays", [True, False])
def test_a_backward_pass_is_replayed_if_its_operators_are(
    kernels: Kernels, inner_replays: bool
) -> None:
    def launch(a: Tensor, b: Tensor, _: float, y: Tensor) -> None:
        kernels.add.cover(6)(a, b, y)

    outer, inner, gains = Counted(launch), Counted(launch, replay=inner_replays), []

    @outer.call.backward  # type: ignore[untyped-decorator]
    def _(dy: Tensor, gain: float, a: Tensor) -> tuple[Tensor | None, ...]:
        gains.append(gain)
        return None, inner.call(dy, a)

    for _ in range(WARM + 4):
        a, b, dy = random(6).requires_grad_(), random(6).requires_grad_(), random(6)
        y = outer.call(a, b, 2.0)
        da, db = torch.autograd.grad(y, (a, b), dy, allow_unused=True)
        assert torch.equal(y, a + b) and da is None and torch.equal(db, dy + a)
    assert_replayed(outer.runs)
    assert gains == [2.0] * (outer.runs if inner_replays else WARM + 4)
    y = outer.call(a, b, 2.0)
    with dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
        torch.autograd.grad(y, b, make_dual(dy, random(6)))


def test_a_second_derivative_after_replays(scaled_sum: Counted) -> None:
    scaled_sum.call.backward(lambda dy, gain: (scaled_sum.call(dy, 0 * dy, gain), dy))
    for _ in range(2 * WARM):
        a = random(6).requires_grad_()
        for create_graph in False, True:
            total = (scaled_sum.call(a, torch.zeros_like(a)) ** 2).sum()
            (first,) = torch.autograd.grad(total, a, create_graph=create_graph)
            assert torch.equal(first, 18 * a)
        assert torch.equal(torch.autograd.grad(first, a, a)[0], 18 * a)


def test_a_mode_sees_a_call_that_could_be_replayed(scaled_sum: Counted) -> None:
    scaled_sum.check(scaled)
    traced = make_fx(lambda a, b: scaled_sum.call(a, b))(random(6), random(6))
    a, b = random(6), random(6)
    assert torch.equal(traced(a, b), scaled(a, b))


def test_inference_mode(scaled_sum: Counted) -> None:
    with torch.inference_mode():
        assert_replayed(scaled_sum.check(scaled))
        assert scaled_sum.call(random(6), random(6)).is_inference()
    assert not scaled_sum.call(random(6), random(6)).is_inference()


@needs_gpu
def test_a_replay_goes_to_the_current_stream_and_into_a_graph(
    scaled_sum: Counted,
) -> None:
    scaled_sum.check(scaled)
    a, b, late = random(6), random(6), random(6)
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        torch.cuda._sleep(1 << 28)
        y = scaled_sum.call(a.copy_(late), b)
        assert not side.query()
        assert torch.equal(y, scaled(late, b))
    with torch.cuda.graph(graph):
        y = scaled_sum.call(a, b)
    a += 1
    graph.replay()
    assert torch.equal(y, scaled(late + 1, b)) and scaled_sum.runs == WARM


@needs_gpu
def test_a_replayed_panic_is_raised(kernels: Kernels) -> None:
    pick = Counted(lambda a, b, _, y: kernels.pick.cover(1)(a, 9, y[:1]))
    for _ in range(WARM + 2):
        with pytest.raises(warpsmith.Panic, match="the index is 9"):
            pick.call(random(6), random(6))
            warpsmith.synchronize()
    assert pick.runs == WARM
