"""When a run ends."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker

from chirpwise.backend.run.wording import duration
from chirpwise.backend.setup.model import Setup, Stopping
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.editors import NumberEditor
from chirpwise.gui.form.fields import Look
from chirpwise.gui.form.numbers import parse_int
from chirpwise.gui.form.special import ExplainedChoice, ScaledEditor
from chirpwise.gui.setup.pages.page import SectionPage

_LIMITS = {
    "time": ("A length of time", "The instrument's time, retunes included. Pauses do not count."),
    "shots": ("A number of shots", "For a sample that each shot uses up."),
}
_TIMES = {"seconds": 1, "minutes": 60, "hours": 3600}
_USUAL_SHOTS = 1_000_000


def confidence_form() -> ModelForm[Stopping]:
    """The confidence in percent, with the error rate that it stands for."""
    form = ModelForm(
        Stopping,
        fields=["confidence"],
        editors={"confidence": lambda look: ScaledEditor(look, {"%": 0.01})},
    )
    explain_confidence(form)
    form.changed.connect(lambda: explain_confidence(form))
    return form


def explain_confidence(form: ModelForm[Stopping]) -> None:
    if not form.problems():
        odds = 1 / (1 - form.value().confidence)
        form.editor("confidence").hint(f"At most about 1 verdict in {odds:,.0f} is wrong.")


class StoppingPage(SectionPage):
    title = "Stopping"
    question = "How sure must the answer be, and how much may it cost?"

    def __init__(self) -> None:
        self._scores_only = False
        self.limit = ExplainedChoice(Look(""), "Without a verdict, stop after", _LIMITS)
        self.budget = ModelForm(
            Stopping,
            exclude=["confidence"],
            editors={
                "budget_s": lambda look: ScaledEditor(look, _TIMES),
                "budget_shots": lambda look: NumberEditor(
                    replace(look, placeholder=""), parse_int, optional=False
                ),
            },
        )
        for name in ("budget_s", "budget_shots"):
            self.budget.editor(name).hint("You can extend it later.")
        super().__init__("stopping", confidence_form(), self.limit, self.budget)
        self.form.align_with(self.budget)
        self.limit.changed.connect(self._edited)
        self.budget.changed.connect(self._edited)

    def show_setup(self, setup: Setup) -> None:
        shots = setup.stopping.budget_shots
        self.budget.set_value(
            setup.stopping.model_copy(update={"budget_shots": shots or _USUAL_SHOTS})
        )
        with QSignalBlocker(self.limit):
            self.limit.set_value("shots" if shots else "time")
        super().show_setup(setup)

    def set_scores_only(self, scores_only: bool) -> None:
        """A classifier's score promises no error rate, and the page must not claim one."""
        self._scores_only = scores_only
        self._adapt()

    def fields(self) -> dict[str, Any]:
        update: dict[str, Any] = {"confidence": self.form.value().confidence}
        if self.limit.value() == "time":
            update["budget_shots"] = None
        return {"stopping": self.budget.value().model_copy(update=update)}

    def problems(self) -> list[str]:
        return super().problems() + self.budget.problems()

    def summary(self) -> str:
        stopping: Stopping = self.fields()["stopping"]
        if stopping.budget_shots:
            return f"{100 * stopping.confidence:g}%, or {stopping.budget_shots:,} shots"
        return f"{100 * stopping.confidence:g}%, or {duration(stopping.budget_s)}"

    def _adapt(self) -> None:
        by_time = self.limit.value() == "time"
        self.budget.set_field_visible("budget_s", by_time)
        self.budget.set_field_visible("budget_shots", not by_time)
        explain_confidence(self.form)
        if self._scores_only:
            self.form.editor("confidence").hint("A classifier's score. It is not an error rate.")
