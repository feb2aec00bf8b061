"""A list of lines, as parallel arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from chirpwise.backend.arrays import Band, Bools, Floats, Ints, within
from chirpwise.backend.errors import InputError

MAX_LINES = 2_000_000
"""The most lines that one catalog or line list may hold."""


@dataclass(frozen=True, eq=False)
class Lines:
    """Lines by ascending frequency. The arrays are read-only, because caches share them."""

    frequency_mhz: Floats
    intensity: Floats
    """In nm² MHz, when it comes from constants or a catalog."""
    uncertainty_mhz: Floats
    """One sigma of the frequency."""
    lower_energy_k: Floats
    quanta: Ints
    """A row for each line: the upper level's quantum numbers, then the lower's. May be empty."""
    half_integer: tuple[int, ...] = ()
    """Which of a level's quantum numbers are half-integers, stored rounded up, as Pickett does."""

    def __post_init__(self) -> None:
        for array in self.arrays().values():
            array.setflags(write=False)

    @classmethod
    def of(
        cls,
        frequency_mhz: ArrayLike,
        intensity: ArrayLike,
        uncertainty_mhz: ArrayLike = 0.0,
        lower_energy_k: ArrayLike = 0.0,
        quanta: ArrayLike | None = None,
        half_integer: Sequence[int] = (),
    ) -> "Lines":
        """Check, copy and sort lines that come in any order."""
        frequency = _column("frequency", frequency_mhz, None)
        count = len(frequency)
        if count > MAX_LINES:
            raise InputError(f"{count:,} lines are over the limit of {MAX_LINES:,}. Trim the list.")
        if not frequency.all():
            raise InputError(f"Line {frequency.argmin() + 1} has a frequency of 0. Remove it.")
        numbers = np.empty((count, 0), np.int32) if quanta is None else np.array(quanta, np.int32)
        if numbers.ndim != 2 or len(numbers) != count or numbers.shape[1] % 2:
            raise InputError("Give each line as many upper as lower quantum numbers.")
        unsorted = cls(
            frequency,
            _column("intensity", intensity, count),
            _column("uncertainty", uncertainty_mhz, count),
            _column("lower energy", lower_energy_k, count, signed=True),
            numbers,
            tuple(map(int, half_integer)),
        )
        return unsorted.take(np.argsort(frequency, kind="stable"))

    def __len__(self) -> int:
        return len(self.frequency_mhz)

    def arrays(self) -> dict[str, Floats | Ints]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "half_integer"}

    def take(self, index: Ints | Bools | slice) -> "Lines":
        """The chosen lines, in the order of `index`."""
        return Lines(
            self.frequency_mhz[index],
            self.intensity[index],
            self.uncertainty_mhz[index],
            self.lower_energy_k[index],
            self.quanta[index],
            self.half_integer,
        )

    def within(self, band_mhz: Band) -> "Lines":
        """The lines in a band, both ends included."""
        return self.take(within(band_mhz, self.frequency_mhz))

    def label(self, index: int) -> str:
        """Such as `4(1,3) ← 3(1,2)`, where any number after J(Ka,Kc) follows a space."""
        quanta = self.quanta[index].tolist()
        upper, lower = quanta[: len(quanta) // 2], quanta[len(quanta) // 2 :]
        return f"{self._level(upper)} ← {self._level(lower)}" if len(upper) else ""

    def _level(self, quanta: list[int]) -> str:
        words = [
            f"{2 * n - 1}/2" if i in self.half_integer else str(n) for i, n in enumerate(quanta)
        ]
        if len(words) >= 3 and min(quanta[:3]) >= 0 and sum(quanta[1:3]) - quanta[0] in (0, 1):
            words[:3] = ["{}({},{})".format(*words)]
        return " ".join(words)


def _column(name: str, values: ArrayLike, count: int | None, *, signed: bool = False) -> Floats:
    try:
        column = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Each line's {name} must be a number: {error}.") from None
    count = column.size if count is None else count
    if column.shape not in ((), (count,)):
        raise InputError(f"Give one {name} for each of the {count} lines, as a flat list.")
    column = np.broadcast_to(column, count)
    bad = ~np.isfinite(column) | ((column < 0) & (not signed))
    if bad.any():
        rule = "finite" if signed else "finite and not negative"
        raise InputError(
            f"Line {bad.argmax() + 1} has the {name} {column[bad][0]:g}. It must be {rule}."
        )
    return column
