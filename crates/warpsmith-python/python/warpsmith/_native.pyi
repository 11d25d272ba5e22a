from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, SupportsIndex, TypeAlias, final

import numpy as np
import numpy.typing as npt
from typing_extensions import Self

__all__ = [
    "ItemType",
    "Kernel",
    "Library",
    "Memory",
    "Offsets",
    "Packed",
    "Parameter",
    "Replayer",
    "Texture",
    "build",
    "is_watching",
    "poll",
    "synchronize",
]

_Extents: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

@final
class Kernel:
    """A kernel, or all instances of a generic one. Give it a size with `cover` or `grid`, and call it."""

    def cover(self, *threads: _Extents) -> Kernel:
        """Uses enough blocks for this many threads along each axis, x first."""
    def grid(self, *blocks: _Extents) -> Kernel:
        """Uses this many blocks along each axis, x first."""
    def block(self, *threads: _Extents) -> Kernel:
        """Uses this many threads along each axis of a block, x first."""
    def unsafe(self) -> Kernel:
        """Allows the launch of an `unsafe fn`. The caller promises to keep its contract."""
    def resident_blocks(self, threads: _Extents, shared_bytes: int = 0) -> int:
        """How many such blocks the device holds at once. A kernel with a grid barrier can have no more."""
    def __deepcopy__(self, _memo: object) -> Kernel: ...
    def __getitem__(self, arguments: str, /) -> Kernel: ...
    def __call__(self, *args: object, **keywords: object) -> None: ...
    @property
    def path(self) -> str: ...
    @property
    def instances(self) -> list[str]: ...
    @property
    def parameters(self) -> dict[str, Parameter]: ...

@final
class Parameter:
    @property
    def is_written(self) -> bool: ...
    @property
    def members(self) -> dict[str, Parameter]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def pack(
        self, values: Iterable[object], shape: Sequence[int] | None = None
    ) -> Packed: ...

@final
class Packed:
    def tolist(self) -> list[Any]: ...
    def __len__(self) -> int: ...

@final
class Offsets:
    def __new__(cls, table: Iterable[SupportsIndex]) -> Self: ...
    def __len__(self) -> int: ...

@final
class Texture:
    def __new__(
        cls,
        texels: npt.ArrayLike,
        rank: int,
        *,
        filter: Literal["nearest", "linear"] = "nearest",
        address: Literal["clamp", "border", "wrap", "mirror"] = "clamp",
        normalized: bool = False,
    ) -> Self: ...

@final
class Library:
    def __new__(cls, ptx: str, device: str | None, checks: str) -> Self: ...
    def kernels(self) -> dict[str, Kernel]: ...
    def set(self, name: str, value: object) -> None: ...
    def read(self, name: str) -> Any: ...

@final
class ItemType:
    @staticmethod
    def scalar(name: str) -> ItemType: ...
    @staticmethod
    def structure(
        size: int, fields: Sequence[tuple[str, int, ItemType]]
    ) -> ItemType: ...
    def array(self, len: int) -> ItemType: ...
    def size(self) -> int: ...
    def items(self) -> tuple[ItemType, int] | None: ...
    def fields(self) -> list[tuple[str, int, ItemType]] | None: ...

@final
class Memory:
    @staticmethod
    def of_capsule(capsule: object, stream: int | None) -> Memory: ...
    @staticmethod
    def of_interface(
        data: tuple[int, bool],
        item: ItemType,
        shape: Sequence[int],
        strides: Sequence[int] | None,
        gpu: tuple[int | None, int | None] | None,
    ) -> Memory: ...

@final
class Replayer:
    def __new__(cls, run: Callable[..., Any], watch: Callable[..., Any]) -> Self: ...
    def __call__(self, *args: object) -> Any: ...

def build(
    folder: Path,
    output: Path | None,
    features: Sequence[str],
    arch: str | None,
    debug: bool,
) -> tuple[str, str]: ...
def is_watching() -> bool: ...
def poll() -> None: ...
def synchronize() -> None:
    """Waits for all kernels, and raises the `Panic` or the `Fault` of one that has failed."""
