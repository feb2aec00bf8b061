import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QVBoxLayout, QWidget

from chirpwise.gui import theme
from chirpwise.gui.bench import MOST_SELECTED
from chirpwise.gui.parts.outline import Outline
from chirpwise.gui.parts.plot import Plot


def luminance(colour):
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in QColor(colour).getRgbF()[:3]
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("colours", [theme.LIGHT, theme.DARK])
@pytest.mark.parametrize("tone", ["text", "muted", "accent", "good", "warning", "bad"])
def test_every_tone_has_the_contrast_that_wcag_asks_of_text(colours, tone):
    for ground in (colours.base, colours.window):
        dim, bright = sorted([luminance(getattr(colours, tone)), luminance(ground)])
        assert (bright + 0.05) / (dim + 0.05) >= 4.5


@pytest.mark.parametrize("c", [theme.LIGHT, theme.DARK])
def test_no_colour_has_two_meanings_in_the_spectrum(c):
    others = {c.trace, c.faint, c.accent, c.mask, c.highlight}
    assert len({*c.series, *others}) == MOST_SELECTED + len(others)


def test_open_widgets_follow_a_change_of_scheme(qtbot, qapp):
    page = QWidget()
    qtbot.addWidget(page)
    plot, label = Plot("x", "y"), theme.PlainLabel("<b>hot</b>", "bad")
    curve = Outline(plot)
    layout = QVBoxLayout(page)
    layout.addWidget(plot)
    layout.addWidget(label)
    for scheme, colours in (("dark", theme.DARK), ("light", theme.LIGHT)):
        theme.use(scheme)
        qapp.processEvents()
        assert plot.backgroundBrush().color() == QColor(colours.base)
        assert curve.opts["pen"].color() == QColor(colours.accent)
        assert label.palette().windowText().color() == QColor(colours.bad)
    assert label.textFormat() == Qt.TextFormat.PlainText
