"""Taking averages from the digitizer, and refusing the bad ones."""

import math
import time
from dataclasses import dataclass

import numpy as np

from chirpwise.backend.arrays import Floats
from chirpwise.backend.setup.profile import Profile, timing
from chirpwise.instruments.drivers.roles import Digitizer, Record

CLIPPING = 0.9
"""The share of the converter's range at which a record counts as clipped. It is below 1 because
an average stays under the rail when only some of its shots reach it."""

_SHORTEST_POLL_S, _LONGEST_POLL_S = 0.0005, 0.25
_EARLY_S = 0.001
"""An average begins before its arming is confirmed, and a sleep ends late. So for this long before
the end is due, each poll follows the last at once."""


@dataclass(frozen=True, eq=False)
class Average:
    volts: Floats
    step_us: float
    origin_us: float
    shots: int
    fill: float
    """The highest point inside the gate, as a share of the converter's range."""
    averaging_s: float

    def plus(self, other: "Average") -> "Average":
        """The two in one. A time origin can move by a part of a step, which shifts every phase."""
        volts = other.volts
        if late_us := other.origin_us - self.origin_us:
            turns = np.fft.rfftfreq(volts.size, self.step_us) * late_us
            volts = np.fft.irfft(np.fft.rfft(volts) * np.exp(-1j * math.tau * turns), volts.size)
        shots = self.shots + other.shots
        return Average(
            (self.shots * self.volts + other.shots * volts) / shots,
            self.step_us,
            self.origin_us,
            shots,
            max(self.fill, other.fill),
            self.averaging_s + other.averaging_s,
        )


def shot_s(profile: Profile) -> float:
    return 1 / (profile.timing.repetition_hz * profile.timing.fids_per_pulse)


class Averager:
    """Its methods run on the digitizer's thread."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._rate_mhz = 1000 * profile.digitizer.sample_rate_gsps
        self._points = round(profile.fid.length_us * self._rate_mhz)
        self._previous: Record | None = None
        self._taken = 0, 0.0

    def configure(self, digitizer: Digitizer) -> None:
        edge = timing.digitizer_trigger(self._profile)
        record_us = self._profile.chirp.length_us + self._profile.fid.delay_us
        digitizer.configure(self._points, record_us - edge.start_us, edge.active == "high")
        self._previous = None

    def acquire(self, shots: int, digitizer: Digitizer) -> None:
        digitizer.arm(shots)
        started_s = time.perf_counter()
        self._wait(digitizer, shots, started_s)
        self._taken = shots, time.perf_counter() - started_s

    def collect(self, digitizer: Digitizer, *, refuse_clipped: bool = True) -> Average:
        """What was last acquired."""
        shots, averaging_s = self._taken
        record = digitizer.fetch()
        previous, self._previous = self._previous, record
        fid, fault = self._profile.fid, digitizer.link.fault
        if record.codes.size < self._points or abs(record.step_us * self._rate_mhz - 1) > 0.01:
            raise fault(
                f"gave {record.codes.size:,} points {1000 * record.step_us:g} ns apart, not "
                f"{self._points:,} at {1000 / self._rate_mhz:g} ns. Check its rate and length"
            )
        if previous and np.array_equal(record.codes, previous.codes):
            raise fault("gave the previous record again")
        codes = record.codes[: self._points]
        start_us, end_us = fid.gate_start_us, fid.gate_end_us or fid.length_us
        gated = codes[round(start_us * self._rate_mhz) : round(end_us * self._rate_mhz)]
        lowest, highest = int(gated.min()), int(gated.max())
        fill = max(-lowest, highest) / 2**15
        if fill >= CLIPPING and refuse_clipped:
            raise fault("gave a clipped record. Raise its full scale, or start the gate later")
        if lowest == highest and fill < CLIPPING:
            raise fault("gave a record with no signal and no noise. Check its channel")
        volts = codes * record.gain_v + record.offset_v
        return Average(volts, record.step_us, record.origin_us, shots, fill, averaging_s)

    def _wait(self, digitizer: Digitizer, shots: int, started_s: float) -> None:
        """Sleep until it is due, and then poll. The count must keep rising.

        A digitizer that misses triggers is late. Each pause is then at most half of the time that
        its pace so far still needs, so the polls close in on the end rather than overshoot it.
        """
        due_s = started_s + shots * shot_s(self._profile)
        patience_s = self._profile.timeout_s + 1 / self._profile.timing.repetition_hz
        counted, counted_s = 0, started_s
        while True:
            now_s = time.perf_counter()
            needed_s = (now_s - started_s) * (shots / (counted + 1) - 1)
            late_pause_s = max(min((now_s - due_s) / 10, needed_s / 2), _SHORTEST_POLL_S)
            pause_s = max(due_s - _EARLY_S - now_s, 0) if now_s < due_s else late_pause_s
            digitizer.link.wait(min(pause_s, _LONGEST_POLL_S))
            count, stopped = digitizer.progress()
            if stopped and count >= shots:
                return
            if stopped:
                raise digitizer.link.fault(f"stopped after {count:,} of {shots:,} shots")
            if count > counted:
                counted, counted_s = count, time.perf_counter()
            elif time.perf_counter() - counted_s > patience_s:
                raise digitizer.link.fault(
                    f"had no trigger for {patience_s:.3g} s. Check the cable at its auxiliary "
                    "input, and its trigger level"
                )
