"""The end of an average is noticed promptly, without pestering the digitizer."""

from types import SimpleNamespace

import pytest

from chirpwise.instruments.composed import averaging
from tests.instruments.benches import changed


class Scope:
    """Takes shots at its own pace, on a clock that moves only with the driver's waits and polls."""

    def __init__(self, shots_per_s):
        self.link, self.shots_per_s, self.now_s, self.polls = self, shots_per_s, 0.0, 0

    def arm(self, shots):
        self.shots = shots

    def wait(self, seconds):
        self.now_s += seconds

    def progress(self):
        self.polls, self.now_s = self.polls + 1, self.now_s + 0.0001
        count = min(int(self.now_s * self.shots_per_s + 1e-6), self.shots)
        return count, count == self.shots


@pytest.mark.parametrize("shots", [3, 1000, 10_000])
@pytest.mark.parametrize("shots_per_s", [10_000, 9_000, 3_100, 470])
def test_a_digitizer_that_misses_triggers_is_not_kept_waiting(monkeypatch, shots, shots_per_s):
    scope = Scope(shots_per_s)
    monkeypatch.setattr(averaging, "time", SimpleNamespace(perf_counter=lambda: scope.now_s))
    averaging.Averager(changed()).acquire(shots, scope)
    assert (
        0
        <= scope.now_s - shots / shots_per_s + 1e-9
        < (0.00011 if shots_per_s == 10_000 else 0.0007)
    )
    assert scope.polls < 90 + 4 * scope.now_s
