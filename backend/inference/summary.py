"""A result in plain sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from chirpwise.backend.inference.belief import Question
from chirpwise.backend.inference.engine import Result

_MOST_LISTED = 4


@dataclass(frozen=True)
class Circumstances:
    question: Question
    unresolved: tuple[str, ...]
    spent: bool
    lone_line: bool
    lineless: bool
    peaks: int
    verified: bool
    """Whether a known line has shown that the instrument and the sample supply work."""


def summarise(result: Result, circumstances: Circumstances) -> Result:
    sentences = (*_finding(result, circumstances), *_caveats(result, circumstances))
    return replace(result, summary=" ".join(sentences))


def _finding(result: Result, circumstances: Circumstances) -> Iterator[str]:
    names = result.names
    if circumstances.question.mixture and names:
        confidence = f"{100 * circumstances.question.confidence:g}%"
        yield f"The sample holds {_listed(names, 12)}, at {confidence} confidence or more."
    elif result.verdict == "identified":
        probability = _percent(result.probabilities[names[0]])
        yield f"The sample is {names[0]}, with probability {probability}."
    if result.verdict == "indistinguishable":
        group = circumstances.unresolved if circumstances.question.mixture else names
        why = (
            "They fit the same lines, so only their computed constants favour one."
            if all(name in result.fitted for name in group)
            else "What can be measured here does not tell them apart."
        )
        lead = "It also holds" if circumstances.question.mixture and names else "The sample holds"
        yield f"{lead} either {_with_odds(group, result)}. {why}"
    elif result.verdict == "none":
        yield "None of the candidates was found."
    elif result.verdict == "undecided":
        yield _open_question(result, circumstances)


def _open_question(result: Result, circumstances: Circumstances) -> str:
    joint = "and" if circumstances.question.mixture else "or"
    hints = _with_odds(circumstances.unresolved, result, joint)
    if result.also_present:
        return "The sample is not one molecule: judge it as a mixture."
    if circumstances.lineless:
        return "No candidate has a usable line in this band. Change the band or the temperature."
    if not result.done:
        state = "Not decided yet." if result.visits else "Nothing has been measured yet."
        return f"{state} There are signs of {hints}." if hints else state
    if not hints:
        return "Undecided: what was measured holds no line that could test a candidate."
    if circumstances.lone_line:
        return f"Undecided: one line fits {hints}, and a lone line can be a coincidence."
    cause = "the measurements ran out" if circumstances.spent else "the band offers no more lines"
    return f"Undecided: there are signs of {hints}, but {cause}."


def _caveats(result: Result, circumstances: Circumstances) -> Iterator[str]:
    if result.also_present:
        too = " too" if result.names else ""
        yield f"Lines of {_listed(result.also_present)} are plainly there{too}."
    excluding = result.verdict == "none" or (circumstances.question.mixture and result.names)
    if not result.done or not excluding:
        return
    if result.detection_limit is not None:
        who = "Any other" if result.names else "Any that was tested" if result.untested else "Any"
        yield (
            f"{who} would have shown if its strongest line were {result.detection_limit:.2g} "
            "high, in the spectrum's unit."
        )
    if result.untested:
        yield f"Not tested, and so not known to be absent: {_listed(result.untested)}."
    if result.verdict == "none" and circumstances.peaks:
        count = circumstances.peaks
        yield f"{count:,} peaks are unexplained." if count > 1 else "One peak is unexplained."
    if result.verdict == "none" and not circumstances.verified:
        yield "No known line was seen, so the sensitivity is unverified."


def _with_odds(names: Sequence[str], result: Result, joint: str = "or") -> str:
    odds = [f"{name} ({_percent(result.probabilities[name])})" for name in names]
    return _listed(odds, joint=joint)


def _listed(names: Sequence[str], most: int = _MOST_LISTED, joint: str = "and") -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f" {joint} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _percent(probability: float) -> str:
    """No model is good enough to claim certainty."""
    if probability > 0.9999:
        return "over 99.99%"
    return f"{probability:.2%}" if probability > 0.98 else f"{probability:.0%}"
