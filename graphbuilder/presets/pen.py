"""Draws lines on small grey images, as an unsteady hand would."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def grid(size: int) -> Floats:
    """The x and the y of each pixel. Both run from −1 to 1, and y runs downward."""
    return np.stack(np.meshgrid(*[np.linspace(-1, 1, size)] * 2))


def arc(x: float, y: float, wide: float, tall: float, start: float = 0, end: float = 360) -> Floats:
    """Points along an ellipse, between two angles that count clockwise from the right."""
    angles = np.radians(np.linspace(start, end, 12))
    return np.column_stack([x + wide * np.cos(angles), y + tall * np.sin(angles)])


def ink(points: ArrayLike, size: int, width: float) -> Floats:
    """How much of each pixel is covered by a line through the points, `width` pixels wide."""
    line = np.asarray(points) @ np.array([1, 1j])
    x, y = grid(size)
    offsets, steps = (x + 1j * y)[..., None] - line[:-1], np.diff(line)
    along = ((offsets * steps.conj()).real / (np.abs(steps) ** 2 + 1e-9)).clip(0, 1)
    pixels_away = np.abs(offsets - along * steps).min(axis=-1) * (size - 1) / 2
    return (width / 2 + 0.5 - pixels_away).clip(0, 1)


def handwritten(
    strokes: Sequence[ArrayLike], size: int, random: np.random.Generator, shake: float = 1
) -> Floats:
    """The strokes, with a slant, a place and a pen that differ each time."""
    slant = 0.9 * np.eye(2) + random.normal(0, 0.1 * shake, (2, 2))
    place, width = random.normal(0, 0.08 * shake, 2), random.uniform(1.2, 2)
    lines = [np.asarray(stroke) @ slant + place for stroke in strokes]
    shaken = [line + random.normal(0, 0.03 * shake, line.shape) for line in lines]
    return np.stack([ink(line, size, width) for line in shaken]).max(axis=0)


def as_bytes(images: ArrayLike) -> NDArray[np.uint8]:
    return (255 * np.clip(np.asarray(images), 0, 1)).round().astype(np.uint8)
