import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QProgressDialog

from chirpwise.backend.home import user_folder
from chirpwise.backend.run import create_session
from chirpwise.backend.session import Session, remember
from chirpwise.backend.session.presets import preset_names, save_preset
from chirpwise.backend.setup import Setup
from chirpwise.backend.setup.instrument import ReplaySetup
from chirpwise.backend.setup.loading import demo_names, load_candidates, load_setup
from chirpwise.backend.spectroscopy.candidate import Candidate
from chirpwise.gui.setup import rehearsal
from chirpwise.gui.setup.dialog import SetupDialog
from chirpwise.instruments.factory import connect

UNUSUAL = Setup.model_validate(
    {
        "band_mhz": (66_000.123456789, 70_000),
        "masks_mhz": [(67_000, 67_001.5)],
        "seed": 2**63 - 1,
        "sample": {"mixture": True, "temperature_k": 2.5, "notes": " a\r\n\xa0<b>b</b>\u2028"},
        "candidates": {"library": ["OCS", "furan"]},
        "method": {"policy": "sweep", "acquisition": "entr", "noise_map": True},
        "stopping": {"confidence": 0.9545454545454546, "budget_s": 100.1, "budget_shots": 12345},
    }
)


@pytest.fixture
def opened(user, tmp_path):
    async def open_with(*arguments):
        dialog = SetupDialog(user.desk, *arguments)
        dialog.destination.set_path(tmp_path / "new.chirp")
        dialog.edited = False
        return await user.opens(dialog)

    return open_with


@pytest.fixture
def two(lines):
    return [lines("a", 70_000, 72_000, 74_000), lines("b", 71_000, 73_000, 75_000)]


def checklist(dialog):
    box = dialog.review.checklist
    return [box.item(row).text() for row in range(box.count())]


def problems(dialog):
    return [(r.page.title, r.text) for r in dialog.remarks if r.tone == "bad"]


def load_menu(dialog, branch):
    dialog.load_menu.aboutToShow.emit()
    (menu,) = (each.menu() for each in dialog.load_menu.actions() if branch in each.text())
    return {action.text(): action for action in menu.actions()}


@pytest.mark.parametrize("source", [*demo_names(), "unusual"])
def test_a_setup_survives_a_trip_through_the_dialog(play, user, until, opened, source):
    setup = UNUSUAL if source == "unusual" else load_setup(source)

    async def journey():
        dialog = await opened(setup)
        for _ in dialog.pages[1:]:
            user.clicks(dialog, "Next")
        assert problems(dialog) == []
        user.clicks(dialog, "Create session")
        await until(dialog.isHidden)
        assert dialog.result() == QDialog.DialogCode.Accepted
        assert dialog.setup() == setup
        assert [c.to_json() for c in dialog.candidates()] == [
            c.to_json() for c in load_candidates(setup)
        ]

    play(journey())


@pytest.mark.parametrize("kind", ["replay", "recording"])
def test_a_setup_on_recorded_data_survives_too(play, opened, lines, recording, kind):
    setup = Setup(instrument={"kind": kind, "paths": [recording]})

    async def journey():
        dialog = await opened(setup, [lines("a", 10_020)])
        assert (dialog.setup(), problems(dialog)) == (setup, [])
        assert dialog.steps.item(3).data(Qt.AccessibleDescriptionRole) == "10 to 10.1 GHz"

    play(journey())


def test_a_newcomer_sets_up_a_session_with_the_keyboard_alone(play, user, until, opened, tmp_path):
    def enter(text=""):
        QTest.keyClicks(QApplication.focusWidget(), text)
        user.presses(Qt.Key.Key_Return)

    async def journey():
        dialog = await opened()
        user.presses(Qt.Key.Key_Down)
        user.presses(Qt.Key.Key_Tab)
        enter("2,5")
        await until(lambda: dialog.editor.library.table.rows)
        enter("furan")
        enter("OCS")
        user.presses(Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
        enter()
        QTest.keyClicks(QApplication.focusWidget(), "8000")
        user.presses(Qt.Key.Key_Tab)
        enter("18000")
        enter()
        QTest.keyClicks(QApplication.focusWidget(), "99.9")
        user.presses(Qt.Key.Key_Tab)
        user.presses(Qt.Key.Key_Tab)
        enter("0.5")
        await user.waits(dialog)
        enter("furan 1.5 bar")
        await until(dialog.isHidden)
        assert dialog.setup() == Setup(
            band_mhz=(8000, 18000),
            sample={"mixture": True, "temperature_k": 2.5},
            stopping={"confidence": 0.999, "budget_s": 1800},
        )
        assert [each.name for each in dialog.candidates()] == ["furan", "carbonyl sulfide"]
        assert dialog.path() == tmp_path / "furan 1.5 bar.chirp"

    play(journey())


def test_all_problems_are_in_one_list_that_leads_to_their_pages(play, user, opened):
    async def journey():
        dialog = await opened()
        user.types(dialog.sample.form.editor("temperature_k").input, "warm")
        user.types(dialog.stopping.form.editor("confidence").input, "0.99")
        user.types(dialog.destination.name, "a/b")
        dialog.go_to(dialog.review)
        assert checklist(dialog) == [
            "Sample: Temperature: This is not a number.",
            "Candidates: Add a candidate.",
            "Stopping: Confidence: Must be above 50.",
            "A file's name cannot hold '/'.",
        ]
        assert not dialog.next_button.isEnabled()
        box = dialog.review.checklist
        where = box.visualItemRect(box.item(2)).center()
        QTest.mouseClick(box.viewport(), Qt.MouseButton.LeftButton, pos=where)
        assert dialog.page is dialog.stopping

    play(journey())


def test_the_published_method_is_labelled_and_takes_no_mixture(play, user, opened, two):
    async def journey():
        dialog = await opened(Setup(), two)
        dialog.go_to(dialog.method)
        dialog.method.form.editor("engine").buttons["published"].click()
        assert not dialog.method.form.editor("policy").isVisible()
        for name in ("mstd", "entr", "unif", "bald"):
            dialog.method.form.editor("acquisition").buttons[name].click()
            assert dialog.setup().method.acquisition == name
        assert "classifier's score" in dialog.stopping.form.editor("confidence").notice.text()
        assert any("classifier's score" in text for text in checklist(dialog))
        dialog.sample.form.editor("mixture").buttons[True].click()
        await user.waits(dialog)
        assert [page for page, _ in problems(dialog)] == ["Method"]
        assert "cannot judge a mixture" in dialog.page_notice.text()

    play(journey())


def test_the_budget_is_in_time_or_in_shots(play, user, opened):
    async def journey():
        dialog = await opened()
        page = dialog.stopping
        assert dialog.setup().stopping.budget_shots is None
        page.limit.buttons["shots"].click()
        user.types(page.budget.editor("budget_shots").input, "2,000,000")
        assert dialog.setup().stopping.budget_shots == 2_000_000
        user.types(page.budget.editor("budget_shots").input, "")
        assert page.problems()
        page.limit.buttons["time"].click()
        page.budget.editor("budget_s").unit.setCurrentText("minutes")
        user.types(page.budget.editor("budget_s").input, "90")
        assert dialog.setup().stopping == Setup(stopping={"budget_s": 5400}).stopping

    play(journey())


def test_the_preview_follows_the_band(play, user, until, opened, two):
    async def journey():
        dialog = await opened(Setup(band_mhz=(65_000, 85_000)), two)
        preview = dialog.band.preview
        await until(lambda: not preview.busy)
        assert preview.notice.text().startswith("Every candidate has lines in the band")
        user.types(dialog.band.form.editor("band_mhz").input, "74500")
        await until(lambda: preview.warnings)
        assert [list(row.frequency_mhz) for row in preview.rows] == [[], [75_000]]
        assert "Band: Not testable, with no usable line in this band: a." in checklist(dialog)
        assert not dialog.blocked

    play(journey())


def test_the_preview_allows_for_masks_and_warns_of_a_lone_line(play, until, opened, lines):
    async def journey():
        hidden, halved = lines("hidden", 70_000, 70_050), lines("halved", 70_020, 80_000)
        candidates = [hidden, halved, lines("clear", 72_000, 82_000)]
        dialog = await opened(Setup(masks_mhz=[(69_900, 70_100)]), candidates)
        untestable, lone = await until(lambda: dialog.band.preview.warnings)
        assert untestable.startswith("Not testable")
        assert untestable.endswith(": hidden.")
        assert lone.startswith("Only one line")
        assert lone.endswith(": halved.")

    play(journey())


def test_a_file_that_appears_at_the_last_moment_is_not_taken(play, user, until, opened, two):
    async def journey():
        dialog = await opened(Setup(), two)
        dialog.go_to(dialog.review)
        assert " MB. " in dialog.review.size_label.text()
        dialog.path().write_text("precious")
        user.clicks(dialog, "Create session")
        await until(lambda: dialog.blocked)
        assert dialog.isVisible()
        assert "never overwritten" in checklist(dialog)[0]

    play(journey())


def test_a_long_preview_shows_its_first_rows_at_once(play, until, opened, two, monkeypatch):
    release, lines_of = threading.Event(), Candidate.lines

    def slow_for_b(self, *conditions):
        if self.name == "b":
            release.wait(30)
        return lines_of(self, *conditions)

    monkeypatch.setattr(Candidate, "lines", slow_for_b)

    async def journey():
        setup = Setup(instrument={"kind": "simulator", "sample": {"molecules": {"a": 1}}})
        dialog = await opened(setup, two)
        preview = dialog.band.preview
        await until(lambda: "1 of 2" in preview.notice.text())
        assert [row.name for row in preview.rows] == ["a"]
        assert any("still being compared" in text for text in checklist(dialog))
        release.set()
        await until(lambda: len(preview.rows) == 2)

    play(journey())


def test_a_missing_folder_and_a_full_disk_are_problems(
    play, user, opened, two, tmp_path, monkeypatch
):
    async def journey():
        dialog = await opened(Setup(), two)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        for folder, cause in (
            ("data", "whole path"),
            (tmp_path / "gone", "does not exist"),
            (tmp_path, "Free some space"),
        ):
            dialog.destination.folder.setText(str(folder))
            await user.waits(dialog)
            ((_, text),) = problems(dialog)
            assert cause in text

    play(journey())


def test_a_preset_keeps_its_candidates_and_can_be_deleted(play, user, until, opened, two):
    async def journey():
        first = await opened(Setup(seed=7), two)
        user.clicks(first, "Save as preset")
        await user.names("R&D / jet")
        await until(lambda: first.status.text() == "Saved the preset R&D / jet.")
        user.clicks(first, "Save as preset")
        await user.names("R&D / jet")
        assert "already a preset" in await user.answers("Cancel")

        second = await opened()
        user.types(second.sample.form.editor("temperature_k").input, "5")
        load_menu(second, "&Preset")["R&&D / jet"].trigger()
        assert "replaces what you have entered" in await user.answers("Load")
        await user.waits(second)
        assert (second.setup().seed, second.setup().sample.temperature_k) == (7, 300)
        assert [c.to_json() for c in second.candidates()] == [c.to_json() for c in two]
        load_menu(second, "lete a preset")["R&&D / jet"].trigger()
        await user.answers("Delete")
        await until(lambda: not preset_names())

    play(journey())


def test_a_demo_loads_even_if_a_preset_has_its_name(play, user, opened, two):
    save_preset("propene", Setup(), two, connect(Setup(), two).capabilities)

    async def journey():
        dialog = await opened()
        text, action = next(iter(load_menu(dialog, "&Demo").items()))
        assert text.startswith("propene  –  ")
        action.trigger()
        await user.waits(dialog)
        assert dialog.candidates()[0].name == "propene"

    play(journey())


def test_a_past_session_is_repeated_into_a_new_file(play, user, opened, two, tmp_path):
    past = tmp_path / "past.chirp"
    create_session(past, UNUSUAL, two, connect(UNUSUAL, two).capabilities)
    remember(past)
    remember(Path(shutil.copy(past, user_folder("demos") / "demo.chirp")))

    async def journey():
        dialog = await user.opens(SetupDialog(user.desk))
        load_menu(dialog, "Repeat")["past"].trigger()
        await user.waits(dialog)
        assert (dialog.page, dialog.blocked) == (dialog.review, False)
        assert dialog.path().parent == tmp_path
        setup, candidates = dialog.setup(), dialog.candidates()
        create_session(dialog.path(), setup, candidates, connect(setup, candidates).capabilities)
        with Session.open(dialog.path()) as session:
            assert session.setup.model_copy(update={"candidates": UNUSUAL.candidates}) == UNUSUAL
            assert [each.name for each in session.candidates] == ["a", "b"]

    play(journey())


def test_what_cannot_be_loaded_is_named_and_costs_nothing_else(play, user, opened, two, tmp_path):
    async def journey():
        dialog = await opened(Setup(seed=3), two)
        (path := tmp_path / "setup.toml").write_text("seed = many")
        dialog.load(path)
        assert "setup.toml is not valid TOML" in await user.answers("OK")
        assert (dialog.setup().seed, dialog.candidates()) == (3, two)

        path.write_text('seed = 4\n[candidates]\npaths = ["gone.cat"]')
        dialog.load(path)
        await user.waits(dialog)
        assert (dialog.setup().seed, dialog.page) == (4, dialog.listing)
        assert "gone.cat" in dialog.editor.intake.refusals.causes.toPlainText()

    play(journey())


def test_a_changed_list_is_no_longer_described_by_its_old_sources(play, user, opened):
    async def journey():
        dialog = await opened(UNUSUAL)
        dialog.go_to(dialog.listing)
        dialog.editor.table.selectRow(0)
        user.clicks(dialog.editor, "Remove")
        assert dialog.setup().candidates == Setup().candidates
        user.clicks(dialog.editor, "Undo")
        assert dialog.setup() == UNUSUAL

    play(journey())


def test_the_demos_propene_shows_its_uncertainty_against_real_data(play, user, opened, tmp_path):
    async def journey():
        dialog = await opened(load_setup("propene"))
        cell = dialog.editor.table.model().index(0, 2)
        assert cell.data() == "exact"
        assert any("simulated" in text for text in checklist(dialog))
        page = dialog.instrument.inner
        page.set_value(ReplaySetup(paths=[tmp_path / "gone.csv"]))
        page.changed.emit()
        await user.waits(dialog)
        assert cell.data() == "1%"
        assert not any("simulated" in text for text in checklist(dialog))
        ((page, text),) = problems(dialog)
        assert (page, "gone.csv" in text) == ("Instrument", True)

    play(journey())


def test_a_rehearsal_gives_an_estimate_that_goes_when_the_setup_changes(
    play, user, until, opened, two
):
    async def journey():
        dialog = await opened(Setup(band_mhz=(69_000, 76_000)), two)
        dialog.go_to(dialog.review)
        answer = dialog.review.rehearsal.answer
        user.clicks(dialog, "Rehearse")
        await until(lambda: answer.text().startswith("Expect about"))
        assert "5 named the right" in answer.text()
        user.types(dialog.destination.name, "another name")
        await user.waits(dialog)
        assert answer.text().startswith("Expect about")
        user.types(dialog.stopping.form.editor("confidence").input, "99.99")
        await user.waits(dialog)
        assert not answer.text().startswith("Expect about")

    play(journey())


def test_a_rehearsal_can_be_cancelled(play, user, until, opened, two, monkeypatch):
    ended = threading.Event()

    def endless(setup, candidates, limits, connect, progress, strength):
        try:
            while not ended.wait(0.01):
                progress(0.5, "")
        finally:
            ended.set()

    monkeypatch.setattr(rehearsal, "rehearse", endless)

    async def journey():
        dialog = await opened(Setup(), two)
        dialog.go_to(dialog.review)
        user.clicks(dialog, "Rehearse")
        user.clicks(await user.sees(QProgressDialog), "Cancel")
        await until(ended.is_set)
        assert dialog.review.rehearsal.button.isEnabled()

    play(journey())


def test_escape_asks_before_discarding_and_the_dialog_fits_a_small_screen(
    play, user, until, opened
):
    async def journey():
        dialog = await opened()
        for page in dialog.pages:
            dialog.go_to(page)
            assert dialog.minimumSizeHint().width() <= 1300
            assert dialog.minimumSizeHint().height() <= 680
        user.types(dialog.destination.name, "typed")
        user.presses(Qt.Key.Key_Escape)
        await user.answers("Discard")
        await until(dialog.isHidden)
        assert dialog.result() == QDialog.DialogCode.Rejected

    play(journey())
