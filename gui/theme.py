"""The look of every window: light or dark as the system is, in colour-blind-safe colours."""

import html
from dataclasses import dataclass
from typing import Literal, TypeAlias

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QLabel

Scheme: TypeAlias = Literal["light", "dark"]
Tone: TypeAlias = Literal["text", "muted", "accent", "good", "warning", "bad"]
Ink: TypeAlias = Tone | Literal["highlight", "mask"]


@dataclass(frozen=True)
class Colours:
    """The hues are Okabe and Ito's, shaded so that each tone can be read as text on `base`."""

    window: str
    base: str
    stripe: str
    text: str
    muted: str
    accent: str
    good: str
    warning: str
    bad: str
    trace: str
    faint: str
    highlight: str
    mask: str
    """For plots alone: measured data, those off the scale, the window being measured, and masks."""
    series: tuple[str, ...]
    """For telling candidates apart. None of them means anything else in a plot."""


LIGHT = Colours(
    window="#eff1f4", base="#ffffff", stripe="#f5f7f9", text="#1b1f24", muted="#606975",
    accent="#0072b2", good="#007a5a", warning="#946200", bad="#b84a00",
    trace="#8b95a1", faint="#e2e5ea", highlight="#f0c419", mask="#cc79a7",
    series=("#d55e00", "#009e73", "#1b1f24", "#8e3a6b"),
)  # fmt: skip
DARK = Colours(
    window="#262a30", base="#181b1f", stripe="#1f2328", text="#e6e9ed", muted="#9aa3ae",
    accent="#56b4e9", good="#2fc79b", warning="#f0b429", bad="#ff8a4c",
    trace="#7b8592", faint="#30353c", highlight="#f0e442", mask="#e08fbc",
    series=("#ff8a4c", "#2fc79b", "#e6e9ed", "#b0568a"),
)  # fmt: skip


def colours() -> Colours:
    """The colours in force now. Ask again after a palette change."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def translucent(colour: str, alpha: float) -> QColor:
    faded = QColor(colour)
    faded.setAlphaF(alpha)
    return faded


def follow_system() -> None:
    """Take the system's scheme, now and whenever it changes."""
    hints = QApplication.styleHints()

    def match(scheme: Qt.ColorScheme) -> None:
        use("dark" if scheme == Qt.ColorScheme.Dark else "light")

    hints.colorSchemeChanged.connect(match)
    match(hints.colorScheme())


def use(scheme: Scheme) -> None:
    """Give the whole application this scheme. Fusion is the one style that obeys a palette."""
    c = DARK if scheme == "dark" else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(c.window), QColor(c.window))
    for colour, roles in (
        (c.base, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (c.stripe, (role.AlternateBase,)),
        (c.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (c.muted, (role.PlaceholderText,)),
        (c.accent, (role.Highlight, role.Accent, role.Link)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, translucent(c.muted, 0.6))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)
    if scheme == "dark":  # Fusion outlines a tick box or a handle in a shade of the window's colour
        palette.setColor(role.Window, QColor(c.muted).lighter(115))
    for kind in ("QCheckBox", "QRadioButton", "QSlider"):  # the stubs wrongly ask for bytes
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]


def plain(text: str) -> str:
    """Users' text for a tooltip or a pyqtgraph label, which would otherwise read it as HTML."""
    return f"<span style='white-space: pre-wrap'>{html.escape(text)}</span>"


class PlainLabel(QLabel):
    """A label that never reads its text as HTML, and whose tone follows the scheme."""

    def __init__(self, text: str = "", tone: Tone = "text", *, wrap: bool = True) -> None:
        self._tone = tone
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(wrap)
        self.setForegroundRole(QPalette.ColorRole.WindowText)
        self.say(text, tone)

    def say(self, text: str, tone: Tone = "text") -> None:
        self.setText(text)
        self._tone = tone
        self._tint()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._tint()

    def _tint(self) -> None:
        wanted = QColor(getattr(colours(), self._tone))
        palette = self.palette()
        if palette.windowText().color() != wanted:
            palette.setColor(QPalette.ColorRole.WindowText, wanted)
            self.setPalette(palette)
