"""Image files become one array of bytes, with every image at the same size."""

import base64
import io
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from PIL import ExifTags, Image, ImageOps

from graphbuilder.data.limits import check_bytes
from graphbuilder.data.table import Array
from graphbuilder.errors import GraphbuilderError, counted

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff")
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF")
LONGEST_SIDE = 96
"""Larger images are shrunk to this, unless the project states a size."""
Shape = tuple[int, ...]


def read_images(
    names: Sequence[str], content: Callable[[str], bytes], wanted: Shape | None
) -> tuple[Array, list[str]]:
    """The images, and notes. `wanted` is a height and a width, and perhaps the channels."""

    def measure(name: str) -> tuple[Shape, bool]:
        with _opened(name, content) as image:
            if image.mode in ("F", "I"):
                raise GraphbuilderError(
                    f"the image `{name}` has 32-bit values, whose range is unknown. Save the "
                    "images with 8 or 16 bits, or as an array in an `.npz` file."
                )
            is_turned = image.getexif().get(ExifTags.Base.Orientation, 0) in (5, 6, 7, 8)
            size = image.size if is_turned else image.size[::-1]
            return size, Image.getmodebase(image.mode) == "L"

    sizes, greys = zip(*map(measure, names), strict=True)
    usual = Counter(sizes).most_common(1)[0][0]
    size = wanted or tuple(max(1, round(n * min(1, LONGEST_SIDE / max(usual)))) for n in usual)
    shape = (*size, 1 if all(greys) else 3)[:3]
    advice = "Choose a smaller image size, or use fewer images."
    check_bytes(len(names) * int(np.prod(shape)), "its images take", advice)
    images = np.empty((len(names), *shape), np.uint8)

    def decode(row: int) -> None:
        with _opened(names[row], content) as image:
            images[row] = _pixels(image, shape)

    with ThreadPoolExecutor() as pool:
        list(pool.map(decode, range(len(names))))
    resized = sum(found != shape[:2] for found in sizes)
    note = f"Scaled {counted(resized, 'image')} to {shape[0]} high by {shape[1]} wide."
    return images, [note] if resized else []


@contextmanager
def _opened(name: str, content: Callable[[str], bytes]) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(content(name)), formats=FORMATS) as image:
            yield image
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise GraphbuilderError(
            f"the image `{name}` is damaged or too large. Remove it, or save it again."
        ) from error


def _pixels(image: Image.Image, shape: Shape) -> Array:
    height, width, channels = shape
    image.draft(None, (2 * max(height, width),) * 2)
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    image = image.convert("L" if channels == 1 else "RGB")
    return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR)).reshape(shape)


def is_picture(values: Array) -> bool:
    """Whether one row's array can be shown as it is."""
    return values.dtype == np.uint8 and values.ndim > 1 and values.shape[2:] in ((), (1,), (3,))


def picture_url(values: Array) -> str:
    """A thumbnail, to put into a page. Values other than bytes run from 0 to 1."""
    pixels = values if values.dtype == np.uint8 else (values.clip(0, 1) * 255).astype("uint8")
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    image.save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
