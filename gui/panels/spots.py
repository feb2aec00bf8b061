"""What can be done at one frequency, for the menus of the plots and the tables."""

from PySide6.QtWidgets import QMenu

from chirpwise.backend.arrays import Band
from chirpwise.gui import words
from chirpwise.gui.bench import Bench

_SPUR_LINEWIDTHS = 3


def nearly_all(part_mhz: Band, band_mhz: Band) -> bool:
    """Nobody means to mask this much, as it would leave nothing to judge by."""
    return part_mhz[1] - part_mhz[0] > 0.99 * (band_mhz[1] - band_mhz[0])


def add_spot_actions(menu: QMenu, bench: Bench, at_mhz: float, slack_mhz: float = 0.0) -> None:
    """A mask counts as being here when it comes within `slack_mhz`."""
    if not (snapshot := bench.live):
        return
    reach = _SPUR_LINEWIDTHS * snapshot.capabilities.linewidth_mhz
    measure = menu.addAction(f"&Measure at {words.megahertz(at_mhz)}")
    measure.triggered.connect(lambda: bench.send(lambda run: run.measure_at(at_mhz)))
    measure.setEnabled(bench.can_measure)

    masks = snapshot.view.masks_mhz
    if here := next((m for m in masks if m[0] - slack_mhz <= at_mhz <= m[1] + slack_mhz), None):
        mask = menu.addAction(f"&Unmask {words.span(here)}")
        mask.triggered.connect(lambda: bench.send(lambda run: run.unmask(here)))
    else:
        spur = (at_mhz - reach, at_mhz + reach)
        mask = menu.addAction(f"Mask a &Spur at {words.megahertz(at_mhz)}")
        mask.triggered.connect(lambda: bench.send(lambda run: run.mask(spur)))
    mask.setEnabled(bench.writable)
