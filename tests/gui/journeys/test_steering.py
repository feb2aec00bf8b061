import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QProgressDialog

from chirpwise.backend.run import State, masking
from chirpwise.backend.session import Session
from chirpwise.gui.candidates import CandidatesDialog
from chirpwise.gui.instrument.tune_dialog import TuneDialog
from chirpwise.gui.setup.dialog import SetupDialog
from tests.backend.run.support import finish, molecules, new_session, small_setup
from tests.gui.user import cells, click_row, pixel


@pytest.fixture
def path(tmp_path):
    return new_session(tmp_path / "run.chirp")


@pytest.fixture
def finished(path):
    finish(path)
    return path


async def test_a_right_click_measures_there(user, path):
    await user.open(path)
    plot = user.docks.spectrum.plot
    user.right_click(plot, pixel(plot, 10_300), "Measure at")
    await user.reaches(State.PAUSED)
    assert user.live.view.latest.request.centre_mhz == pytest.approx(10_300, abs=3)
    assert user.live.view.visits == 1


async def test_a_right_click_beside_a_line_measures_that_line(user, path):
    await user.open(path)
    plot = user.docks.spectrum.plot
    line_mhz = user.docks.candidates.evidence.rows[0].frequency_mhz
    user.right_click(plot, pixel(plot, line_mhz + 3 * plot.pixel_mhz), "Measure at")
    await user.reaches(State.PAUSED)
    assert user.live.view.latest.request.centre_mhz == pytest.approx(line_mhz, abs=0.01)


async def test_a_found_line_can_be_masked_and_unmasked(user, finished):
    await user.open(finished)
    plot, evidence = user.docks.spectrum.plot, user.docks.candidates.evidence
    line_mhz = next(line.frequency_mhz for line in evidence.rows if line.status == "found")

    def status():
        return {line.frequency_mhz: line.status for line in evidence.rows}.get(line_mhz)

    click_row(user.docks.candidates.ranking, 0)
    user.right_click(plot, pixel(plot, line_mhz), "Mask a Spur")
    await user.until(lambda: status() == "masked")
    assert plot.masks.bars.opts["x0"] < line_mhz < plot.masks.bars.opts["x1"]
    user.right_click(plot, pixel(plot, line_mhz), "Unmask")
    await user.until(lambda: status() == "found")


async def test_a_range_is_masked_as_typed(user, path):
    await user.open(path)
    user.choose("Session", "Mask a Range")
    dialog = await user.dialog(QDialog)
    first, second = dialog.findChildren(QLineEdit)
    for box, text, valid in ((first, "10450,5", 1), (second, "104", 0), (second, "10 400.25", 1)):
        box.selectAll()
        QTest.keyClicks(box, text)
        assert user.button("OK", dialog).isEnabled() == valid
    user.click("OK", dialog)
    assert await user.until(lambda: user.live.view.masks_mhz) == ((10_400.25, 10_450.5),)


async def test_a_hasty_enter_does_not_mask_the_whole_band(user, path):
    await user.open(path)
    user.choose("Session", "Mask a Range")
    QTest.keyClick(await user.dialog(QDialog), Qt.Key.Key_Return)
    assert "the whole band" in await user.answer("OK")
    assert user.live.view.masks_mhz == ()


async def test_a_blank_run_is_recorded_and_masks_the_spurs(user, tmp_path):
    setup = small_setup({"spurs": 3, "spur_strength": 1.0}, stopping={"budget_s": 2})
    await user.open(path := new_session(tmp_path / "sample.chirp", setup))
    user.choose("Session", "Record a Blank Run")
    await user.finish(await user.dialog(SetupDialog), tmp_path / "blank.chirp")
    await user.run_to_verdict()
    assert user.live.view.result.names == ()
    spurs_mhz = [peak.frequency_mhz for peak in user.live.view.peaks]
    await user.open(path)
    user.choose("Session", "Mask a Blank Run")
    await user.pick(tmp_path / "blank.chirp")
    assert "Masked" in await user.answer("OK")
    masks = await user.until(lambda: user.live.view.masks_mhz)
    assert len(masks) == 3
    assert all(any(low < spur < high for low, high in masks) for spur in spurs_mhz)


async def test_reading_a_blank_can_be_cancelled(user, finished, tmp_path, monkeypatch):
    ended = threading.Event()

    def endless(path, capabilities, progress):
        try:
            while not ended.wait(0.01):
                progress(0.5, "Reading the blank")
        finally:
            ended.set()

    monkeypatch.setattr(masking, "blank_masks", endless)
    await user.open(finished)
    user.choose("Session", "Mask a Blank Run")
    await user.pick(new_session(tmp_path / "blank.chirp"))
    user.click("Cancel", await user.dialog(QProgressDialog))
    await user.until(ended.is_set)
    plot = user.docks.spectrum.plot
    user.right_click(plot, pixel(plot, 10_500), "Mask a Spur")  # The session still answers.
    assert len(await user.until(lambda: user.live.view.masks_mhz)) == 1


async def test_removing_the_answer_judges_the_same_data_again(user, finished):
    await user.open(finished)
    visits = user.live.view.visits
    user.choose("Session", "Add or Remove Candidates")
    dialog = await user.dialog(CandidatesDialog)
    dialog.editor.set_candidates([each for each in molecules() if each.name != "b"])
    dialog.accept()
    await user.until(lambda: len(cells(user.docks.candidates.ranking)) == 4)
    assert not user.verdict.startswith("Identified")
    assert user.live.view.visits == visits


async def test_a_spent_budget_can_be_extended_to_a_verdict(user, tmp_path):
    await user.open(new_session(tmp_path / "a.chirp", small_setup(stopping={"budget_shots": 50})))
    await user.run_to_verdict()
    assert not user.verdict.startswith("Identified")
    user.click("Double the Budget")
    await user.until(lambda: user.live.view.shots == 100 and user.live.state is State.FINISHED)
    user.choose("Run", "Extend the Budget")
    dialog = await user.dialog(QDialog)
    QTest.keyClicks(await user.until(QApplication.focusWidget), "1000")
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    await user.until(lambda: user.live.view.budget.max_shots == 100_000)
    await user.reaches(State.READY)
    await user.run_to_verdict()
    assert user.verdict.startswith("Identified: The sample is b")


async def test_the_history_shows_what_was_known_then(user, finished):
    await user.open(finished)
    slider, plot = user.window.scrubber.slider, user.docks.spectrum.plot
    present = np.isfinite(plot.measured.curve.yData).sum()
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Right, Qt.Key.Key_Right):
        QTest.keyClick(slider, key)
    await user.until(lambda: "After visit 2," in user.verdict and not user.window.bench.catching_up)
    assert plot.box.opacity() == 1
    assert len(user.docks.heatmap.choices.data) == 2
    assert 0 < np.isfinite(plot.measured.curve.yData).sum() < present
    assert "identified" not in cells(user.docks.candidates.ranking)[0]
    user.click("Back to the Present")
    await user.until(lambda: user.verdict.startswith("Identified"))
    assert len(user.docks.heatmap.choices.data) == slider.value() == user.live.view.visits


async def test_notes_typed_just_before_closing_are_kept(user, path):
    await user.open(path)
    user.choose("View", "Notes")
    QTest.keyClicks(user.docks.notes.text, "<b>valve</b> at 2 bar")
    user.window.close()
    await user.until(user.window.isHidden)
    with Session.open(path) as session:
        assert session.notes == "<b>valve</b> at 2 bar"


async def test_the_noise_is_mapped_on_request(user, path):
    await user.open(path)
    user.choose("Run", "Map the Noise")
    await user.until(lambda: user.docks.noise.on_screen and not user.docks.noise.empty)
    assert user.docks.noise.curve.yData.min() > 0


async def test_closing_the_window_ends_a_tune_that_is_transmitting(user, path):
    await user.open(path)
    user.choose("Run", "Tune")
    dialog = await user.dialog(TuneDialog)
    transmission = dialog.transmission
    user.click("Start", dialog)
    await user.until(lambda: transmission.busy)
    user.window.quit()
    await user.until(user.window.isHidden)
    assert not transmission.busy
