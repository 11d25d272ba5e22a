"""Makes PyTorch operators of kernels, for autograd and `torch.compile`.

def like(x: Tensor, gain: float) -> Tensor:
    return x.new_empty(x.shape)

@warpsmith.torch.operator("mine::scale", outputs=like)
def scale(x: Tensor, gain: float, y: Tensor) -> None:
    kernels.scale.cover(x.numel())(x, gain, y)

y = scale(x, 2.0)
"""

import functools
import inspect
from collections.abc import Callable
from operator import itemgetter
from typing import (
    Any,
    Generic,
    ParamSpec,
    TypeVar,
    get_origin,
    get_type_hints,
    overload,
)

import torch
from torch import Tensor, is_grad_enabled
from torch._C import (
    _any_requires_grad,
    _are_functorch_transforms_active,
    _is_torch_function_mode_enabled,
    _is_tracing,
    _len_torch_dispatch_stack,
)
from torch.autograd import forward_ad
from torch.compiler import is_dynamo_compiling

from ._native import is_watching
from ._watching import replayed

__all__ = ["Operator", "operator"]

_Inputs = ParamSpec("_Inputs")
_Outputs = TypeVar("_Outputs", bound=Tensor | tuple[Tensor, ...])
_Backward = TypeVar("_Backward", bound=Callable[..., Any])

# Any other type of input, such as a subclass of `Tensor` or a list, takes the dispatcher.
_PLAIN = {Tensor, torch.nn.Parameter, bool, int, float, str, type(None)}


class Operator(Generic[_Inputs, _Outputs]):
    """A function that launches kernels, and that PyTorch knows as an operator. `operator` makes one."""

    def __init__(
        self,
        name: str,
        outputs: Callable[_Inputs, _Outputs],
        kept: int,
        replay: bool,
        launch: Callable[..., None],
    ) -> None:
        for attribute in "__module__", "__name__", "__qualname__", "__doc__":
            setattr(self, attribute, getattr(launch, attribute, name))
        self._signature, self._types = (
            inspect.signature(outputs),
            get_type_hints(outputs),
        )
        self._count = len(self._signature.parameters)
        # The names of the inputs, then of the outputs that a call returns, then of those that are kept.
        self._names = list(inspect.signature(launch).parameters)
        self._returned = len(self._names) - self._count - kept
        _refuse_keyword_only(outputs)
        if get_origin(self._types.get("return")) is list:
            raise TypeError(
                f"the outputs of {name} must be a tensor or a tuple, not a list"
            )
        if self._returned < 1:
            raise TypeError(
                f"{name} must take its {self._count} inputs, and then each output"
            )
        # What a call returns, as an index of a tuple of outputs.
        self._shown = 0 if kept and self._returned == 1 else slice(self._returned)
        allocate: Callable[..., Any] = outputs

        def run(*inputs: Any) -> Any:
            results = allocate(*inputs)
            tensors = results if type(results) is tuple else (results,)
            if not tensors[0].is_meta:
                launch(*inputs, *tensors)
            return results

        # PyTorch leaves out the last arguments if they have their default values.
        @functools.wraps(outputs)
        def run_with_defaults(*inputs: Any) -> Any:
            return run(*self._bind(inputs, {}))

        self._replay = replay
        self._run = replayed(run) if replay else run
        self._registered = torch.library.custom_op(
            name, run_with_defaults, mutates_args=()
        )
        self._registered.register_fake(outputs)
        # Until there is a backward pass, the registered operator raises an error in its place.
        self._run_with_gradients: Callable[..., Any] = self._dispatch

    def backward(self, gradients: _Backward) -> _Backward:
        """Makes the function `gradients` the operator's backward pass.

        It takes the gradient of each output that a call returns. Its further parameters name the
        inputs and outputs that it needs, which are saved. It returns the gradients of the first
        inputs, with `None` for any that has none. It launches kernels only through operators.
        """
        _refuse_keyword_only(gradients)
        names = list(inspect.signature(gradients).parameters)[self._returned :]
        if unknown := set(names) - set(self._names):
            raise TypeError(f"{sorted(unknown)} are not among {self._names}")
        types = [self._types[it] for it in self._signature.parameters]
        places = [self._names.index(name) for name in names]
        tensors = [
            at
            for at in places
            if at >= self._count or types[at] in (Tensor, Tensor | None)
        ]
        # For each that is no tensor, its index among the parameters of `gradients`, and its place.
        others = [
            (index, at)
            for index, at in enumerate(places, self._returned)
            if at not in tensors
        ]
        run, shown, returned = self._run, self._shown, self._returned
        pick, nothing = _picker(tensors), (None,) * self._count

        def save(ctx: Any, values: tuple[Any, ...]) -> None:
            ctx.save_for_backward(*pick(values))
            if others:
                ctx.others = [(index, values[at]) for index, at in others]

        def backward_by(direct: Callable[..., Any]) -> Callable[..., Any]:
            """`direct` stands for `gradients` where neither autograd nor a mode needs to see what that does."""

            def backward(ctx: Any, *given: Tensor) -> Any:
                values = given[:returned] + ctx.saved_tensors
                if others:
                    for index, value in ctx.others:
                        values = (*values[:index], value, *values[index:])
                if (
                    direct is gradients
                    or is_grad_enabled()
                    or _len_torch_dispatch_stack()
                    or _is_torch_function_mode_enabled()
                    or forward_ad._current_level >= 0
                ):
                    found = gradients(*values)
                else:
                    found = direct(*values)
                found = found if type(found) is tuple else (found,)
                return found + nothing[len(found) :]

            return backward

        def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
            outputs = output if isinstance(output, tuple) else (output,)
            ctx.mark_non_differentiable(*outputs[returned:])
            save(ctx, (*inputs, *outputs))

        def forward(ctx: Any, *inputs: Any) -> Any:
            output = run(*inputs)
            is_tuple = type(output) is tuple
            save(ctx, inputs + (output if is_tuple else (output,)))
            return output[shown] if is_tuple else output

        backward = backward_by(gradients)
        self._registered.register_autograd(backward, setup_context=setup_context)
        methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
        function: Any = type(
            self._registered._name, (torch.autograd.Function,), methods
        )
        # Eager autograd calls this method, which would otherwise look for `backward` each time.
        function._backward_cls.apply = (
            backward_by(replayed(gradients)) if self._replay else backward
        )
        # `Function.apply` only adds the handling of transforms, which never come this way.
        self._run_with_gradients = super(torch.autograd.Function, function).apply  # type: ignore[misc]
        return gradients

    def __reduce__(self) -> str:
        """It is copied and pickled by its name, as a function is."""
        return str(vars(self)["__qualname__"])

    def _bind(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return bound.args

    def _dispatch(self, *args: Any, **kwargs: Any) -> Any:
        output = self._registered(*args, **kwargs)
        return output[self._shown] if isinstance(output, tuple) else output

    def _joins_a_replay(self, inputs: tuple[Any, ...]) -> bool:
        """Whether the only mode is one that watches another operator, whose replays can include this call."""
        return (
            self._replay
            and is_watching()
            and _len_torch_dispatch_stack() == 1
            and not (is_grad_enabled() and _any_requires_grad(*inputs))
        )

    def __call__(self, *args: _Inputs.args, **kwargs: _Inputs.kwargs) -> _Outputs:
        # PyTorch's dispatcher costs more than a launch, so a call takes it only if something may need
        # to see the call: a tracer, a mode, or a transform such as `vmap`.
        output: Any
        if is_dynamo_compiling():
            return self._dispatch(*args, **kwargs)  # type: ignore[no-any-return]
        inputs = (
            self._bind(args, kwargs) if kwargs or len(args) != self._count else args
        )
        if forward_ad._current_level >= 0 and any(map(_has_tangent, inputs)):
            raise NotImplementedError(
                f"{self._registered} has no forward-mode derivative"
            )
        if (
            (_len_torch_dispatch_stack() and not self._joins_a_replay(inputs))
            or _is_torch_function_mode_enabled()
            or _are_functorch_transforms_active()
            or _is_tracing()
            or not _PLAIN.issuperset(map(type, inputs))
        ):
            output = self._dispatch(*inputs)
        elif is_grad_enabled() and _any_requires_grad(*inputs):
            output = self._run_with_gradients(*inputs)
        elif type(output := self._run(*inputs)) is tuple:
            output = output[self._shown]
        return output  # type: ignore[no-any-return]


def _refuse_keyword_only(function: Callable[..., Any]) -> None:
    for it in inspect.signature(function).parameters.values():
        if it.kind is it.KEYWORD_ONLY:
            raise TypeError(
                f"an operator passes `{it.name}` by position, so it cannot be keyword-only"
            )


def _picker(indices: list[int]) -> Callable[[tuple[Any, ...]], Any]:
    """What takes a tuple to one of its items at `indices`."""
    if len(indices) > 1:
        return itemgetter(*indices)
    return itemgetter(slice(indices[0], indices[0] + 1) if indices else slice(0))


def _has_tangent(value: object) -> bool:
    return (
        isinstance(value, Tensor) and forward_ad.unpack_dual(value).tangent is not None
    )


@overload
def operator(
    name: str, *, outputs: Callable[_Inputs, _Outputs], replay: bool = False
) -> Callable[[Callable[..., None]], Operator[_Inputs, _Outputs]]: ...
@overload
def operator(
    name: str,
    *,
    outputs: Callable[_Inputs, tuple[Tensor, ...]],
    kept: int,
    replay: bool = False,
) -> Callable[[Callable[..., None]], Operator[_Inputs, Any]]: ...
def operator(
    name: str, *, outputs: Callable[..., Any], kept: int = 0, replay: bool = False
) -> Callable[..., Any]:
    """Makes the operator `name`, such as "mine::scale", of a function that launches kernels.

    `outputs` takes the operator's inputs, and returns a new tensor or a tuple of them. Its type
    annotations are the operator's schema, and `torch.compile` calls it to learn the shapes. The
    decorated function takes those inputs and then those tensors, and writes only the tensors.

    The last `kept` outputs are for the backward pass alone, and a call does not return them.

    With `replay`, an eager call on a GPU may run neither function, and repeat the allocations and
    launches of an earlier call. That call had the same plain values, and tensors of the same types,
    shapes, strides and alignment. So both functions, and the backward pass, must depend on nothing
    else, and must do nothing but compute new tensors with PyTorch and with Warpsmith's kernels.
    """
    return functools.partial(Operator, name, outputs, kept, replay)
