import asyncio
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel, QMenu

from chirpwise.backend.errors import InstrumentError
from chirpwise.backend.home import user_folder
from chirpwise.backend.run import State, analysis
from chirpwise.backend.session import Session
from chirpwise.backend.setup import loading
from chirpwise.gui import bench as bench_module
from chirpwise.instruments import factory
from tests.backend.run.support import Spy, molecules, new_session, small_setup
from tests.gui.user import LEFT, NO_KEY, cells

TOOLS = ("Start", "Pause", "Step", "Stop")


def enabled(user):
    return [text for text in TOOLS if user.button(text).isEnabled()]


async def spied(user, path, monkeypatch, **troubles):
    monkeypatch.setattr(factory, "connect", spy := Spy(**troubles))
    await user.open(new_session(path / "run.chirp"))
    user.click("Start")
    return spy


async def test_one_click_on_start_runs_the_propene_demo(user, monkeypatch):
    paced = loading.load_setup
    monkeypatch.setattr(loading, "load_setup", lambda name: paced(name).at_full_speed())
    assert enabled(user) == ["Start"]
    await user.run_to_verdict()
    assert user.verdict.startswith("Identified: The sample is propene")
    ranking = cells(user.docks.candidates.ranking)
    assert (ranking[0][:2], len(ranking)) == (["propene", "identified"], 11)
    assert enabled(user) == []


@pytest.mark.parametrize("by_key", [False, True])
async def test_stop_stays_in_reach_behind_a_dialog(user, tmp_path, monkeypatch, by_key):
    monkeypatch.setattr(factory, "connect", Spy({0: "hang"}))
    await user.open(new_session(tmp_path / "run.chirp"))
    user.click("Start")
    await user.reaches(State.RUNNING)
    stopper = user.window.stopper
    assert not stopper.isVisible()
    user.choose("Run", "Extend the Budget")
    dialog = await user.dialog(QDialog)
    await user.until(stopper.isVisible)
    # By way of the system's windows, which a dialog can block. That nests a loop, so not in a task.
    soon = asyncio.get_running_loop().call_soon
    if by_key:
        dialog.activateWindow()
        await user.until(dialog.isActiveWindow)
        soon(QTest.keyClick, dialog.windowHandle(), Qt.Key.Key_F8)
    else:
        soon(
            QTest.mouseClick,
            stopper.windowHandle(),
            LEFT,
            NO_KEY,
            stopper.button.geometry().center(),
        )
    await user.reaches(State.READY)
    assert (dialog.isVisible(), stopper.isVisible()) == (True, False)


async def test_step_pause_and_stop_do_what_they_say(user, tmp_path, monkeypatch):
    monkeypatch.setattr(factory, "connect", spy := Spy({1: "hang"}))
    await user.open(new_session(tmp_path / "run.chirp"))
    assert (spy.calls, enabled(user)) == ([], ["Start", "Step"])
    user.click("Step")
    await user.reaches(State.PAUSED)
    assert user.window.status.totals.text().startswith("1 visit ")
    user.click("Start")
    await user.until(lambda: spy.hanging and user.live.request)
    assert enabled(user) == ["Pause", "Stop"]
    assert user.window.status.activity.text().startswith("Simulator: measuring 10,")
    user.click("Pause")
    await user.reaches(State.PAUSED)
    user.click("Stop")
    await user.reaches(State.READY)
    assert spy.calls == ["open", 0, "safe for a pause", 1, "safe for a pause", "safe", "close"]


async def test_a_run_continues_and_is_drawn_while_a_dialog_is_up(user, tmp_path):
    await user.open(new_session(tmp_path / "run.chirp"))
    user.choose("Run", "Extend the Budget")
    dialog = await user.dialog(QDialog)
    user.choose("Run", "Start")
    await user.until(lambda: user.verdict.startswith("Identified: The sample is b"))
    assert dialog.isVisible()


async def test_a_fault_is_named_and_the_run_can_continue(user, tmp_path, monkeypatch):
    fault = "The digitizer did not answer CURVE? <in time>."
    await spied(user, tmp_path, monkeypatch, troubles={1: InstrumentError(fault)})
    await user.until(user.banner.fault.isVisible)
    assert user.banner.fault.text.text() == fault
    user.click("Continue")
    await user.reaches(State.FINISHED)
    assert not user.banner.fault.isVisible()
    assert user.live.view.result.names == ("b",)


async def test_closing_makes_the_outputs_safe_and_keeps_the_visits(user, tmp_path, monkeypatch):
    spy = await spied(user, tmp_path, monkeypatch, troubles={2: "hang"})
    await user.until(lambda: spy.hanging)
    user.window.close()
    await user.until(user.window.isHidden)
    assert spy.calls == ["open", 0, 1, 2, "safe", "close"]
    with Session.open(tmp_path / "run.chirp", write=True) as session:
        assert (session.visit_count, session.interrupted) == (2, False)


async def test_the_window_stays_until_an_unconfirmed_instrument_is_read(
    user, tmp_path, monkeypatch
):
    spy = await spied(user, tmp_path, monkeypatch, troubles={0: "hang"}, unconfirmed=("AWG",))
    await user.until(lambda: spy.hanging and user.live.request)
    user.click("Pause")
    await user.until(user.banner.danger.isVisible)
    assert "AWG" in user.banner.danger.text.text()
    user.window.close()
    await user.until(lambda: "close" in spy.calls)
    await asyncio.sleep(0.05)
    assert user.window.isVisible()
    assert "AWG" in await user.answer("OK")
    await user.until(user.window.isHidden)


async def test_drivers_that_have_not_met_hardware_are_named(user, tmp_path):
    setup = loading.load_setup("bench")
    await user.open(new_session(tmp_path / "rack.chirp", setup, loading.load_candidates(setup)[:2]))
    assert user.banner.drivers.isVisible()
    assert "Tektronix AWG70000" in user.banner.drivers.text.text()
    await user.open(new_session(tmp_path / "simulator.chirp"))
    assert not user.banner.drivers.isVisible()


async def test_the_layout_is_remembered_and_can_be_reset(user):
    user.docks.docks[user.docks.entropy].close()
    user.choose("View", "Log")
    user.window.close()
    await user.until(user.window.isHidden)
    user.launch()
    await user.until(lambda: user.docks.log.on_screen)
    assert not user.docks.entropy.isVisible()
    user.choose("View", "Reset the Layout")
    await user.until(lambda: user.docks.entropy.on_screen and user.docks.heatmap.on_screen)
    assert not user.docks.log.on_screen


@pytest.mark.parametrize("saved", ["geometry=7\ndocks=x", "geometry=@ByteArray(x)"])
async def test_a_damaged_layout_file_is_passed_over(user, saved):
    (user_folder() / "window.ini").write_text(f"[General]\n{saved}\n")
    user.launch()
    await user.until(lambda: user.docks.spectrum.on_screen)


async def test_it_fits_a_small_screen_whatever_the_names(user, tmp_path):
    name = "<img src=x> & <b>" + "very" * 45
    first, second = molecules(2)
    setup = small_setup({"molecules": {name: 1.0}})
    await user.open(new_session(tmp_path / "a.chirp", setup, [replace(first, name=name), second]))
    await user.run_to_verdict()
    await asyncio.sleep(0.1)  # for the layouts to settle
    least = user.window.minimumSizeHint()
    assert least.width() <= 800
    assert least.height() <= 700
    assert name in user.verdict
    assert cells(user.docks.candidates.ranking)[0][0] == name
    assert name[:20] in user.docks.spectrum.plot.legend.toPlainText()
    named = [label for label in user.window.findChildren(QLabel) if name in label.text()]
    assert {label.textFormat() for label in named} == {Qt.TextFormat.PlainText}


async def test_the_keyboard_runs_it_and_no_two_commands_share_keys(user, tmp_path):
    await user.open(new_session(tmp_path / "run.chirp"))
    user.window.activateWindow()
    await user.until(user.window.isActiveWindow)
    QTest.keyClick(user.window, Qt.Key.Key_F5)
    await user.reaches(State.FINISHED)
    QTest.keyClick(user.window, Qt.Key.Key_4, Qt.KeyboardModifier.ControlModifier)
    assert user.docks.candidates.ranking.hasFocus()
    keys = [a.shortcut().toString() for a in user.window.findChildren(QAction)]
    keys = list(filter(None, keys))
    assert len(keys) == len(set(keys))
    for menu in user.window.findChildren(QMenu):
        letters = [
            a.text().partition("&")[2][:1].lower() for a in menu.actions() if "&" in a.text()
        ]
        assert len(letters) == len(set(letters)), menu.title()


async def test_training_is_not_called_measuring(user, tmp_path, monkeypatch):
    make, trained = analysis.make_engine, threading.Event()

    def slowly(setup, candidates, capabilities, progress, population):
        while not trained.wait(0.01):
            progress(0.5, "Training")
        return make(setup, candidates, capabilities, progress, population)

    path = new_session(tmp_path / "run.chirp")
    monkeypatch.setattr(analysis, "make_engine", slowly)
    user.drop(path)
    await user.until(lambda: user.live)
    user.click("Start")
    try:
        await user.until(lambda: user.verdict.startswith("Preparing: Training."))
    finally:
        trained.set()
    await user.reaches(State.FINISHED)


async def test_racing_visits_are_drawn_less_often(user, monkeypatch):
    bench, clock = user.window.bench, SimpleNamespace(now=time.monotonic())
    monkeypatch.setattr(bench_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    intervals_ms = []
    for visits in (10, 510, 520):  # a second apart
        clock.now += 1
        bench.live = SimpleNamespace(view=SimpleNamespace(visits=visits))
        bench._pace()
        intervals_ms.append(bench._timer.interval())
    bench.live = None
    paced, racing, paced_again = intervals_ms
    assert paced == paced_again < 1000 / 30 < racing
