"""How measurements are chosen and judged."""

from typing import Any

from chirpwise.backend.setup.model import Method, Setup
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.special import ExplainedChoice
from chirpwise.gui.setup.pages.page import SectionPage

_ENGINES = {
    "default": (
        "Line by line (recommended)",
        "Weighs every line at full resolution, and stops at the error rate that you state.",
    ),
    "published": (
        "Published classifier",
        "The method of Schwarting et al. (2024), for one molecule only. It trains first, needs far "
        "more instrument time, and gives a classifier's score, not a calibrated confidence.",
    ),
}
_POLICIES = {
    "adaptive": ("Adaptive (recommended)", "Wherever a visit tells the candidates apart best."),
    "sweep": ("Sweep", "Evenly across the band, as a conventional scan does."),
    "strongest": ("Strongest lines", "At each candidate's strongest lines in turn."),
}
_ACQUISITIONS = {
    "bald": ("BALD (recommended)", "Where the answer would give the classifier most information."),
    "mstd": ("MSTD", "Where the classifier's scores could change most."),
    "entr": ("ENTR", "Where the classifier would be least sure, on average."),
    "unif": ("UNIF", "At random, as a baseline."),
}


class MethodPage(SectionPage):
    title = "Method"
    question = "How should measurements be chosen?"

    def __init__(self) -> None:
        form = ModelForm(
            Method,
            editors={
                "engine": lambda look: ExplainedChoice(look, "Method", _ENGINES),
                "policy": lambda look: ExplainedChoice(look, "Where to measure", _POLICIES),
                "acquisition": lambda look: ExplainedChoice(
                    look, "Where to measure (acquisition function)", _ACQUISITIONS
                ),
            },
        )
        form.editor("noise_map").hint("A few short visits. Worth it if the noise is uneven.")
        self.seed = ModelForm(Setup, fields=["seed"])
        self.seed.editor("seed").hint("The same seed and data give the same run.")
        super().__init__("method", form, self.seed)
        self.seed.changed.connect(self.changed)
        form.align_with(self.seed)

    @property
    def scores_only(self) -> bool:
        return bool(self.form.editor("engine").value() == "published")

    def show_setup(self, setup: Setup) -> None:
        self.seed.set_value(setup)
        super().show_setup(setup)

    def fields(self) -> dict[str, Any]:
        return super().fields() | {"seed": self.seed.value().seed}

    def problems(self) -> list[str]:
        return super().problems() + self.seed.problems()

    def summary(self) -> str:
        method = self.form.value()
        if method.engine == "published":
            return f"Classifier, {method.acquisition.upper()}"
        return f"Line by line, {method.policy}"

    def _adapt(self) -> None:
        self.form.set_field_visible("policy", not self.scores_only)
        for name in ("acquisition", "update", "population"):
            self.form.set_field_visible(name, self.scores_only)
