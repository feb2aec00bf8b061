import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from chirpwise.backend.run import judge_spectra
from chirpwise.backend.spectrometer import Spectrum
from chirpwise.gui.setup.pages.spectra import _outlines
from chirpwise.gui.setup.recorded import RecordedDialog


def test_recorded_spectra_go_from_files_to_a_verdict(play, user, until, lines, recording, tmp_path):
    async def journey():
        (tmp_path / "notes.txt").write_text("Dear diary")
        dialog = await user.opens(RecordedDialog(user.desk, [recording, tmp_path / "notes.txt"]))
        assert dialog.recordings.intake.refusals.causes.toPlainText().startswith("notes.txt")
        assert dialog.steps.item(0).data(Qt.AccessibleDescriptionRole) == "10 to 10.1 GHz"
        user.clicks(dialog, "Next")
        dialog.editor.add([lines("no", 10_030, 10_060), lines("yes", 10_020, 10_050, 10_075)])
        user.clicks(dialog, "Next")
        user.types(dialog.judging.form.editor("temperature_k").input, "2")
        dialog.judging.form.editor("mixture").buttons[True].click()
        dialog.destination.set_path(tmp_path / "judged.chirp")
        user.clicks(dialog, "Identify")
        await until(dialog.isHidden)
        assert dialog.result() == QDialog.DialogCode.Accepted
        return dialog.path(), dialog.setup(), dialog.candidates(), dialog.spectra()

    path, setup, candidates, spectra = play(journey())
    assert (setup.sample.mixture, setup.sample.temperature_k) == (True, 2)
    assert setup.instrument.paths == (recording.resolve(),)
    assert judge_spectra(path, setup, candidates, spectra).names == ("yes",)


def test_a_thousand_spectra_are_drawn_in_few_points_and_keep_their_lines():
    offset_mhz, heights = np.linspace(0, 9, 3000), 2 + np.arange(1000.0)
    spectra = [Spectrum(10 * h + offset_mhz, np.where(offset_mhz == 9, h, 1)) for h in heights]
    drawn = _outlines(spectra)[1]
    assert drawn.size < 10_000
    assert set(drawn[drawn > 1]) == set(heights)


def test_it_needs_a_spectrum_and_a_new_file(play, user, until, lines, recording):
    async def journey():
        dialog = await user.opens(RecordedDialog(user.desk))
        dialog.editor.add([lines("a", 10_020)])
        dialog.destination.set_path(path := recording.with_suffix(".chirp"))
        user.drops(dialog.recordings, [recording, recording])
        await user.waits(dialog)
        assert (len(dialog.spectra()), dialog.blocked) == (1, False)
        path.write_text("precious")
        dialog.accept()
        await until(lambda: dialog.blocked)
        assert dialog.isVisible()

        dialog.go_to(dialog.recordings)
        dialog.recordings.table.selectRow(0)
        user.clicks(dialog, "Remove")
        assert [remark.text for remark in dialog.remarks] == ["Add at least one spectrum."]

    play(journey())
