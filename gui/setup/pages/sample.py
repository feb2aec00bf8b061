"""What is known of the sample."""

from PySide6.QtWidgets import QWidget

from chirpwise.backend.setup.model import SampleFacts
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.special import ExplainedChoice, NotesEditor
from chirpwise.gui.setup.pages.page import SectionPage

_KINDS = {
    False: ("One molecule", "Chirpwise names the one candidate that fits, or says that none does."),
    True: (
        "A mixture",
        "Each candidate is judged on its own, and gets an abundance or an upper limit.",
    ),
}


def _form() -> ModelForm[SampleFacts]:
    form = ModelForm(
        SampleFacts,
        editors={
            "mixture": lambda look: ExplainedChoice(look, "The sample is", _KINDS),
            "notes": lambda look: NotesEditor(look, "Where it came from, carrier gas, pressure…"),
        },
    )
    form.editor("temperature_k").hint("Rotational: about 2 K in a jet, 300 K in a cell.")
    return form


class SamplePage(SectionPage):
    title = "Sample"
    question = "What do you know of the sample?"

    def __init__(self, *below: QWidget) -> None:
        super().__init__("sample", _form(), *below)

    def summary(self) -> str:
        sample = self.form.value()
        return f"{_KINDS[sample.mixture][0]}, {sample.temperature_k:g} K"
