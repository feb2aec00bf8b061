"""The plots of a session, drawn without a screen."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from chirpwise.backend.arrays import Bools, Floats
from chirpwise.backend.export.exports import NothingToExportError
from chirpwise.backend.export.findings import Findings
from chirpwise.backend.run import History, View
from chirpwise.backend.spectrometer import Spectrum
from chirpwise.backend.spectroscopy.fourier import crop

WIDTH_INCHES = 7.0
_INK, _BLUE, _GREEN, _ORANGE, _GREY = "#30363d", "#0072b2", "#009e73", "#d55e00", "#b4bbc3"
_PALE = "#cfe0ee"
_STATUSES = {"found": (_GREEN, "o"), "missing": (_ORANGE, "x"), "no evidence": (_GREY, "")}
_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # A name may hold dollar signs.
    "svg.fonttype": "none",
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.edgecolor": "#8b949e",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 7),
    "legend.frameon": False,
    "lines.linewidth": 0.9,
    "lines.markersize": 3.5,
    "savefig.dpi": 220,
}
_COLUMNS = 2000
_WIDEST_RANGE = 1000
_MOST_STICKS = 400
_MOST_PANELS = 5
_CLOSE_UPS = 8


def render(findings: Findings, kind: str, name: str, suffix: str = ".png") -> bytes:
    """One of the `-plot` exports. `name` is the candidate, for plots that show just one."""
    if (key := (kind, name, suffix)) not in findings.images:
        image = io.BytesIO()
        with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            _PLOTS[kind](findings, name).savefig(image, format=suffix[1:])
        findings.images[key] = image.getvalue()
    return findings.images[key]


def _figure(height_inches: float) -> Figure:
    return Figure((WIDTH_INCHES, height_inches), layout="constrained")


def _short(name: str) -> str:
    return textwrap.wrap(name, 70)[0]


def _measured(findings: Findings) -> Spectrum:
    measured = findings.view.measured
    if measured is None or not np.isfinite(measured.magnitude).any():
        raise NothingToExportError("Nothing has been measured yet, so there is no plot.")
    return measured


def _spectrum(findings: Findings, name: str) -> Figure:
    measured, view = _measured(findings), findings.view
    names = list(dict.fromkeys([name, *findings.named]))[:_MOST_PANELS]
    figure = _figure(2.5 + 0.75 * len(names))
    ratios = [2.8] + [1] * len(names)
    top, *below = figure.subplots(1 + len(names), sharex=True, height_ratios=ratios)
    _trace(top, measured, view)
    if odd := view.unexplained:
        tips = [peak.frequency_mhz for peak in odd], [peak.height for peak in odd]
        top.plot(*tips, "v", color=_BLUE, markersize=2.5, label="unexplained peak")
    for index, (low, high) in enumerate(view.masks_mhz):
        top.axvspan(low, high, color="#f0d9a8", zorder=0, label="" if index else "masked")
    top.set(ylabel="Magnitude", xlim=findings.session.capabilities.band_mhz)
    for axes, each in zip(below, names, strict=True):
        _sticks(axes, findings, each)
    below[-1].set_xlabel("Frequency (MHz)")
    keys = [Line2D([], [], color=c, marker=m, label=text) for text, (c, m) in _STATUSES.items()]
    figure.legend(
        handles=top.get_legend_handles_labels()[0] + keys,
        loc="outside upper right",
        ncols=7,
        columnspacing=1.2,
        handlelength=1.4,
    )
    return figure


def _trace(axes: Axes, measured: Spectrum, view: View) -> None:
    """The scale suits the thorough visits, and is logarithmic if one line would hide all others."""
    across, up = measured.frequency_mhz, measured.magnitude
    brief = _brief(view.history, across) & np.isfinite(up)
    if brief.any():
        axes.plot(
            *_envelope(across, np.where(brief, up, np.nan)), color=_PALE, label="brief visits"
        )
    thorough = np.where(brief, np.nan, up)
    axes.plot(*_envelope(across, thorough), color=_INK, linewidth=0.6, label="measured")
    seen = thorough[thorough > 0]
    tallest = max([seen.max(initial=0), *(peak.height for peak in view.peaks)])
    if seen.size and tallest > _WIDEST_RANGE * (noise := float(np.median(seen))):
        axes.set_yscale("symlog", linthresh=10 ** math.ceil(math.log10(3 * noise)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        tallest *= 1.5
    axes.set_ylim(0, 1.08 * tallest or None)


def _brief(history: History, frequency_mhz: Floats) -> Bools:
    """Where there were so few shots that the noise would tower over the lines found elsewhere."""
    changes = np.zeros(len(frequency_mhz) + 1)
    np.add.at(changes, frequency_mhz.searchsorted(history.low_mhz), history.shots)
    np.add.at(changes, frequency_mhz.searchsorted(history.high_mhz), -history.shots)
    shots = changes.cumsum()[:-1]
    return np.asarray((shots < shots.max() / 10) & (history.stride == 1) & (shots.max() > 10))


def _envelope(across: Floats, up: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest point in each column of the picture, so that no line is lost."""
    starts = np.arange(0, len(up), math.ceil(len(up) / _COLUMNS))
    ends = [extreme.reduceat(up, starts) for extreme in (np.fmin, np.fmax)]
    return across[starts].repeat(2), np.column_stack(ends).ravel()


def _sticks(axes: Axes, findings: Findings, name: str) -> None:
    """A candidate's predicted lines, hanging under the spectrum."""
    lines = findings.view.evidence[name]
    groups = {status: [line for line in lines if line.status == status] for status in _STATUSES}
    groups["no evidence"] = [line for line in lines if line.status not in _STATUSES]
    strongest = max((line.intensity for line in lines), default=0) or 1
    for status, (colour, marker) in reversed(_STATUSES.items()):
        shown = groups[status][:_MOST_STICKS]
        at, down = [s.frequency_mhz for s in shown], [-s.intensity / strongest for s in shown]
        axes.vlines(at, 0, down, color=colour, linewidth=0.8)
        axes.plot(at, down, color=colour, marker=marker, linestyle="", markersize=2.8)
    axes.set(yticks=[], ylim=(-1.1, 0))
    axes.set_title(f"{_short(name)}, as predicted", loc="left", pad=3)
    axes.spines["left"].set_visible(False)


def _close_ups(findings: Findings, name: str) -> Figure:
    measured, limits = _measured(findings), findings.session.capabilities
    lines = sorted(findings.telling(name)[:_CLOSE_UPS], key=lambda line: line.frequency_mhz)
    if not lines:
        raise NothingToExportError(f"No line of {name} was found or missed, so there is no plot.")
    rows = math.ceil(len(lines) / 4)
    figure = _figure(0.25 + 1.35 * rows)
    step_mhz = measured.frequency_mhz[1] - measured.frequency_mhz[0]
    for index, line in enumerate(lines):
        axes, centre = figure.add_subplot(rows, min(len(lines), 4), index + 1), line.frequency_mhz
        half = 8 * max(limits.linewidth_mhz, step_mhz) + limits.doppler_ppm * 1e-6 * centre
        near, colour = crop(measured, (centre - half, centre + half)), _STATUSES[line.status][0]
        axes.plot(near.frequency_mhz - centre, near.magnitude, color=_INK)
        axes.axvline(0, color=colour, linestyle="--", zorder=1)
        axes.set_title(f"{line.label}\n{centre:.3f} MHz, {line.status}".strip(), fontsize=7)
        axes.set(xlim=(-half, half), ylim=(0, None))
        axes.tick_params(labelsize=6.5)
        axes.yaxis.set_major_locator(MaxNLocator(3))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    figure.supxlabel(f"Offset from the predicted line of {_short(name)} (MHz)", fontsize=8)
    figure.supylabel("Magnitude", fontsize=8)
    return figure


def _residuals(findings: Findings, name: str) -> Figure:
    if not (assigned := findings.assignments(name)):
        raise NothingToExportError(f"No line of {name} was found, so there are no residuals.")
    at, residual, error = np.array(
        [(a.observed_mhz, a.residual_mhz, a.error_mhz) for a in assigned]
    ).T
    figure = _figure(1.9)
    axes = figure.subplots()
    axes.axhline(0, color=_GREY)
    axes.errorbar(at, 1e3 * residual, 1e3 * error, fmt="o", color=_BLUE, elinewidth=0.6)
    axes.set(xlabel="Frequency (MHz)", ylabel="Obs. − calc. (kHz)")
    axes.set_title(f"{_short(name)}: {1e3 * np.sqrt(np.mean(residual**2)):.1f} kHz rms", loc="left")
    return figure


def _heatmap(findings: Findings, _: str) -> Figure:
    history = findings.view.history
    if not np.isfinite(history.scores).any():
        raise NothingToExportError("No visit was chosen by its score, so there is no heatmap.")
    figure = _figure(2.5)
    axes = figure.subplots()
    low, high = findings.session.capabilities.band_mhz
    steps = (0.5, len(history.number) * history.stride + 0.5)
    image = axes.imshow(
        history.scores, "viridis", vmin=0, vmax=1, aspect="auto", origin="lower",
        extent=(low, high, *steps), interpolation="nearest",
    )  # fmt: skip
    centres = (history.low_mhz + history.high_mhz) / 2
    dots: dict[str, Any] = {"ms": 3.5, "mfc": "white"} if len(centres) < 100 else {"ms": 1.0}
    axes.plot(centres, history.number + 1, "o", color=_ORANGE, label="window measured", **dots)
    axes.set(xlabel="Frequency (MHz)", ylabel="Visit")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside upper right")
    figure.colorbar(image, label="Score, relative to the best", pad=0.02)
    return figure


def _entropy(findings: Findings, _: str) -> Figure:
    history = findings.view.history
    if not len(history.number):
        raise NothingToExportError("Nothing has been measured yet, so there is no plot.")
    figure = _figure(1.9)
    axes = figure.subplots()
    marker = "o" if len(history.number) < 100 else ""
    axes.plot(history.total_shots, history.entropy, color=_BLUE, marker=marker, clip_on=False)
    if level := findings.view.result.stopping_entropy:  # A mixture has none.
        axes.axhline(level, color=_ORANGE, linestyle="--", label="stopping level")
        axes.legend()
    axes.set(xlabel="Shots", ylabel="Entropy (nats)", xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    return figure


_PLOTS: dict[str, Callable[[Findings, str], Figure]] = {
    "spectrum-plot": _spectrum,
    "lines-plot": _close_ups,
    "residual-plot": _residuals,
    "heatmap-plot": _heatmap,
    "entropy-plot": _entropy,
}
