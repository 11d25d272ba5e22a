"""Writes the images beside this script with Pillow, and what NumPy makes of blurring each."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import (  # type: ignore[import-not-found, unused-ignore]
    Image,
    ImageCms,
    ImageOps,
)

HERE = Path(__file__).parent
SIGMA, RADIUS = 2.0, 6
ORIENTATION = 0x0112


def blur(pixels: NDArray[Any]) -> NDArray[np.float64]:
    """A Gaussian over the first two axes, with the edges repeated."""
    weights = np.exp(-0.5 * (np.arange(-RADIUS, RADIUS + 1) / SIGMA) ** 2)

    def line(values: NDArray[np.float64]) -> NDArray[Any]:
        return np.convolve(
            np.pad(values, RADIUS, "edge"), weights / weights.sum(), "valid"
        )

    return np.apply_along_axis(
        line, 0, np.apply_along_axis(line, 1, pixels.astype(float))
    )


def save(name: str, image: Any, blurred_mode: str, **options: Any) -> None:
    image.save(HERE / name, **options)
    pixels = np.asarray(
        ImageOps.exif_transpose(Image.open(HERE / name)).convert(blurred_mode)
    )
    if blurred_mode.endswith("A"):
        colour, alpha = pixels[..., :-1].astype(float), pixels[..., -1:]
        blurred = np.dstack(
            [blur(colour * alpha) / np.maximum(blur(alpha), 1e-30), blur(alpha)]
        )
    else:
        blurred = blur(pixels)
    Image.fromarray(blurred.round().astype(pixels.dtype)).save(
        HERE / f"{name}.blurred.png"
    )


def main() -> None:
    random = np.random.default_rng(1)
    # Blocks of colour, so that a blur leaves something to tell a wrong answer by.
    blocks = (
        random.integers(0, 256, (3, 4, 4), np.uint8).repeat(5, 0).repeat(5, 1)[:13, :19]
    )
    rgba = Image.fromarray(blocks)
    rgb = rgba.convert("RGB")
    palette = rgb.quantize(8)
    turned = Image.Exif()
    turned[ORIENTATION] = 6
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()

    save("bilevel.png", rgb.convert("1"), "L")
    save("grey.png", rgb.convert("L"), "L")
    save(
        "grey16.png",
        Image.fromarray(blocks[..., :2].copy().view("<u2")[..., 0]),
        "I;16",
    )
    save("grey_alpha.png", rgba.convert("LA"), "LA")
    save("palette.png", palette, "RGB")
    save("palette_alpha.png", palette, "RGBA", transparency=2)
    save("rgb.png", rgb, "RGB", icc_profile=profile)
    save("rgba.png", rgba, "RGBA")
    save("one_pixel.png", rgb.crop((0, 0, 1, 1)), "RGB")
    save("turned.png", rgb, "RGB", exif=turned)
    save("grey.jpg", rgb.convert("L"), "L")
    save("cmyk.jpg", rgb.convert("CMYK"), "RGB")
    save("progressive.jpg", rgb, "RGB", progressive=True, subsampling=0)
    save("turned.jpg", rgb, "RGB", exif=turned, subsampling=0, restart_marker_blocks=2)
    # Valid, and 144 million pixels, yet small.
    Image.new("1", (12000, 12000)).save(HERE / "huge.png")


if __name__ == "__main__":
    main()
