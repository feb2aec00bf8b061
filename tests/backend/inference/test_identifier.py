import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chirpwise.backend import Candidate, ChirpwiseError, Request
from chirpwise.backend.inference.preview import preview


@pytest.mark.parametrize("policy", ["adaptive", "sweep", "strongest"])
@pytest.mark.parametrize("strength", [0.1, 3, 100])
def test_it_names_the_sample_at_any_strength(bench, line_lists, engine_for, policy, strength):
    candidates = line_lists(6)
    source = bench().fill(candidates[4], strength)
    result = source.run(engine_for(candidates, policy=policy))
    assert (result.verdict, result.names) == ("identified", ("m4",))
    assert result.probabilities["m4"] >= 0.99
    assert sum(result.probabilities.values()) + result.none_probability == pytest.approx(1)
    assert json.loads(json.dumps(asdict(result), allow_nan=False))["shots"] == result.shots


def test_choosing_and_narrowing_each_save_time(bench, line_lists, engine_for):
    def cost(**options):
        total = 0
        for seed in range(6):
            candidates = line_lists(8, seed)
            engine = engine_for(candidates, max_shots=10**8, **options)
            result = bench(seed=seed).fill(candidates[0], 0.05).run(engine)
            assert result.names == ("m0",)
            total += result.shots + 100 * result.visits
        return total

    adaptive = cost()
    assert cost(policy="sweep") > 2 * adaptive > 8 * cost(narrowest_mhz=5)


@pytest.mark.parametrize("strength", [0, 0.05, 50])
def test_an_empty_cell_or_a_stranger_ends_in_none(bench, line_lists, engine_for, strength):
    for seed in range(4):
        stranger, *candidates = line_lists(6, seed, lines=60)
        result = bench(seed=seed).fill(stranger, strength).run(engine_for(candidates))
        assert (result.names, result.shots) == ((), 2_000_000)
    assert result.verdict == "none"
    assert "unverified" in result.summary


def test_the_detection_limit_is_where_the_sample_would_show(bench, line_lists, engine_for):
    candidates = line_lists(5)
    engine = engine_for(candidates)
    limit = bench(unit=1e-6).run(engine).detection_limit / 1e-6
    assert 1 / np.sqrt(2e6) < limit < 30 / np.sqrt(2e6)
    assert bench().fill(candidates[2], 2 * limit).run(engine_for(candidates)).names == ("m2",)
    engine.set_sensitivity_verified(True)
    assert "unverified" not in engine.result.summary


def test_twins_are_indistinguishable_without_spending_the_budget(bench, line_lists, engine_for):
    candidates = line_lists(4)
    lines = candidates[0].catalog.lines
    candidates.append(Candidate.from_lines("twin", lines.frequency_mhz + 0.01, 7 * lines.intensity))
    result = bench().fill(candidates[0], 0.3).run(engine_for(candidates))
    assert (result.verdict, set(result.names)) == ("indistinguishable", {"m0", "twin"})
    assert result.shots < 100_000
    assert preview(candidates, (65_000, 70_000), 300, 0.5).twins == (("m0", "twin"),)


@pytest.mark.parametrize("truth", [0, 1])
def test_weak_lines_split_candidates_that_share_the_strong(bench, engine_for, truth):
    shared = np.linspace(65_100, 69_000, 70)
    candidates = [
        Candidate.from_lines(name, [*shared, *own], [*np.ones(70), 0.1, 0.1, 0.1])
        for name, own in (("a", (69_210, 69_420, 69_630)), ("b", (69_310, 69_520, 69_730)))
    ]
    result = bench().fill(candidates[truth], 0.5).run(engine_for(candidates))
    assert (result.verdict, result.names) == ("identified", ("ab"[truth],))


def test_a_lone_line_is_said_to_be_one(bench, line_lists, engine_for):
    candidates = [*line_lists(4), Candidate.from_lines("lone", [66_000.0], [1.0])]
    result = bench().add(66_000, 0.5).run(engine_for(candidates))
    assert (result.verdict, result.done) == ("undecided", True)
    assert "lone line" in result.summary
    assert result.shots < 100_000


def test_a_blend_on_one_spur_counts_once(bench, line_lists, engine_for):
    blend = Candidate.from_lines("blend", 66_000 + 0.05 * np.arange(8), np.ones(8))
    result = bench().add(66_000.2, 5).sweep(engine_for([*line_lists(4), blend]), 100)
    assert result.names == ()


def test_wings_confirm_nobody(bench, engine_for):
    near = Candidate.from_lines("near", 66_050 + np.array([-9, -5, -2.5, 2, 4, 12]), np.ones(6))
    assert bench().add(66_050, 3000).sweep(engine_for([near]), 1).probabilities["near"] < 0.6


def test_a_second_molecule_is_not_hidden(bench, line_lists, engine_for):
    candidates = line_lists(5)
    result = (
        bench().fill(candidates[1], 50).fill(candidates[3], 15).sweep(engine_for(candidates), 1)
    )
    assert (result.names, result.also_present) == (("m1",), ("m3",))


def test_a_candidate_with_no_line_there_is_untested(bench, line_lists, engine_for):
    outside = Candidate.from_lines("outside", [12_000.0], [1.0])
    candidates = [*line_lists(2), outside]
    assert bench().run(engine_for(candidates)).untested == ("outside",)
    assert preview(candidates, (65_000, 70_000), 300, 0.5).lineless == ("outside",)
    alone = engine_for([outside]).result
    assert (alone.verdict, alone.done) == ("undecided", True)


def test_masks_act_on_the_past_and_can_be_lifted(bench, line_lists, engine_for):
    candidates = line_lists(3)
    engine = engine_for(candidates)
    before = bench().fill(candidates[0], 1).sweep(engine, 100)
    engine.set_masks([(64_000, 71_000)])
    assert engine.result.probabilities == pytest.approx(
        dict.fromkeys(before.probabilities, 1 / 6), abs=1e-4
    )
    assert {line.status for line in engine.evidence("m0")} == {"masked"}
    engine.set_masks([])
    assert engine.result.names == before.names == ("m0",)


def test_a_larger_budget_goes_on(bench, line_lists, engine_for):
    candidates = line_lists(3)
    engine, source = engine_for(candidates, max_shots=2_000), bench().fill(candidates[0], 0.02)
    assert source.run(engine).names == ()
    engine.set_budget(10**7)
    assert source.run(engine).names == ("m0",)


def test_it_plans_away_from_noise(engine_for):
    engine = engine_for([Candidate.from_lines("a", [66_000, 69_000], [1, 0.8])])
    assert engine.ask().centre_mhz == pytest.approx(66_000)
    engine.set_noise_map([65_000, 70_000], [9, 1])
    assert engine.ask().centre_mhz == pytest.approx(69_000)


def test_a_line_that_cannot_be_measured_does_not_trap_it(bench, line_lists, engine_for):
    candidates = line_lists(3)
    lines = candidates[0].catalog.lines
    source = (
        bench()
        .fill(candidates[0], 0.05)
        .add(lines.frequency_mhz[lines.intensity.argmax()] + 1, 1e3)
    )
    result = source.run(engine_for(candidates))
    assert (result.names, result.visits < 80) == (("m0",), True)


def test_the_exhibits_show_what_is_there(bench, line_lists, engine_for):
    candidates = line_lists(3)
    source, engine = (
        bench(unit=2e-3).fill(candidates[0], 5).add(65_432.1, 4),
        engine_for(candidates),
    )
    source.sweep(engine, 400)
    strongest = engine.evidence("m0")[0]
    assert strongest.status == "found"
    assert strongest.observed_mhz == pytest.approx(strongest.frequency_mhz, abs=0.15)
    assert engine.evidence("m1")[0].status == "missing"
    strangers = [peak.frequency_mhz for peak in engine.peaks() if peak.explained_by is None]
    assert strangers == pytest.approx([65_432.1], abs=0.15)
    posterior = engine.posterior()
    believed = np.interp(source.frequency_mhz[:-1], posterior.frequency_mhz, posterior.mean)
    assert np.median(believed / source.height[:-1]) == pytest.approx(2e-3, rel=0.1)


def test_asking_changes_nothing_and_the_unit_does_not_matter(bench, line_lists, engine_for):
    candidates = line_lists(5)
    asked, told = (engine_for(candidates, narrowest_mhz=5) for _ in range(2))
    source = bench().fill(candidates[2], 0.05)
    while not asked.result.done:
        request = asked.ask()
        assert asked.ask() == request
        assert asked.scores.values.max() > 0
        frequency, magnitude = source.measure(request)
        asked.tell(request, frequency, magnitude)
        told.tell(request, frequency[::-1], 2.0**-30 * magnitude[::-1])
    assert told.result.probabilities == pytest.approx(asked.result.probabilities)
    assert told.ask() == asked.ask()


@settings(max_examples=20, suppress_health_check=list(HealthCheck))
@given(
    segment=st.floats(20, 9_000),
    narrow=st.booleans(),
    retune=st.sampled_from([0, 100, 1e6]),
    budget=st.integers(1, 10**6),
    mixture=st.booleans(),
)
def test_requests_stay_within_the_limits(
    bench, line_lists, engine_for, segment, narrow, retune, budget, mixture
):
    candidates, narrowest = line_lists(3), 10 if narrow else None
    options = {"narrowest_mhz": narrowest, "retune_shots": retune, "mixture": mixture}
    engine = engine_for(candidates, segment_mhz=segment, max_shots=budget, **options)
    source, widest = bench().fill(candidates[0], 0.1), min(segment, 5_000)
    while not engine.result.done:
        request = engine.ask()
        assert 65_000 <= request.low_mhz < request.high_mhz <= 70_000
        assert (narrowest or widest) - 1e-6 <= request.width_mhz <= widest + 1e-6
        engine.tell(request, *source.measure(request))
    assert engine.result.shots <= budget
    assert set(engine.result.names) <= {"m0"}


@pytest.mark.parametrize(
    ("frequency", "magnitude", "cause"),
    [
        ([65_001, 65_002], [1, np.nan], "finite"),
        ([65_001, 65_002], [1], "one magnitude for each"),
        ([65.001, 65.002], [1, 2], "in MHz"),
        ([65_001, 65_002], [0, 0], "zero throughout"),
        ([65_001, 65_002], [1j, 2], "complex"),
    ],
)
def test_a_bad_spectrum_is_refused_and_leaves_no_trace(
    line_lists, engine_for, frequency, magnitude, cause
):
    engine = engine_for(line_lists(2))
    before = engine.result
    with pytest.raises(ChirpwiseError, match=cause):
        engine.tell(Request(65_000, 65_100, 10), frequency, magnitude)
    assert engine.result == before


@pytest.mark.parametrize(
    "setting",
    [
        {"confidence": 99},
        {"linewidth_mhz": 0},
        {"narrowest_mhz": 200},
        {"max_shots": 0},
        {"policy": "x"},
    ],
)
def test_a_bad_setting_is_named(line_lists, engine_for, setting):
    with pytest.raises(ChirpwiseError, match=next(iter(setting))):
        engine_for(line_lists(2), **setting)


def test_two_candidates_cannot_share_a_name(line_lists, engine_for):
    with pytest.raises(ChirpwiseError, match="2 candidates are called 'm0'"):
        engine_for(line_lists(1) * 2)


def test_a_ladder_of_strong_lines_is_not_its_own_pedestal(bench, line_lists, engine_for):
    ladder = Candidate.from_lines("ladder", 66_050 - 1.4 * np.arange(4) ** 2, [1, 0.9, 0.5, 0.4])
    result = bench(step_mhz=0.1).fill(ladder, 100).sweep(engine_for([*line_lists(20), ladder]), 1)
    assert result.probabilities["ladder"] > 0.9999


@pytest.mark.parametrize("others", [0, 3])
def test_a_peak_near_a_vague_line_is_never_called_none(bench, line_lists, engine_for, others):
    vague = Candidate.from_lines("vague", [66_000.0], [1.0], uncertainty_mhz=5)
    result = bench().add(66_004, 1).run(engine_for([*line_lists(others), vague]))
    assert result.verdict == "undecided"
    assert "one line fits vague" in result.summary
    assert others or result.shots < 100_000


def test_a_second_molecule_that_is_listed_twice_is_not_hidden(bench, line_lists, engine_for):
    first, second = line_lists(2)
    lines = second.lines((65_000, 70_000), 300)
    copy = Candidate.from_lines("copy", lines.frequency_mhz, lines.intensity)
    result = bench().fill(first, 3).fill(second, 0.5).sweep(engine_for([first, second, copy]), 100)
    assert (result.names, set(result.also_present)) == (("m0",), {"m1", "copy"})


def test_chance_matches_in_a_long_list_do_not_hold_back_none(bench, engine_for):
    rng = np.random.default_rng(0)
    line_mhz = rng.uniform(65_000, 70_000, 2_000)
    candidates = [Candidate.from_lines(f"m{i}", [each], [1]) for i, each in enumerate(line_mhz)]
    source = bench().add(rng.uniform(65_000, 70_000, 60), 3)
    assert source.sweep(engine_for(candidates, max_shots=5_000), 100).verdict == "none"
