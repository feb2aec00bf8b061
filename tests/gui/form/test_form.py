from pathlib import Path
from typing import Literal

import pytest
import shiboken6
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field, model_validator
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton

from chirpwise.backend.errors import InputError
from chirpwise.gui.form import ModelForm
from chirpwise.gui.form.fields import Look
from chirpwise.gui.form.numbers import format_number, parse_float, parse_int
from chirpwise.gui.form.special import ScaledEditor


class Gate(BaseModel):
    start_us: float = 0.1
    end_us: float = 2.0

    @model_validator(mode="after")
    def _in_order(self):
        if self.end_us <= self.start_us:
            raise ValueError("the gate must end after it starts")
        return self


class Cell(BaseModel):
    kind: Literal["cell"] = "cell"
    length_m: float = 1.0


class Jet(BaseModel):
    kind: Literal["jet"] = "jet"
    nozzles: int = Field(1, ge=1)


class Bench(BaseModel):
    name: str = "bench"
    lo_mhz: float = Field(74_900.000_123_456, gt=0, description="Where <b>zero</b> is.")
    shots: int = 50_000_000
    narrowest_mhz: float | None = None
    band_mhz: tuple[float, float] = (65_000, 85_000)
    sideband: Literal["upper", "lower"] = "upper"
    protected: bool = True
    table: Path | None = None
    gate: Gate = Gate()
    blank: Gate | None = None
    spurs_mhz: tuple[float, ...] = ()
    gates: list[Gate] = []
    levels_dbm: dict[str, float] = {}
    source: Cell | Jet = Field(Cell(), discriminator="kind")


@pytest.fixture
def form(qtbot):
    form = ModelForm(Bench)
    qtbot.addWidget(form)
    form.show()
    return form


def type_in(qtbot, form, path, text):
    form.editor(path).input.clear()
    qtbot.keyClicks(form.editor(path).input, text)


def test_every_kind_of_field_comes_back_unchanged_and_silently(form, qtbot):
    assert form.value() == Bench()
    full = Bench(
        lo_mhz=0.1 + 0.2, narrowest_mhz=5, sideband="lower", protected=False, table=Path("a b.csv"),
        blank=Gate(end_us=3), spurs_mhz=(1.5, 2.5), gates=[Gate(), Gate(start_us=1)],
        levels_dbm={"lo": -3}, source=Jet(nozzles=3),
    )  # fmt: skip
    for value in (full, Bench(), full):
        with qtbot.assertNotEmitted(form.changed):
            form.set_value(value)
        assert form.value() == value


def test_labels_units_and_tooltips_come_from_the_model(form):
    look = form.editor("lo_mhz").look
    assert (look.label, look.unit) == ("LO", "MHz")
    assert "&lt;b&gt;zero" in look.tooltip
    assert "Must be above 0." in look.tooltip


@pytest.mark.parametrize(
    ("path", "text", "problem"),
    [
        ("lo_mhz", "-1", "LO: Must be above 0."),
        ("lo_mhz", "", "LO: Enter a number."),
        ("narrowest_mhz", "five", "Narrowest: This is not a number."),
        ("band_mhz", "65,000", "Band: Type 65000 or 65.000."),
        ("gate.end_us", "0,05", "Gate: The gate must end after it starts."),
    ],
)
def test_a_mistake_is_named_as_it_is_typed(form, qtbot, path, text, problem):
    editor = form.editor(path)
    type_in(qtbot, form, path, "7")
    assert form.problems() == []
    type_in(qtbot, form, path, text)
    assert form.problems() == [problem]
    assert (form.editor("gate") if "." in path else editor).notice.isVisible()
    with pytest.raises(InputError, match=problem):
        form.value()


def test_a_mistake_inside_a_union_is_shown_at_its_field(form, qtbot):
    form.editor("source").input.setCurrentIndex(1)
    type_in(qtbot, form, "source.nozzles", "0")
    assert form.problems() == ["Source: Nozzles: Must be at least 1."]


def test_rows_are_added_and_removed(form, qtbot):
    for position, text in enumerate(["70000,5", "71000.25"]):
        form.editor("spurs_mhz").input.click()
        type_in(qtbot, form, f"spurs_mhz.{position}", text)
    assert form.value().spurs_mhz == (70000.5, 71000.25)
    form.editor("spurs_mhz.0").parent().findChild(QPushButton).click()
    assert form.value().spurs_mhz == (71000.25,)


def test_fields_that_are_not_shown_keep_their_values(qtbot):
    form = ModelForm(Bench, Bench(shots=7, name="old"), fields=["name", "lo_mhz"])
    qtbot.addWidget(form)
    type_in(qtbot, form, "name", "new")
    type_in(qtbot, form, "lo_mhz", "nonsense")
    form.set_field_visible("lo_mhz", False)
    assert form.value() == Bench(shots=7, name="new")


@pytest.mark.parametrize("path", ["sideband", "shots"])
def test_the_wheel_changes_nothing(form, path):
    widget = form.editor(path).input
    widget.setFocus()
    turn = QWheelEvent(
        QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, -120), Qt.NoButton, Qt.NoModifier,
        Qt.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(widget, turn)
    assert form.value() == Bench()


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("0,5", 0.5), ("0,125", 0.125), ("1234,567", 1234.567), ("1.234", 1.234),
        ("65 000,5", 65000.5), ("65,000.5", 65000.5), ("65.000,5", 65000.5),
        ("1,000,000", 1e6), ("−1,5e-3", -0.0015), (" 12. ", 12),
    ],
)  # fmt: skip
def test_numbers_as_people_type_them(text, number):
    assert parse_float(text) == number


@pytest.mark.parametrize("text", ["1,000", "1.000", "1 000", "1e3", "1000,0"])
def test_counts_as_people_type_them(text):
    assert parse_int(text) == 1000


@pytest.mark.parametrize("text", ["nan", "inf", "1e999", "1,2,3", "1.000.5", "1 2", "4,500"])
def test_doubtful_numbers_are_refused(text):
    with pytest.raises(InputError):
        parse_float(text)


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers())
def test_no_digit_is_lost(number, count):
    assert parse_float(format_number(number)) == number
    assert parse_int(format_number(count)) == count


@given(st.floats(1e-9, 1e9))
def test_a_scaled_value_that_is_not_touched_comes_back_exactly(qapp, value):
    editor = ScaledEditor(Look("Budget"), {"s": 1, "min": 60, "h": 3600})
    editor.set_value(value)
    assert editor.value() == value
    shiboken6.delete(editor)


def test_special_editors_reach_nested_models_and_speak_their_own_unit(qtbot):
    class Part(BaseModel):
        share: float = Field(0.07, le=0.1)
        output: Literal["a", "b"] | Literal["none"] = "none"

    class Whole(BaseModel):
        part: Part = Part()

    form = ModelForm(Whole, editors={(Part, "share"): lambda look: ScaledEditor(look, {"%": 0.01})})
    qtbot.addWidget(form)
    share = form.editor("part.share")
    share.hint("A guess.")
    assert (share.input.text(), share.notice.text(), form.value()) == ("7", "A guess.", Whole())
    assert form.editor("part.output").input.count() == 3
    share.input.setText("11")
    assert form.problems() == ["Part: Share: Must be at most 10."]
