"""The dialog in which a candidate's constants are typed."""

from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator
from PySide6.QtWidgets import QDialog, QHBoxLayout, QVBoxLayout, QWidget

from chirpwise.backend.errors import InputError
from chirpwise.backend.spectroscopy.accuracy import ModelError
from chirpwise.backend.spectroscopy.candidate import MAX_RELATIVE_UNCERTAINTY, Candidate
from chirpwise.backend.spectroscopy.origin import COMPUTED_UNCERTAINTY, marked
from chirpwise.backend.spectroscopy.rotor import WATSON_A, WATSON_S, Quadrupole
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.editors import Editor
from chirpwise.gui.form.special import ExplainedChoice, ScaledEditor
from chirpwise.gui.parts.layout import button, row
from chirpwise.gui.parts.notice import Notice
from chirpwise.gui.theme import Tone

_ORIGINS = {
    "measured": (
        "Measured",
        "Fitted to a spectrum. With their distortion too, the lines count as exact.",
    ),
    "computed": (
        "Computed",
        f"From a calculation, so about {COMPUTED_UNCERTAINTY:.0%} off. Chirpwise searches for "
        "the lines and fits A, B and C.",
    ),
}
_REDUCTIONS = {"A": WATSON_A, "S": WATSON_S}


class _Distortion(BaseModel):
    """In kHz, as papers print them."""

    reduction: Literal["A", "S"] = Field(
        "A",
        description="In representation Ir, for oblate tops too.",
        json_schema_extra={"labels": {"A": "Watson A", "S": "Watson S"}},
    )
    j_khz: float = Field(0, title="ΔJ or DJ", description="For a linear molecule, this is D.")
    jk_khz: float = Field(0, title="ΔJK or DJK")
    k_khz: float = Field(0, title="ΔK or DK")
    first_khz: float = Field(0, title="δJ or d1")
    second_khz: float = Field(0, title="δK or d2")

    def in_mhz(self) -> dict[str, float]:
        values = self.model_dump(exclude={"reduction"}).values()
        pairs = zip(_REDUCTIONS[self.reduction], values, strict=True)
        return {key: _shift(value, -3) for key, value in pairs if value}

    @classmethod
    def of(cls, distortion_mhz: dict[str, float]) -> Self:
        reduction = "S" if any(map(distortion_mhz.get, WATSON_S)) else "A"
        values = [_shift(distortion_mhz.get(key, 0), 3) for key in _REDUCTIONS[reduction]]
        return cls.model_validate(dict(zip(cls.model_fields, [reduction, *values], strict=True)))


class _Coupling(BaseModel):
    spin: float = Field(
        1, title="Nuclear spin", description="1 for nitrogen-14, 1.5 for chlorine or bromine."
    )
    chi_aa_mhz: float = Field(
        0, title="χaa", description="For a linear or a prolate symmetric top, this is eQq."
    )
    chi_bb_minus_cc_mhz: float = Field(0, title="χbb − χcc")


class _Extras(BaseModel):
    distortion: _Distortion | None = Field(None, title="Centrifugal distortion")
    coupling: _Coupling | None = Field(None, title="Quadrupole coupling of one nucleus")


class _Constants(BaseModel):
    name: str = Field(min_length=1)
    origin: Literal["measured", "computed"]
    a_mhz: float | None = Field(
        None,
        gt=0,
        description="The largest constant. Leave it empty for a linear molecule.",
        json_schema_extra={"placeholder": "none if linear"},
    )
    b_mhz: float = Field(gt=0, description="The middle constant.")
    c_mhz: float | None = Field(
        None,
        gt=0,
        description="The smallest constant. It equals B in a linear or a prolate symmetric top.",
        json_schema_extra={"placeholder": "none if linear"},
    )
    dipole_debye: tuple[float, float, float] = Field(
        (0, 0, 0),
        description="Along the principal axes. Rough values will do, but a zero rules out the "
        "lines of that type.",
        json_schema_extra={"labels": {"0": "a", "1": "b", "2": "c"}},
    )
    uncertainty: float | None = Field(
        None,
        ge=0,
        le=MAX_RELATIVE_UNCERTAINTY,
        description="One sigma of each of A, B and C. Left empty, it follows from how they "
        "are marked.",
        json_schema_extra={"placeholder": "as marked"},
    )
    source: str = Field(
        "",
        description="Shown with the candidate and in reports.",
        json_schema_extra={"placeholder": "a paper, or a level of theory (optional)"},
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.a_mhz is not None and self.c_mhz is None:
            raise ValueError("give C too, or clear A if the molecule is linear")
        if not any(self.dipole_debye):
            raise ValueError("give the dipole: without one there is no rotational spectrum")
        return self


class ConstantsDialog(QDialog):
    """Makes a candidate, or a changed copy of `original`. Its name must not be in `taken`."""

    def __init__(
        self, parent: QWidget | None, taken: Collection[str], original: Candidate | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Edit constants" if original else "Type constants")
        self._taken, self._original = taken, original
        self.form = ModelForm(
            _Constants,
            editors={
                "origin": lambda look: ExplainedChoice(look, "These constants are", _ORIGINS),
                "uncertainty": lambda look: ScaledEditor(look, {"%": 0.01}, optional=True),
            },
        )
        self.extras = ModelForm(_Extras)
        self.notice = Notice("bad")
        self.ok = button(self, "Apply" if original else "Add candidate", self.accept)
        self.ok.setDefault(True)
        self._lay_out()
        for name in ("name", "origin", "b_mhz"):
            self._ask_gently(self.form.editor(name))
        if original:
            self._show(original)
        self.form.editor("origin").changed.connect(self._use_usual_uncertainty)
        self.form.changed.connect(self._check)
        self.extras.changed.connect(self._check)
        self._check()

    def candidate(self) -> Candidate:
        typed, extras = self.form.value(), self.extras.value()
        if typed.name in self._taken:
            raise InputError(f"Another candidate is called {typed.name}. Choose another name.")
        made = Candidate.from_constants(
            typed.name,
            typed.a_mhz,
            typed.b_mhz,
            typed.c_mhz,
            typed.dipole_debye,
            extras.distortion.in_mhz() if extras.distortion else None,
            quadrupole=Quadrupole(**extras.coupling.model_dump()) if extras.coupling else None,
            source=typed.source or f"Typed in as {typed.origin} constants",
        )
        made = marked(made, typed.origin, typed.uncertainty)
        return _keeping_the_rest(self._original, made) if self._original else made

    def _lay_out(self) -> None:
        columns = QHBoxLayout()
        columns.setSpacing(24)
        for form, stretch in ((self.form, 1), (self.extras, 0)):
            column = QVBoxLayout()
            column.addWidget(form)
            column.addStretch()
            columns.addLayout(column, stretch)
        self.extras.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 42))
        layout = QVBoxLayout(self)
        layout.addLayout(columns)
        layout.addWidget(self.notice)
        layout.addLayout(row(None, button(self, "Cancel", self.reject), self.ok))
        self.resize(960, 460)

    def _ask_gently(self, editor: Editor) -> None:
        """An empty field is no mistake until the user has been at it."""

        def say(tone: Tone) -> None:
            editor.notice.usual_tone = tone
            editor.notice.show_text(editor.notice.message)

        say("muted")
        editor.changed.connect(lambda: say("bad"))

    def _show(self, candidate: Candidate) -> None:
        rotor, share = candidate.rotor, candidate.relative_uncertainty
        assert rotor is not None
        typed = _Constants.model_construct(
            name=candidate.name,
            origin="computed" if share >= COMPUTED_UNCERTAINTY / 10 else "measured",
            a_mhz=rotor.a_mhz,
            b_mhz=rotor.b_mhz,
            c_mhz=rotor.a_mhz and rotor.c_mhz,
            dipole_debye=rotor.dipole_debye,
            uncertainty=share,
            source=candidate.source,
        )
        self.form.set_value(typed)
        distortion = _Distortion.of(dict(rotor.distortion_mhz)) if rotor.distortion_mhz else None
        coupling = _Coupling(**vars(rotor.quadrupole)) if rotor.quadrupole else None
        self.extras.set_value(_Extras(distortion=distortion, coupling=coupling))

    def _use_usual_uncertainty(self) -> None:
        """The uncertainty that an edited candidate came with belongs to its old origin."""
        if self._original:
            self.form.editor("uncertainty").set_value(None)

    def _check(self) -> None:
        self.notice.show_text("")
        valid = not self.form.problems() and not self.extras.problems()
        try:
            if valid:
                self.candidate()
        except InputError as error:
            self.notice.show_text(str(error))
        self.ok.setEnabled(valid and not self.notice.text())


def _keeping_the_rest(original: Candidate, edited: Candidate) -> Candidate:
    """`edited`, with what the dialog does not show. Spin weights hold only for one kind of top."""
    old, new = original.rotor, edited.rotor
    assert old is not None
    assert new is not None
    return replace(
        original,
        name=edited.name,
        rotor=replace(new, spin_weights=old.spin_weights if old.kind == new.kind else ()),
        relative_uncertainty=edited.relative_uncertainty,
        source=edited.source,
        model_error=(edited if original.model_error == ModelError() else original).model_error,
    )


def _shift(value: float, places: int) -> float:
    """Moves the decimal point without the rounding error of a multiplication."""
    return float(Decimal(repr(value)).scaleb(places))
