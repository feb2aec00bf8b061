"""Stand-ins for the synthesizers."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

from chirpwise.instruments.rack.twin import RefusalError, Twin, choice, flag, number

_UNLOCKED_MHZ = 0.7
"""How far a synthesizer that has lost its lock is from its setting."""


class SynthesizerTwin(Twin):
    unlocked = False
    was_unlocked = False

    def setting(self, channel: int) -> tuple[float, float] | None:
        """The frequency in MHz and the level in dBm, or None while the output is off."""
        raise NotImplementedError

    def output_mhz(self, channel: int) -> float | None:
        setting = self.setting(channel)
        return setting and setting[0] + _UNLOCKED_MHZ * self.unlocked

    def drift(self) -> None:
        """A lost lock comes back when the frequency is next set."""
        if self.faults.strikes("unlocked", self.place):
            self.unlocked = self.was_unlocked = True

    def put(self, name: str, value: Any, *numbers: int) -> None:
        super().put(name, value, *numbers)
        if "FREQ" in name.upper() and "MODE" not in name:
            self.unlocked = False
            self.drift()


class PsgTwin(SynthesizerTwin):
    identity = "Agilent Technologies, E8257D, SIMULATED, C.06.10"
    _FREQUENCY, _POWER = "[SOURce:]FREQuency[:CW]", "[SOURce:]POWer[:AMPLitude]"
    settings: ClassVar = {
        _FREQUENCY: number(20e9, 250e3, 40e9),
        _POWER: number(-20, -135, 19),
        "[SOURce:]FREQuency:MODE": choice("CW", "LIST"),
        "OUTPut[:STATe]": flag(),
    }
    actions: ClassVar = {
        "[SOURce:]ROSCillator:SOURce?": "reference",
        "STATus:QUEStionable:FREQuency:CONDition?": "condition",
        "STATus:QUEStionable:FREQuency[:EVENt]?": "event",
    }

    def setting(self, channel: int) -> tuple[float, float] | None:
        on = self.get("OUTPut[:STATe]")
        return (self.get(self._FREQUENCY) / 1e6, self.get(self._POWER)) if on else None

    def reference(self) -> str:
        return "EXT"

    def condition(self) -> int:
        return int(self.unlocked)

    def event(self) -> int:
        was_unlocked, self.was_unlocked = self.was_unlocked, False
        return int(was_unlocked)


class MxgTwin(PsgTwin):
    identity = "Agilent Technologies, N5183B, SIMULATED, B.01.80"


class Valon5015Twin(SynthesizerTwin):
    identity = "Valon Technology, 5015, SIMULATED, R1"
    command_end = b"\r"
    settings: ClassVar = {
        "Frequency": number(2440, 10, 15_000),
        "REFerence": number(10, 10, 100),
        "REFS": flag(),
        "PWR": number(0, -50, 20),
        "OEN": flag(),
        "PDN": flag(default=True),
    }
    step_mhz: ClassVar[float] = 1e-6
    source = 1

    def get(self, name: str, *numbers: int) -> Any:
        return super().get(name, *(numbers or (self.source,)))

    def put(self, name: str, value: Any, *numbers: int) -> None:
        super().put(name, value, self.source)

    def setting(self, channel: int) -> tuple[float, float] | None:
        on = self.get("OEN", channel) and self.get("PDN", channel)
        return (self._actual_mhz(channel), self.level_dbm(channel)) if on else None

    def level_dbm(self, channel: int) -> float:
        return float(self.get("PWR", channel))

    def prompt(self) -> str:
        return "-->"

    def locks(self, state: str) -> list[str]:
        return [f"{loop:10} : {state:>10}" for loop in ("SUB1", "SUB2", "MAIN SYNTH")]

    def respond(self, message: str, changed: Callable[[], None]) -> bytes:
        lines = [message]
        for command in filter(None, map(str.strip, message.split(";"))):
            try:
                lines += self.answer(*command.upper().removesuffix("?").split())
            except RefusalError:
                lines.append("Illegal command")
            changed()
        return "\r\n".join([*lines, self.prompt()]).encode()

    def answer(self, keyword: str = "", value: str = "", *_: str) -> list[str]:
        if keyword == "ID":
            return [self.identity]
        if keyword == "LOCK":
            return self.locks("not locked" if self.unlocked else "locked")
        if value:
            self.execute(keyword, value.removesuffix("M"))
        held = self.execute(f"{keyword}?", "")
        if keyword.startswith("F"):
            return [f"F {held:.12g} MHz; // Act {self._actual_mhz(self.source):.12g} MHz"]
        return [f"{keyword} {held:g};"]

    def _actual_mhz(self, channel: int) -> float:
        return round(float(self.get("Frequency", channel)) / self.step_mhz) * self.step_mhz


class Valon5009Twin(Valon5015Twin):
    identity = "Valon Technology, 5009, SIMULATED, R1"
    settings: ClassVar = {
        **{name: kind for name, kind in Valon5015Twin.settings.items() if name != "PWR"},
        "Frequency": number(2440, 20, 6400),
        "ATTenuator": number(15, 0, 31.75),
    }
    step_mhz = 0.01

    def level_dbm(self, channel: int) -> float:
        return 15 - float(self.get("ATTenuator", channel))

    def prompt(self) -> str:
        return f"-{self.source}->"

    def locks(self, state: str) -> list[str]:
        return [f"S{self.source} {state}"]

    def answer(self, keyword: str = "", value: str = "", *_: str) -> list[str]:
        if not re.fullmatch("S[12]", keyword):
            return super().answer(keyword, value)
        self.source = int(keyword[1])
        return []
