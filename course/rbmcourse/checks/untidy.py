"""Inputs as untidy as real data. A card's small cases do not catch every mistake."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Untidy:
    """One way of drawing an exercise's arguments, with sizes `n`, `d` and `m`."""

    rng: np.random.Generator
    n: int
    d: int
    m: int
    scale: float = 3.0
    is_whole: bool = False

    def real(self, *shape: int) -> Any:
        return self._finished(self.scale * self.rng.standard_normal(shape))

    def positive(self, *shape: int) -> Any:
        return abs(self.real(*shape)) + self.is_whole

    def share(self, *shape: int) -> Any:
        """From 0 to 1."""
        return self._finished(self.rng.random(shape))

    def lam(self) -> float:
        return float(10 ** self.rng.uniform(-3, 3))

    def _finished(self, numbers: Any) -> Any:
        numbers = np.round(numbers) + 0.0 if self.is_whole else numbers
        return numbers if np.ndim(numbers) else float(numbers)


def ways(rng: np.random.Generator) -> Iterator[Untidy]:
    yield Untidy(rng, 4, 3, 5, scale=0.4)
    yield Untidy(rng, 5, 2, 3, scale=8)
    yield Untidy(rng, 3, 4, 2, scale=8)
    yield Untidy(rng, 8, 2, 7, scale=1.5, is_whole=True)  # With ties and zeros.
    for sizes in [(1, 3, 2), (3, 1, 2), (2, 3, 1), (37, 6, 23)]:
        yield Untidy(rng, *sizes)
