from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from chirpwise.backend import Candidate, library
from chirpwise.backend.run import Run
from chirpwise.backend.setup.loading import load_candidates, load_setup
from tests.backend.run.support import molecules, new_session, small_setup
from tests.gui.user import LEFT, cells, click_row, headings


async def judged(user, tmp_path, setup=None, candidates=None):
    await user.open(new_session(tmp_path / "run.chirp", setup, candidates))
    await user.run_to_verdict()
    return user.docks.candidates


async def test_a_picked_candidate_stays_picked_through_a_sort(user, tmp_path):
    panel = await judged(user, tmp_path)
    assert panel.tally.text().startswith("b: ")
    click_row(panel.evidence, 0)
    assert user.docks.spectrum.plot.tip.isVisible()
    click_row(panel.ranking, [row[0] for row in cells(panel.ranking)].index("d"))
    await user.until(lambda: panel.tally.text().startswith("d: "))
    await user.until(lambda: not user.docks.spectrum.plot.tip.isVisible())
    assert len(cells(panel.evidence)) == 12
    QTest.mouseClick(panel.ranking.horizontalHeader().viewport(), LEFT)
    assert [row[0] for row in cells(panel.ranking)] == ["a", "b", "c", "d", "none of these"]
    click_row(panel.ranking, 0, Qt.KeyboardModifier.ControlModifier)
    sticks = user.docks.spectrum.plot.sticks
    await user.until(lambda: [each.name for each in sticks if each.name] == ["a", "d"])


async def test_selecting_all_shows_four_whose_long_names_fit_the_legend(user, tmp_path):
    names = [f"conformer of 2,3,4-trifluoro-{n}-methyl-benzaldehyde no. {n}" for n in range(9)]
    many = [Candidate.from_lines(name, [10_100 + 9 * n], [1]) for n, name in enumerate(names)]
    await user.open(new_session(tmp_path / "a.chirp", small_setup({"molecules": {}}), many))
    user.docks.candidates.ranking.selectAll()
    await user.until(lambda: len(user.live.view.evidence) > 1)
    plot = user.docks.spectrum.plot
    assert len(user.live.view.evidence) == 4
    assert plot.legend.textItem.sceneBoundingRect().right() <= plot.width()
    assert "posterior ± 1σ" in plot.legend.toPlainText()
    assert all(name[-5:] in plot.legend.toPlainText() for name in user.live.view.evidence)


async def test_an_untested_candidate_is_not_shown_as_absent(user, tmp_path):
    far = Candidate.from_lines("far", [20_000], [1])
    panel = await judged(user, tmp_path, candidates=[far, *molecules()])
    assert cells(panel.ranking)[-1] == ["far", "untested", ""]


async def test_a_mixture_has_abundances(user, tmp_path):
    setup = small_setup({"molecules": {"b": 4.0, "c": 2.0}}).model_dump()
    setup["sample"]["mixture"] = True
    panel = await judged(user, tmp_path, type(small_setup()).model_validate(setup))
    assert headings(panel.ranking)[-1] == "Abundance"
    rows = {row[0]: row[1:] for row in cells(panel.ranking)}
    assert (rows["b"][0], rows["c"][0], rows["a"][0]) == ("present", "present", "")
    assert 0.25 < float(rows["c"][-1].partition("(")[0]) < 0.85
    assert "none of these" not in rows


async def test_a_classifier_s_scores_are_never_called_probabilities(user, tmp_path, monkeypatch):
    panel = await judged(user, tmp_path)
    assert headings(panel.ranking)[-1] == "Probability"
    view = user.live.view
    scored = replace(user.live, view=replace(view, result=replace(view.result, calibrated=False)))
    monkeypatch.setattr(Run, "snapshot", scored)
    await user.until(lambda: user.live is scored)
    assert headings(panel.ranking)[-1] == "Classifier score"
    assert not any("%" in row[-1] for row in cells(panel.ranking))
    assert user.verdict.startswith("Classified")


async def test_a_fit_is_shown_and_saved_to_the_library(user, tmp_path):
    setup = load_setup("computed").at_full_speed()
    propene = [each for each in load_candidates(setup) if each.name == "propene"]
    await judged(user, tmp_path, setup, propene)
    user.choose("View", "Fitted constants")
    fit, fitted = user.docks.fit, user.live.view.result.fitted["propene"]
    await user.until(lambda: cells(fit.constants))
    name, value, _ = cells(fit.constants)[1]
    assert name == "B"
    assert float(value.replace(",", "")) == pytest.approx(
        fitted["b_mhz"], abs=fitted["b_error_mhz"]
    )
    residuals_khz = fit.residuals.getData()[1]
    assert len(cells(fit.assignments)) == residuals_khz.size >= 4
    assert 1 < abs(residuals_khz).max() < 500
    user.click("Save to Library")
    (entry,) = await user.until(library.saved)
    assert entry.candidate.rotor.b_mhz == fitted["b_mhz"]
