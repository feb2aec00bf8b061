"""Two looks at the instrument itself: its noise across the band, and its latest record."""

import numpy as np

from chirpwise.backend.run import Snapshot
from chirpwise.backend.spectrometer import Fid
from chirpwise.gui import words
from chirpwise.gui.bench import Bench
from chirpwise.gui.panels.frequency import FrequencyPlot
from chirpwise.gui.panels.panel import Panel
from chirpwise.gui.parts.outline import Outline
from chirpwise.gui.parts.plot import Plot
from chirpwise.gui.theme import PlainLabel


class NoisePanel(Panel):
    title = "Noise map"
    purpose = "The noise level of one shot, across the band."

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.plot = FrequencyPlot(bench, "Noise (arb. units)")
        self.curve = Outline(self.plot)
        self.body.addWidget(self.plot)

    def why_empty(self, snapshot: Snapshot) -> str:
        if snapshot.view.noise_map:
            return ""
        if snapshot.capabilities.recorded_shots is not None:
            return "A recording cannot be asked for a noise map."
        if snapshot.setup.method.noise_map:
            return "The map appears once the first visits have measured the noise."
        return "Map the Noise, in the Run menu, measures it in a few short visits."

    def draw(self, snapshot: Snapshot) -> None:
        if (noise_map := snapshot.view.noise_map) and self.fresh("map", noise_map):
            self.curve.show_points(np.array(noise_map.frequency_mhz), np.array(noise_map.noise))
            self.plot.setYRange(0, 1.1 * max(noise_map.noise), padding=0)


class FidPanel(Panel):
    title = "Latest FID"
    purpose = "The free induction decay of the latest visit."

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.caption = PlainLabel()
        self.caption.setMargin(4)
        self.plot = Plot("Time (µs)", "Signal (V)")
        self.plot.setMouseEnabled(x=True, y=False)
        self.curve = Outline(self.plot)
        self.body.addWidget(self.caption)
        self.body.addWidget(self.plot, 1)
        self._length_us = 0.0

    def why_empty(self, snapshot: Snapshot) -> str:
        if not (latest := snapshot.view.latest):
            return "Nothing has been measured yet."
        return "" if isinstance(latest.record, Fid) else "This visit has a spectrum, but no FID."

    def draw(self, snapshot: Snapshot) -> None:
        latest = snapshot.view.latest
        if latest and isinstance(fid := latest.record, Fid) and self.fresh("fid", latest):
            request = latest.request
            window = words.span((request.low_mhz, request.high_mhz))
            self.caption.say(f"{window}, the average of {words.count(request.shots, 'shot')}")
            if (length_us := fid.volts.size * fid.step_us) != self._length_us:
                self._length_us = length_us
                self.plot.setLimits(xMin=0, xMax=length_us)
                self.plot.setXRange(0, length_us, padding=0)
            self.curve.show_points(np.arange(fid.volts.size) * fid.step_us, fid.volts)
            reach = self.curve.reach or 1
            self.plot.setYRange(-reach, reach)
