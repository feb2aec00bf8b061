"""Keysight and Agilent oscilloscopes, waveform generators and synthesizers."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from chirpwise.instruments.drivers.roles import (
    ChirpSource,
    Digitizer,
    Record,
    Synthesizer,
    Waveform,
)

_MAKER = r"(KEYSIGHT|AGILENT) TECHNOLOGIES,\s*"
_UNLOCKED = ":STAT:QUES:FREQ:COND?"
_WAS_UNLOCKED = ":STAT:QUES:FREQ:EVEN?"
"""It holds any loss of lock since it was last read."""


class Infiniium(Digitizer):
    """It runs until the count is reached, since `:DIGITIZE` cannot be interrupted on a socket."""

    title = "Keysight Infiniium"
    identity = _MAKER + r"((DSO|DSA|MSO)(-?X ?9|9|[SVZ])|UXR|[ME]XR)"
    error_query = ":SYSTEM:ERROR? STRING"
    most_shots = 65_534
    _shots = 0
    _flagged = False

    def identify(self) -> str:
        identity = super().identify()
        self.link.write(":SYSTEM:HEADER OFF")
        return identity

    def configure(self, points: int, delay_us: float, rising: bool) -> None:
        settings, channel = self.settings, f"CHANNEL{self.settings.channel}"
        self.send(
            ":STOP",
            f":TIMEBASE:REFCLOCK {'ON' if settings.external_reference else 'OFF'}",
            f":{channel}:DISPLAY ON",
            f":{channel}:INPUT DC50",
            f":{channel}:OFFSET 0",
            f":{channel}:RANGE {settings.full_scale_v:g}",
            ":TIMEBASE:REFERENCE LEFT",
            f":TIMEBASE:RANGE {points / settings.sample_rate_gsps * 1e-9:.9g}",
            f":TIMEBASE:POSITION {delay_us * 1e-6:.9g}",
            ":ACQUIRE:MODE RTIME",
            ":ACQUIRE:INTERPOLATE 0",
            ":ACQUIRE:COMPLETE 100",
            f":ACQUIRE:POINTS:ANALOG {points}",
            ":TRIGGER:MODE EDGE",
            ":TRIGGER:EDGE:SOURCE AUX",
            f":TRIGGER:EDGE:SLOPE {'POSITIVE' if rising else 'NEGATIVE'}",
            f":TRIGGER:LEVEL AUX,{settings.trigger_level_v:g}",
            ":TRIGGER:SWEEP TRIGGERED",
            f":WAVEFORM:SOURCE {channel}",
            ":WAVEFORM:FORMAT WORD",
            ":WAVEFORM:BYTEORDER LSBFIRST",
            ":WAVEFORM:STREAMING OFF",
        )
        self.set(":ACQUIRE:SRATE:ANALOG", settings.sample_rate_gsps * 1e9)

    def arm(self, shots: int) -> None:
        self._shots, self._flagged = shots, False
        self.query(":STOP;*OPC?;:ADER?")  # Reading the acquisition-done flag clears it.
        # Averaging goes off and the display is cleared, so that nothing of the last window stays.
        averaging = f":ACQUIRE:AVERAGE ON;:ACQUIRE:AVERAGE:COUNT {shots};" if shots > 1 else ""
        self.send(f":ACQUIRE:AVERAGE OFF;{averaging}:CDISPLAY;:RUN")

    def progress(self) -> tuple[int, bool]:
        """The done flag may wait for the whole average, and the count alone may be a stale one."""
        self._flagged = self._flagged or bool(int(self.query(":ADER?")))
        shots = int(self.query(":WAVEFORM:COUNT?") if self._shots > 1 else self._flagged)
        if done := self._flagged and shots >= self._shots:
            self.off()
        return shots, done

    def fetch(self) -> Record:
        fields = self.query(":WAVEFORM:PREAMBLE?").split(",")[2:10]
        points, _, step_s, zero_s, zero_point, gain_v, zero_v, zero_code = map(float, fields)
        codes = np.frombuffer(self.link.query_block(":WAVEFORM:DATA?", 2 * int(points)), "<i2")
        origin_us = (zero_s - zero_point * step_s) * 1e6
        return Record(codes, gain_v, zero_v - zero_code * gain_v, step_s * 1e6, origin_us)

    def off(self) -> None:
        self.expect(":STOP;*OPC?", 1)


class M8195a(ChirpSource):
    """The chirp is on output 1, and the markers are on outputs 3 and 4."""

    title = "Keysight M8195A"
    identity = _MAKER + "M8195A"
    channels = 1
    fewest_points, points_step, memory_points = 1280, 256, 500_000_000
    _OUTPUTS = (1, 3, 4)

    def configure(self, amplitudes_v: Mapping[int, float], triggered: bool) -> None:
        self.send(":INST:DACM MARK", ":INST:MEM:EXT:RDIV DIV1", ":TRAC1:MMOD EXT")
        if self.settings.external_reference:
            self.send(":ROSC:SOUR EXT", ":ROSC:FREQ 10000000")
        else:
            self.send(":ROSC:SOUR INT")
        self.set(":FREQ:RAST", self.settings.sample_rate_gsps * 1e9)
        self.set(":VOLT1", amplitudes_v[1], 0.002)
        self.send(f":INIT:CONT {int(not triggered)}", ":INIT:GATE 0")
        if triggered:
            self.send(
                ":ARM:TRIG:SOUR TRIG",
                ":ARM:TRIG:LEV 1.5",
                ":ARM:TRIG:SLOP POS",
                ":ARM:TRIG:OPER ASYN",
            )

    def store(self, waveform: Waveform) -> str:
        segment = int(self.query(f":TRAC1:DEF:NEW? {waveform.samples.size}"))
        for start, piece in waveform.pieces():
            points = np.column_stack((np.rint(127 * piece.samples), piece.markers))
            command = f":TRAC1:DATA {segment},{start},"
            self.link.write_block(command, points.astype("i1").tobytes())
            self.accepted(command)
        return str(segment)

    def forget(self, name: str) -> None:
        self.send(f":TRAC1:DEL {name}")

    def forget_all(self) -> None:
        self.send(":TRAC1:DEL:ALL")

    def play(self, names: Mapping[int, str]) -> None:
        outputs = (f":OUTP{output} 1" for output in self._OUTPUTS)
        self.send(f":TRAC1:SEL {names[1]}", *outputs, ":INIT:IMM")
        self.expect("*OPC?", 1)

    def check(self) -> None:
        outputs = (f":OUTP{output}?" for output in self._OUTPUTS)
        if not all(self.numbers(":STAT:OPER:RUN:COND?", *outputs)):
            raise self.link.fault("has stopped, or an output is off")

    def halt(self) -> None:
        self.send(":ABOR")
        self.expect("*OPC?", 1)
        self.expect(":STAT:OPER:RUN:COND?", 0)

    def off(self) -> None:
        self.halt()
        for output in self._OUTPUTS:
            self.set(f":OUTP{output}", 0)


class _SignalGenerator(Synthesizer):
    """It takes an external reference by itself whenever one is connected."""

    frequency: ClassVar[str]
    power: ClassVar[str]
    output: ClassVar[str]
    _frequency_hz = 0.0

    def configure(self) -> None:
        self.send(":FREQ:MODE CW")
        self.set(self.power, self.settings.power_dbm, 0.05)
        if self.settings.external_reference and "EXT" not in self.query(":ROSC:SOUR?"):
            raise self.link.fault(
                "finds no 10 MHz reference. Connect one, or turn off its external_reference"
            )

    def tune(self, frequency_mhz: float) -> float:
        query = f"{self.frequency}?"
        _, self._frequency_hz, _, unlocked = self.numbers(
            f"{self.frequency} {frequency_mhz * 1e6:.3f};*OPC?", query, _WAS_UNLOCKED, _UNLOCKED
        )
        self.compare(query, self._frequency_hz, frequency_mhz * 1e6, 1)
        if unlocked:
            raise self.link.fault(f"is not locked: {_UNLOCKED!r} gives {unlocked:g}")
        return self._frequency_hz / 1e6

    def on(self) -> None:
        self.set(self.output, 1)

    def check(self) -> None:
        frequency, output = f"{self.frequency}?", f"{self.output}?"
        frequency_hz, on, *unlocked = self.numbers(frequency, output, _WAS_UNLOCKED, _UNLOCKED)
        self.compare(frequency, frequency_hz, self._frequency_hz)
        self.compare(output, on, 1)
        if any(unlocked):
            raise self.link.fault(f"lost its lock: {_UNLOCKED!r} gave {max(unlocked):g}")

    def off(self) -> None:
        self.set(self.output, 0)


class Psg(_SignalGenerator):
    title = "Keysight PSG"
    identity = _MAKER + r"E82[456]7[CD]"
    range_mhz = (0.1, 70_000.0)
    frequency, power, output = ":FREQ:CW", ":POW:AMPL", ":OUTP"


class Mxg(_SignalGenerator):
    title = "Keysight MXG"
    identity = _MAKER + r"N51[78][123][AB]"
    range_mhz = (0.009, 40_000.0)
    frequency, power, output = ":SOUR:FREQ", ":SOUR:POW", ":OUTP:STAT"
