import threading

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QProgressDialog

from chirpwise.backend import library
from chirpwise.gui.candidates import CandidatesDialog
from chirpwise.gui.candidates import editor as editor_module
from chirpwise.gui.candidates.constants import ConstantsDialog
from chirpwise.gui.candidates.preview import Conditions
from chirpwise.gui.candidates.table import DRAGGED
from chirpwise.gui.tasks import run_dialog, spawn

Key = Qt.Key


@pytest.fixture
def opened(user, until):
    async def open_with(*candidates):
        dialog = await user.opens(
            CandidatesDialog(user.desk, candidates, Conditions((65_000, 85_000), 300, 0.5))
        )
        await until(lambda: dialog.editor.library.table.rows)
        return dialog, dialog.editor

    return open_with


def names(editor):
    return [each.name for each in editor.candidates()]


def write_lines(path, *frequencies_mhz):
    path.write_text("frequency_mhz,intensity\n" + "".join(f"{f},1\n" for f in frequencies_mhz))
    return path


def test_search_add_remove_and_undo_from_the_keyboard(play, user, opened):
    async def journey():
        dialog, editor = await opened()
        assert not dialog.ok.isEnabled()
        for query in ("ocs", "furan", "no such thing", "OCS"):
            QTest.keyClicks(dialog.focusWidget(), query)
            user.presses(Key.Key_Return)
        assert dialog.isVisible()
        assert names(editor) == ["carbonyl sulfide", "furan"]
        assert editor.status.text() == "Already in the list: carbonyl sulfide."
        assert library.find("OCS").source in editor.details.toPlainText()
        editor.table.setFocus()
        user.presses(Key.Key_Delete)
        assert names(editor) == ["carbonyl sulfide"]
        user.presses(Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        assert names(editor) == ["carbonyl sulfide", "furan"]

    play(journey())


def test_the_last_of_many_added_is_selected_and_in_view(play, opened, lines):
    async def journey():
        _, editor = await opened()
        editor.add([lines(f"no. {n}", 70_000 + n) for n in range(200)])
        table = editor.table
        assert [each.name for each in table.selected()] == ["no. 199"]
        assert table.viewport().rect().intersects(table.visualRect(table.currentIndex()))

    play(journey())


def test_library_rows_can_be_dropped_on_the_list(play, user, opened):
    async def journey():
        _, editor = await opened()
        user.types(editor.library.search, "carbonyl sulfide")
        editor.library.table.selectAll()
        data = QMimeData()
        data.setData(DRAGGED, b"rows")
        user.drops(editor, data, at=editor.library.geometry().center().toTuple())
        assert names(editor) == []
        user.drops(editor, data, at=editor.table.geometry().center().toTuple())
        assert names(editor) == [entry.name for entry in library.search("carbonyl sulfide")]

    play(journey())


def test_a_refused_file_is_named_and_costs_no_other(play, user, until, opened, lines, tmp_path):
    async def journey():
        _, editor = await opened(lines("one", 66_000))
        write_lines(tmp_path / "one.csv", 70_000)
        write_lines(tmp_path / "spoilt.csv", 71_000, "seventy", 72_000)
        write_lines(tmp_path / "zwei ä.csv", 73_000)
        assert user.drops(editor, [tmp_path, tmp_path / "gone.cat"]) == Qt.DropAction.CopyAction
        assert editor.problems() == ["Files are still being read."]
        await until(lambda: not editor.problems())
        assert names(editor) == ["one", "one (2)", "zwei ä"]
        spoilt, gone = editor.intake.refusals.causes.toPlainText().splitlines()
        assert spoilt.startswith("spoilt.csv, line 3: ")
        assert gone.startswith("gone.cat: it cannot be read")

    play(journey())


def test_files_and_folders_come_by_dialog(play, user, until, opened, tmp_path):
    async def journey():
        _, editor = await opened()
        (tmp_path / "more").mkdir()
        write_lines(tmp_path / "more" / "b.csv", 71_000)
        user.clicks(editor, "Files")
        await user.picks(write_lines(tmp_path / "a.csv", 70_000))
        await until(lambda: names(editor) == ["a"])
        user.clicks(editor, "Folder")
        await user.picks(tmp_path / "more")
        await until(lambda: names(editor) == ["a", "b"])

    play(journey())


def test_published_files_are_read_or_refused_by_name(play, until, opened, shared_data):
    async def journey():
        _, editor = await opened()
        editor.add_files([shared_data / "catalogs/odd", shared_data / "qchem/g09_water_mp2.log"])
        await until(lambda: not editor.intake.busy)
        assert editor.intake.refusals.causes.toPlainText().startswith("post_response.html: ")
        assert len(names(editor)) == len(set(names(editor))) > 10
        assert editor.table.model().index(len(names(editor)) - 1, 2).data() == "1%"

    play(journey())


@pytest.mark.parametrize("closing", [False, True])
def test_slow_reading_ends_with_cancel_or_with_the_dialog(
    play, user, until, opened, lines, monkeypatch, tmp_path, caplog, closing
):
    release = threading.Event()
    monkeypatch.setattr(
        editor_module, "read_candidates", lambda *_: release.wait(30) and [lines("late", 1)]
    )

    async def journey():
        dialog, editor = await opened(lines("kept", 66_000))
        shown = spawn(dialog, run_dialog(dialog))
        editor.add_files([tmp_path / "huge.cat"])
        progress = await user.sees(QProgressDialog)
        assert not dialog.ok.isEnabled()
        if closing:
            dialog.reject()
        else:
            user.clicks(progress, "Cancel")
        await until(lambda: not editor.intake.busy)
        release.set()
        assert names(editor) == ["kept"]
        assert shown.done() == closing

    play(journey())
    assert not caplog.records


def test_typed_constants_are_saved_replaced_and_deleted(play, user, until, opened):
    async def journey():
        _, editor = await opened()
        user.clicks(editor, "Type constants")
        typing = await user.sees(ConstantsDialog)
        for field, text in (("name", "mine"), ("b_mhz", "6000"), ("dipole_debye", "1")):
            user.types(typing.form.editor(field).input, text)
        typing.form.editor("origin").buttons["computed"].click()
        user.clicks(typing, "Add candidate")
        await until(editor.candidates)
        user.clicks(editor, "Save to library")
        await until(lambda: editor.library.table.rows[0].name == "mine")

        user.clicks(editor, "Edit")
        typing = await user.sees(ConstantsDialog)
        user.types(typing.form.editor("b_mhz").input, "6001")
        user.clicks(typing, "Apply")
        await until(lambda: editor.candidates()[0].rotor.b_mhz == 6001)
        for choice, b_mhz in (("Cancel", 6000), ("Replace", 6001)):
            user.clicks(editor, "Save to library")
            assert await user.answers(choice) == "Your library already has mine."
            await until(lambda b=b_mhz: editor.library.table.rows[0].rotor.b_mhz == b)
            assert library.find("mine").rotor.b_mhz == b_mhz

        editor.library.table.selectAll()
        user.clicks(editor, "Delete")
        assert "Delete mine from" in await user.answers("Delete")
        await until(lambda: len(editor.library.table.rows) == len(library.built_in()))
        assert (library.saved(), names(editor)) == ([], ["mine"])

    play(journey())


def test_a_line_list_is_renamed_but_not_to_a_taken_name(play, user, until, opened, lines):
    async def journey():
        _, editor = await opened(lines("c020003", 70_000), lines("b", 71_000))
        editor.table.selectRow(0)
        user.clicks(editor, "Edit")
        await user.names("b")
        assert "Another candidate is called b" in await user.answers("OK")
        user.clicks(editor, "Edit")
        await user.names("water")
        await until(lambda: names(editor) == ["water", "b"])

    play(journey())


def test_removing_from_a_long_sorted_list_takes_just_the_selected(play, user, opened, lines):
    async def journey():
        _, editor = await opened(*(lines(f"m{n:03}", 66_000 + 5 * n) for n in range(1000)))
        editor.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
        editor.table.setFocus()
        user.presses(Key.Key_A, control := Qt.KeyboardModifier.ControlModifier)
        for row in (0, 1):
            where = editor.table.visualRect(editor.table.model().index(row, 0)).center()
            QTest.mouseClick(editor.table.viewport(), Qt.MouseButton.LeftButton, control, where)
        user.presses(Key.Key_Delete)
        assert names(editor) == ["m998", "m999"]

    play(journey())


def test_the_preview_warns_and_names_stay_text(play, user, until, opened, lines):
    async def journey():
        twins = lines("<b>x</b>", 70_000, 75_000), lines("y & z", 70_000, 75_000)
        dialog, editor = await opened(*twins, lines("other", 80_000))
        editor.add([lines("<img src=a>", 9_000)])
        await until(lambda: not dialog.preview.busy)
        lineless, *_, alike = dialog.advice.text().splitlines()
        assert lineless.endswith("in this band: <img src=a>.")
        assert alike == "Cannot be told apart in this band: <b>x</b> / y & z."
        holding = [label for label in dialog.findChildren(QLabel) if "<img" in label.text()]
        assert {label.textFormat() for label in holding} == {Qt.TextFormat.PlainText}
        assert dialog.ok.isEnabled()

        dialog.reject()
        await user.answers("Keep editing")
        assert dialog.isVisible()

    play(journey())
