"""Fits the polynomials of the device crate's math library, and prints them with its constants.

Needs mpmath. From the repository's root:

    python3 tests/math/fit.py > crates/warpsmith-device/src/math/coefficients.rs
    cargo fmt -p warpsmith-device
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from mpmath import mp  # type: ignore

mp.dps = 90
Real = Any
SINGLE, DOUBLE = 24, 53
NODES = 160


@dataclass
class Fit:
    """A polynomial for `target`, whose error times `weight` is the error that a caller sees."""

    name: str
    doc: str
    interval: tuple[float, float]
    target: Callable[[Real], Real]
    weight: Callable[[Real], Real]
    tolerance: float  # In units of 2^-precision.


def odd(name: str, f: Callable[[Real], Real], end: float, tolerance: float) -> Fit:
    """The fit of an odd function with slope 1 at 0."""
    return Fit(
        name.upper(),
        f"`{name}(x) = x + x³ P(x²)`",
        (0, end**2),
        lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / f(mp.sqrt(z)),
        tolerance,
    )


def fits(bits: int) -> Iterator[Fit]:
    """Intervals are a little wider than the reduced ranges, since reductions round."""

    def exp(x: Real) -> Real:
        return (mp.expm1(x) - x) / x**2

    def ln_ratio(u: Real) -> Real:
        return 2 * mp.atanh(u / 2)

    def scaled_erfc(q: Real) -> Real:
        x = 3 * (1 + q) / (1 - q)
        return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)

    doc, reduced = "`exp(x) = 1 + x + x² P(x)`", (-0.3467, 0.3467)
    yield Fit("EXP_M1", doc, reduced, exp, lambda x: x**2 / abs(mp.expm1(x)), 0.25)
    if bits == DOUBLE:
        yield Fit("EXP", doc, reduced, exp, lambda x: x**2 / mp.exp(x), 0.2)
        yield odd("ln_ratio", ln_ratio, 0.3432, 0.05)
    else:
        yield Fit(
            "LN_1P",
            "`ln(1 + x) = x + x² P(x)`",
            (-0.293, 0.4143),
            lambda x: (mp.log1p(x) - x) / x**2,
            lambda x: x**2 / abs(mp.log1p(x)),
            0.15,
        )
        yield odd("tanh", mp.tanh, 1, 0.2)
        yield Fit(
            "LOG2_ERFC",
            "`log2(erfc(1 + x)) = P(x)`",
            (0, 3),
            lambda x: mp.log(mp.erfc(1 + x), 2),
            lambda x: mp.erfc(1 + x) * mp.ln2,
            0.25,
        )
    yield Fit(
        "LN_RATIO_WIDE",
        "`ln((2 + x) / (2 - x)) = x + x³ / 12 + x⁵ P(x²)`",
        (0, 0.3432**2),
        lambda z: (ln_ratio(mp.sqrt(z)) / mp.sqrt(z) - 1 - z / 12) / z**2,
        lambda z: z**2,
        0.002 if bits == SINGLE else 0.0002,
    )
    eighth = 0.79 if bits == SINGLE else 0.7855
    yield odd("sin", mp.sin, eighth, 0.2)
    yield Fit(
        "COS",
        "`cos(x) = 1 + x² P(x²)`",
        (0, eighth**2),
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        0.1,
    )
    yield odd("tan", mp.tan, eighth, 0.35)
    yield odd("asin", mp.asin, 0.5, 0.2)
    yield odd("atan", mp.atan, 1, 0.35)
    yield Fit(
        "ERF",
        "`erf(x) = x + x P(x²)`",
        (0, 1),
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
        0.2,
    )
    yield Fit(
        "ERFC",
        "`(1 + 2x) exp(x²) erfc(x) = 1 + P((x - 3) / (x + 3))`",
        (-0.715, 0.55 if bits == SINGLE else 0.803),
        lambda q: scaled_erfc(q) - 1,
        lambda q: 1 / scaled_erfc(q),
        0.4,
    )


def rounded(x: Real, bits: int, rounding: str = "n") -> Real:
    return mp.fadd(x, 0, prec=bits, rounding=rounding)


def solve(fit: Fit, bits: int) -> tuple[list[Real], float]:
    """The shortest polynomial within the tolerance, lowest power first, and its error."""
    low, high = fit.interval
    angles = (mp.pi * (i + 0.5) / NODES for i in range(NODES))
    xs = [low + (high - low) * (1 + mp.cos(angle)) / 2 for angle in angles]
    ys = [fit.target(x) for x in xs]
    weights = [fit.weight(x) * 2**bits for x in xs]
    powers = [[x**k for x in xs] for k in range(60)]

    def errors(terms: list[Real]) -> list[Real]:
        points = zip(xs, ys, weights, strict=True)
        return [abs(mp.polyval(terms[::-1], x) - y) * w for x, y, w in points]

    def least_squares(
        emphasis: list[Real], count: int, fixed: list[Real]
    ) -> list[Real]:
        squares = [e * w * w for e, w in zip(emphasis, weights, strict=True)]
        scaled = [s * y for s, y in zip(squares, ys, strict=True)]
        moments = [mp.fdot(squares, power) for power in powers[: 2 * count]]
        free = range(len(fixed), count)
        left = mp.matrix([[moments[i + j] for j in free] for i in free])
        right = [mp.fdot(scaled, powers[i]) - mp.fdot(fixed, moments[i:]) for i in free]
        return fixed + list(mp.lu_solve(left, right))

    for count in range(2, 30):
        emphasis = [mp.one] * NODES
        if max(errors(least_squares(emphasis, count, []))) > 4 * fit.tolerance:
            continue
        # Lawson's iteration turns least squares into a minimax fit.
        for _ in range(15):
            found = errors(least_squares(emphasis, count, []))
            emphasis = [a * b for a, b in zip(emphasis, found, strict=True)]
        # The higher terms make up for the rounding of each lower one.
        terms: list[Real] = []
        for i in range(count):
            terms.append(rounded(least_squares(emphasis, count, terms)[i], bits))
        if (error := float(max(errors(terms)))) <= fit.tolerance:
            return terms, error
    raise ValueError(f"no polynomial is close enough for {fit.name}")


def literal(x: Real, bits: int) -> str:
    texts = (f"{float(x):.{digits}e}" for digits in range(17))
    return repr(float(next(text for text in texts if rounded(mp.mpf(text), bits) == x)))


def split(x: Real, bits: int, count: int, rounding: str = "n") -> list[str]:
    """Floats whose sum is `x`."""
    parts: list[Real] = []
    for _ in range(count):
        parts.append(rounded(x - sum(parts), bits, rounding))
    return [literal(part, bits) for part in parts]


def print_module(name: str, bits: int, ty: str) -> None:
    print(f"\npub(super) mod {name} {{\nuse crate::math::{name}::Pair;\n")
    pairs = {
        "LN_2": mp.ln2,
        "LOG2_E": 1 / mp.ln2,
        "LOG10_2": mp.log10(2),
        "LOG10_E": 1 / mp.ln10,
        "HALF_PI": mp.pi / 2,
        "TWELFTH": mp.one / 12,
    }
    for constant, value in pairs.items():
        hi, lo = split(value, bits, 2)
        print(f"pub(crate) const {constant}: Pair = Pair {{ hi: {hi}, lo: {lo} }};")
    print("/// All positive, so that a reduction keeps the sign of zero.")
    parts = ", ".join(split(mp.pi / 2, bits, 3, "d"))
    print(f"pub(crate) const HALF_PI_PARTS: [{ty}; 3] = [{parts}];")
    for fit in fits(bits):
        terms, error = solve(fit, bits)
        low, high = fit.interval
        print(
            f"\n/// {fit.doc}, with `P` on [{low:.4g}, {high:.4g}]. Error {error:.2g}."
        )
        values = ", ".join(literal(term, bits) for term in terms)
        print(f"pub(crate) const {fit.name}: [{ty}; {len(terms)}] = [{values}];")
    print("}")


def main() -> None:
    print(
        "//! Written by `tests/math/fit.py`. Polynomials start at the constant term. Their errors"
    )
    print("//! are in units of 2⁻²⁴ or 2⁻⁵³. `ln_ratio(x)` is `ln((2 + x) / (2 - x))`.")
    print(
        '#![allow(clippy::approx_constant, reason = "the leading parts of longer constants")]'
    )
    with mp.workprec(1400):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(20)]
    print("\n/// The bits of 2/π, after one word for its integer part.")
    values = ", ".join(f"{word:#018x}" for word in words)
    print(f"pub(super) const TWO_OVER_PI: &[u64; {len(words)}] = &[{values}];")
    print("/// π/4 in units of 2⁻⁶³.")
    print(f"pub(super) const QUARTER_PI: u64 = {int(mp.nint(mp.pi * 2**61)):#x};")
    print_module("single", SINGLE, "f32")
    print_module("double", DOUBLE, "f64")


if __name__ == "__main__":
    main()
