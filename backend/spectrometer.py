"""What the run loop needs from a spectrometer, and the records that pass between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from chirpwise.backend.arrays import Band, Floats


@dataclass(frozen=True)
class Request:
    """One visit: chirp across this window, and average this many shots."""

    low_mhz: float
    high_mhz: float
    shots: int

    @property
    def width_mhz(self) -> float:
        return self.high_mhz - self.low_mhz

    @property
    def centre_mhz(self) -> float:
        return (self.low_mhz + self.high_mhz) / 2


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A magnitude spectrum in any fixed unit, with ascending frequencies."""

    frequency_mhz: Floats
    magnitude: Floats


@dataclass(frozen=True)
class Processing:
    """How an FID becomes a spectrum. Times count from the record's first point."""

    gate_start_us: float = 0.0
    gate_end_us: float | None = None
    kaiser_beta: float = 0.0
    padding: int = 2
    """The transform is at least this many times longer than the gate."""


@dataclass(frozen=True, eq=False)
class Fid:
    """An averaged free induction decay. A tone at `f` is a line at `lo_mhz` ± `f`."""

    volts: Floats
    step_us: float
    lo_mhz: float
    sideband: Literal["upper", "lower"]
    processing: Processing = Processing()


@dataclass(frozen=True, eq=False)
class Measurement:
    """What one visit gave."""

    request: Request
    """The window and the shots that were really measured."""
    record: Fid | Spectrum
    averaging_s: float
    retune_s: float
    """Instrument time spent on anything but averaging. A simulator gives its model's time."""


@dataclass(frozen=True)
class Capabilities:
    """What an engine must know to plan. Working it out touches no instrument."""

    band_mhz: Band
    segment_mhz: float
    """The widest chirp."""
    narrowest_mhz: float | None
    """The narrowest chirp; None keeps every window `segment_mhz` wide."""
    linewidth_mhz: float
    """The full width of a line in the power spectrum."""
    shot_s: float
    retune_s: float
    doppler_ppm: float = 0.0
    """How far apart the two peaks of a jet's Doppler pair are, per million of the frequency."""
    offset_mhz: float = 0.0
    """One sigma of the error of the frequency axis."""
    spurs_mhz: tuple[float, ...] = ()
    reference_mhz: float | None = None
    """A line that is always there while gas flows and the instrument works."""
    recorded_shots: int | None = None
    """All that a recording holds; None for an instrument that can go on measuring."""
    masks_mhz: tuple[Band, ...] = ()
    """Ranges that are known to be no evidence, as those masked in a session that is replayed."""


class ExhaustedError(Exception):
    """The spectrometer has nothing more to give, as when a replay has used all its recording."""


class Spectrometer(Protocol):
    """One life cycle: `open`, any number of `measure` and `make_safe`, then `close`.

    It may also have `async retune_ahead(request)`, to move to the likely next window, taking no
    shots, while the last visit is still being written to the disk.
    """

    @property
    def capabilities(self) -> Capabilities: ...

    async def open(self) -> Mapping[str, str]:
        """Connect and check the settings without transmitting. Gives each role's identity."""

    async def measure(self, request: Request, visit: int) -> Measurement:
        """Make visit number `visit` (from 0), turning the outputs on if they are off.

        Cancelling it abandons the visit at once. It raises `InstrumentError` rather than
        return a bad record. A simulator draws its noise from its seed and `visit` alone.
        """

    async def make_safe(self, *, pausing: bool = False) -> tuple[str, ...]:
        """Turn the outputs off, and name each instrument where that could not be confirmed."""

    async def close(self) -> None:
        """Release the links. The caller has already called `make_safe`."""
