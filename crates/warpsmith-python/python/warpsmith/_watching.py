"""Sees what PyTorch does during the call of an operator that later calls are to replay."""

import functools
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from ._native import Replayer

_ALLOCATIONS = {
    torch.ops.aten.empty,
    torch.ops.aten.empty_like,
    torch.ops.aten.empty_strided,
    torch.ops.aten.new_empty,
    torch.ops.aten.new_empty_strided,
}


# Entering a mode saves and sets flags of the whole process, so threads take turns.
_TURN = threading.Lock()


def _is_view(func: Any, args: Any, result: Any) -> bool:
    """In inference mode, `reshape`, `to` and the like claim to make views even where they copy."""
    # `lift_fresh` shows a tensor that `torch.tensor` has just filled.
    if not func.is_view or func.overloadpacket is torch.ops.aten.lift_fresh:
        return False
    views = result if isinstance(result, list | tuple) else [result]
    return all(torch._C._is_alias_of(view, args[0]) for view in views)  # type: ignore[attr-defined]


class _Watcher(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.allocated: list[Tensor] = []
        self.has_computed = False

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Otherwise PyTorch imports its compiler, which takes seconds, only to turn it off for this mode."""
        return False

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func.overloadpacket in _ALLOCATIONS and result.layout is torch.strided:
            self.allocated.append(result)
        elif not _is_view(func, args, result):
            self.has_computed = True
        return result


class Watched(NamedTuple):
    """What a call allocated. It did nothing else with PyTorch but to make views."""

    tensors: list[Tensor]
    # The shape, the strides and the type of each.
    layouts: list[tuple[Any, ...]]
    # The index of each output among them, unless it is `None`.
    outputs: list[int | None]


def _layout(tensor: Tensor) -> tuple[Any, ...]:
    return tuple(tensor.shape), tensor.stride(), tensor.dtype


def _watch(run: Callable[..., Any], *inputs: Any) -> tuple[Any, Watched | None]:
    """Returns the result of `run`, and what it allocated if a replay can do the same."""
    with _TURN, _Watcher() as watcher:
        result = run(*inputs)
    if watcher.has_computed:
        return result, None
    tensors, outputs = watcher.allocated, result if type(result) is tuple else (result,)
    # Under a mode, `torch.empty` returns an alias of the tensor that the mode has seen.
    made = [(it.data_ptr(), _layout(it)) for it in tensors]
    indices: list[int | None] = []
    for it in outputs:
        if it is None:
            indices.append(None)
        elif type(it) is Tensor and (found := (it.data_ptr(), _layout(it))) in made:
            indices.append(made.index(found))
        else:
            return result, None
    return result, Watched(tensors, [layout for _, layout in made], indices)


def replayed(run: Callable[..., Any]) -> Replayer:
    return Replayer(run, functools.partial(_watch, run))
