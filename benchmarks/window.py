"""The real window at 1366 × 768, off screen unless `QT_QPA_PLATFORM` says otherwise. In one soak
the engine chooses, judges and commits each visit against ten candidates, while the simulator sweeps
an empty cell with some spurs in 10 MHz windows, which makes a spectrum of a million points. The
session is on a RAM disk where the system has one, so no figure here includes a wait for a disk.
Other work on the machine lengthens the time per visit much more than its CPU time."""

import asyncio
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer

from benchmarks.figure import Figure, median_seconds
from benchmarks.sessions import BAND_MHZ, CANDIDATES, INSTRUMENT, SETUP, SHOTS, WINDOWS
from chirpwise.backend.arrays import Floats
from chirpwise.backend.run import create_session
from chirpwise.backend.setup.sample import SampleSetup
from chirpwise.backend.spectrometer import Measurement, Request
from chirpwise.gui import launch, theme
from chirpwise.gui.journeys import opening
from chirpwise.gui.window import MainWindow
from chirpwise.instruments import factory
from chirpwise.instruments.simulator import Simulator

_ZOOMING_S = 4
_PACED_VISIT_S = 0.1
_RAM_DISK = Path("/dev/shm")
_SESSION_BYTES = 2e9
_UNTIL_PAINTED = """
import os
from PySide6.QtCore import QTimer
from chirpwise.cli.main import main
from chirpwise.gui.window import MainWindow
MainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0))
main()
"""


def measure(quick: bool) -> list[Figure]:
    platform = os.environ.get("QT_QPA_PLATFORM", "offscreen")
    roomy = _RAM_DISK.is_dir() and shutil.disk_usage(_RAM_DISK).free > _SESSION_BYTES
    with (
        tempfile.TemporaryDirectory(dir=_RAM_DISK if roomy else None) as home,
        patch.dict(os.environ, CHIRPWISE_HOME=home, QT_QPA_PLATFORM=platform),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh,
    ):
        command = [sys.executable, "-c", _UNTIL_PAINTED]
        cached = os.environ | {"PYTHONPYCACHEPREFIX": home, "PYTHONDONTWRITEBYTECODE": ""}
        start = partial(subprocess.run, command, env=cached, check=True, capture_output=True)
        start_s = median_seconds(start, 3)
        soak = fresh.submit(_in_the_window, Path(home, "soak.chirp"), 4_000 if quick else 100_000)
        method = "`chirpwise`, from starting Python to the first paint, with bytecode cached"
        return [Figure("Window on screen", start_s, "s", at_most=2, method=method), *soak.result()]


class _Sweeper(Simulator):
    """It sweeps whatever it is asked, so that the run never ends and covers the whole band."""

    visit_s = 0.0

    async def measure(self, request: Request, visit: int) -> Measurement:
        if self.visit_s:
            await asyncio.sleep(self.visit_s)
        low_mhz = BAND_MHZ[0] + INSTRUMENT.segment_mhz * (visit % WINDOWS)
        return self.measure_now(Request(low_mhz, low_mhz + INSTRUMENT.segment_mhz, SHOTS), visit)


class _Watch(QObject):
    """Counts a widget's frames, and times the longest spell in which the window took no event."""

    def __init__(self, widget: QObject) -> None:
        super().__init__(widget)
        self.frames, self.stall_s, self._last_s = 0, 0.0, time.perf_counter()
        widget.installEventFilter(self)
        pulse = QTimer(self, interval=5, timerType=Qt.TimerType.PreciseTimer)
        pulse.timeout.connect(self._beat)
        pulse.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.frames += event.type() == QEvent.Type.Paint
        return False

    def _beat(self) -> None:
        before_s, self._last_s = self._last_s, time.perf_counter()
        self.stall_s = max(self.stall_s, self._last_s - before_s)


def _in_the_window(path: Path, visits: int) -> list[Figure]:
    spurs = SampleSetup(empty=True, spurs=20, spur_strength=1)
    sweeper = _Sweeper(INSTRUMENT.model_copy(update={"sample": spurs}), CANDIDATES, BAND_MHZ, 30, 0)
    create_session(path, SETUP, CANDIDATES, sweeper.capabilities)
    soaks: list[asyncio.Task[list[Figure]]] = []

    def greet(window: MainWindow, _: Path | None) -> None:
        soaks.append(asyncio.ensure_future(_soak(window, sweeper, path, visits)))
        soaks[0].add_done_callback(lambda _: window.quit())

    with patch.object(MainWindow, "greet", greet), patch.object(factory, "connect") as connect:
        connect.return_value = sweeper
        launch.launch()
    return soaks[0].result()


async def _soak(window: MainWindow, sweeper: _Sweeper, path: Path, visits: int) -> list[Figure]:
    bench, plot = window.bench, window.docks.spectrum.plot
    window.showNormal()
    window.resize(1366, 768)
    await opening.open_session(bench, path)
    watch = _Watch(plot.viewport())
    await opening.start(bench)
    counts, times_s, cpu_s, memory_mb = await _marks(window, visits)
    quarters = np.linspace(counts[0], counts[-1], 5)
    visit_s, visit_cpu_s = (
        np.diff(np.interp(quarters, counts, clock_s)) / np.diff(quarters)
        for clock_s in (times_s, cpu_s)
    )
    memory_growth = memory_mb[-1] / np.interp(quarters[1], counts, memory_mb)
    sweeper.visit_s = _PACED_VISIT_S
    frames_per_s, frame_s = await _zoom_about(window, watch)
    stall_s = watch.stall_s
    await bench.release()

    start_s, watch.frames = time.perf_counter(), 0
    await opening.open_session(bench, path)
    await _until(window, lambda: watch.frames and np.isfinite(plot.measured.curve.yData).any())
    opening_s = time.perf_counter() - start_s
    size = f"{visits:,} visits"
    ends = "the last quarter of the soak against the first"
    zooming = "after the soak, zooming the spectrum and heatmap as the run makes 100 ms visits"
    unanswered = "the longest gap in a 5 ms timer, from Start to the end of the zooming"
    flat_out = "simulated, judged and committed with no wait, drawn four times a second"
    return [
        Figure(f"Frames a second, {size}", frames_per_s, at_least=30, method=zooming),
        Figure("Drawing one of those frames", 1e3 * frame_s, "ms", method="the window's CPU time"),
        Figure("Longest stall", 1e3 * stall_s, "ms", at_most=100, method=unanswered),
        Figure("Time per visit", 1e3 * float(np.median(visit_s)), "ms", method=flat_out),
        Figure("Growth of that time", visit_s[-1] / visit_s[0], "×", at_most=1.25, method=ends),
        Figure("Growth of its CPU time", visit_cpu_s[-1] / visit_cpu_s[0], "×", method=ends),
        Figure("Memory", memory_mb.max(), "MB", at_most=1000, method="resident"),
        Figure("Growth of memory", memory_growth, "×", at_most=1.1, method=ends),
        Figure(
            f"First picture, {size}", opening_s, "s", at_most=2, method="from Open to its paint"
        ),
        Figure(
            "Zooms at which a narrow line shows",
            100 * _share_visible(window),
            "%",
            at_least=100,
            method="its top is among the pixels, at 40 zooms from the band to 1 MHz",
        ),
    ]


async def _marks(window: MainWindow, visits: int) -> Floats:
    """Rows of the visits made, the time, the CPU time and the memory, after the first pass."""
    bench, marks, wanted = window.bench, [], WINDOWS
    while len(marks) < 2 or marks[-1][0] < visits:
        await _until(window, lambda wanted=wanted: bench.live.view.visits >= wanted)
        clocks_s = time.perf_counter(), time.process_time()
        marks.append((bench.live.view.visits, *clocks_s, _memory_mb()))
        wanted = bench.live.view.visits + 1
    return np.transpose(marks)


async def _until(window: MainWindow, condition: Callable[[], object]) -> None:
    while not condition():
        live = window.bench.live
        if live.fault or live.view.result.done:
            raise RuntimeError(f"The soak ended early: {live.fault or live.view.result.summary}")
        await asyncio.sleep(0.02)


async def _zoom_about(window: MainWindow, watch: _Watch) -> tuple[float, float]:
    """From the whole band to a thousandth and back. Gives the frames' rate and each one's cost."""
    start_cpu_s = time.thread_time()
    box, start_s, steps = window.docks.spectrum.plot.box, time.perf_counter(), 0
    while (elapsed_s := time.perf_counter() - start_s) < _ZOOMING_S:
        reach_mhz = 9_999 / 1000 ** abs(np.sin(elapsed_s)) ** 3
        box.setXRange(75_000 - reach_mhz, 75_000 + reach_mhz, padding=0)
        steps, watch.frames = steps + 1, 0
        while not watch.frames:
            await asyncio.sleep(0.001)
    return steps / elapsed_s, (time.thread_time() - start_cpu_s) / steps


def _share_visible(window: MainWindow) -> float:
    plot, measured = window.docks.spectrum.plot, window.bench.live.view.measured
    top = np.nanargmax(measured.magnitude)
    line = QPointF(measured.frequency_mhz[top], 0.9 * measured.magnitude[top])
    seen = []
    for width_mhz in np.geomspace(20_000, 1, 40):
        plot.box.setXRange(line.x() - 0.37 * width_mhz, line.x() + 0.63 * width_mhz, padding=0)
        image, place = plot.grab().toImage(), plot.mapFromScene(plot.box.mapViewToScene(line))
        reach = 2 + round(INSTRUMENT.linewidth_mhz / plot.pixel_mhz)
        row = [image.pixelColor(place.x() + dx, place.y()) for dx in range(-reach, reach + 1)]
        seen.append(any(colour.name() != theme.colours().base for colour in row))
    return float(np.mean(seen))


def _memory_mb() -> float:
    return psutil.Process().memory_info().rss / 1e6
