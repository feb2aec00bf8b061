"""A line of advice that takes no room while there is none."""

from chirpwise.gui.theme import PlainLabel, Tone


class Notice(PlainLabel):
    def __init__(self, tone: Tone) -> None:
        super().__init__(tone=tone)
        self.usual_tone = tone
        self._hint = ""
        self.message = ""
        self.hide()

    def show_text(self, text: str, tone: Tone | None = None) -> None:
        self.message = text
        self.say(text or self._hint, tone or self.usual_tone if text else "muted")
        self.setVisible(bool(self.text()))

    def set_hint(self, hint: str) -> None:
        """What to show, quietly, while there is no message."""
        self._hint = hint
        if not self.message:
            self.show_text("")
