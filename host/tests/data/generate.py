"""Writes the .npy files beside this script, which hold NumPy's own bytes and results."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike


def save(name: str, array: ArrayLike) -> None:
    np.save(Path(__file__).with_name(f"{name}.npy"), array)


def main() -> None:
    random = np.random.default_rng(1)

    # Four unequal axes, so that no wrong order can pass.
    a, b = random.standard_normal((2, 2, 3, 4, 5))
    a32, b32 = a.astype("<f4"), b.astype("<f4")
    a32.flat[:4] = [np.inf, -0.0, 1e-45, 3e38]
    b32.flat[:4] = [1.0, -0.0, 1e-45, 3e38]
    save("a_f32", a32)
    save("a_f32_fortran", np.asfortranarray(a32))
    save("b_f32", b32)
    save("b_f32_big_fortran", np.asfortranarray(b32.astype(">f4")))
    save("a_f64_big", a.astype(">f8"))
    save("b_f64_fortran", np.asfortranarray(b))
    with np.errstate(over="ignore"):
        save("sum_f32", a32 + b32)
        save("sum_f32_fortran", np.asfortranarray(a32 + b32))
    save("sum_f64", np.ascontiguousarray(a + b))
    save("sum_mixed", a + b32)
    save("scalar", np.float32(1.25))
    save("sum_scalar", np.float32(1.25) + np.float32(1.25))
    save("empty", np.zeros((0, 3), "<f4"))

    # Small integers make every order of summation exact. No extent is a whole number of tiles.
    left = random.integers(-9, 10, (35, 19)).astype("<f4")
    right = random.integers(-9, 10, (19, 6)).astype("<f4")
    save("left_f32_fortran", np.asfortranarray(left))
    save("right_f32", right)
    save("right_f64_big", right.astype(">f8"))
    save("product_f32", left @ right)
    save("product_f64", left @ right.astype("<f8"))
    save("no_columns", np.zeros((2, 0), "<f4"))
    save("product_zeros", np.zeros((2, 0), "<f4") @ np.zeros((0, 3), "<f4"))

    save("int32", np.arange(3, dtype="<i4"))
    save("float16", np.arange(3, dtype="<f2"))
    save("records", np.zeros(3, [("x", "<f4"), ("y", "<f4")]))


if __name__ == "__main__":
    main()
