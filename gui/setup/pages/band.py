"""The frequencies to search, above a preview of what lies there."""

from typing import Any

from chirpwise.backend.arrays import Band
from chirpwise.backend.setup.model import Setup
from chirpwise.gui.candidates.preview import PreviewPanel
from chirpwise.gui.form import ModelForm
from chirpwise.gui.parts.layout import scrolling
from chirpwise.gui.setup.pages.page import Page


class BandPage(Page):
    title = "Band"
    question = "Which frequencies should be searched?"

    def __init__(self) -> None:
        super().__init__()
        self._in_force: Band | None = None
        self.form = ModelForm(Setup, fields=["band_mhz", "masks_mhz"])
        self.form.editor("band_mhz").hint("Leave empty for all that the instrument covers.")
        self.form.editor("masks_mhz").hint("Ranges to ignore, such as a known spur.")
        self.form.changed.connect(self._fit)
        self.form.changed.connect(self.changed)
        self.preview = PreviewPanel()
        self._area = scrolling(self.form)
        self.column.addWidget(self._area)
        self.column.addWidget(self.preview, 1)

    def show_setup(self, setup: Setup) -> None:
        self.form.set_value(setup)
        self._fit()

    def set_band_in_force(self, band_mhz: Band | None) -> None:
        self._in_force = band_mhz

    def fields(self) -> dict[str, Any]:
        setup = self.form.value()
        return {"band_mhz": setup.band_mhz, "masks_mhz": setup.masks_mhz}

    def problems(self) -> list[str]:
        return self.form.problems()

    def summary(self) -> str:
        band = self.form.value().band_mhz or self._in_force
        return f"{band[0] / 1000:g} to {band[1] / 1000:g} GHz" if band else "All it covers"

    def _fit(self) -> None:
        """Up to three masks take room from the preview, and any more scroll."""
        rows = 2 + min(3, len(self.form.editor("masks_mhz").parts()))
        self._area.setFixedHeight(
            rows * (self.form.editor("band_mhz").input.sizeHint().height() + 8)
        )
