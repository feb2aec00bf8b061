"""Stand-ins for the oscilloscopes."""

from typing import ClassVar

from chirpwise.instruments.rack.acquisition import DigitizerTwin, Sweep
from chirpwise.instruments.rack.twin import block, choice, flag, number

_INPUTS = ("CH1", "CH2", "CH3", "CH4")


class Dpo70000Twin(DigitizerTwin):
    identity = "TEKTRONIX,DPO72004C,SIMULATED,CF:91.1CT FV:10.8"
    _FRAMES = 2000
    settings: ClassVar = {
        "HEADer": flag(default=True),
        "ROSc:SOUrce": choice("INTERnal", "EXTernal"),
        "SELect:CH#": flag(),
        "CH#:SCAle": number(0.1, 0.001, 1),
        "CH#:OFFSet": number(0, 0, 0),
        "CH#:POSition": number(0, 0, 0),
        "CH#:BANdwidth": choice("FULl"),
        "ACQuire:SAMPlingmode": choice("IT", "RT", "ET"),
        "ACQuire:STOPAfter": choice("RUNSTop", "SEQuence"),
        "ACQuire:MODe": choice("SAMple", "AVErage"),
        "ACQuire:NUMAVg": number(16, 2, 10_240),
        "HORizontal:MODE": choice("AUTO", "MANual"),
        "HORizontal:MODE:SAMPLERate": number(50e9, 1e3, 100e9),
        "HORizontal:MODE:RECOrdlength": number(1000, 500, 62.5e6),
        "HORizontal:DELay:MODe": flag(),
        "HORizontal:DELay:POSition": number(0, 0, 0),
        "HORizontal:DELay:TIMe": number(0, -1, 1),
        "HORizontal:FASTframe:STATE": flag(),
        "HORizontal:FASTframe:COUNt": number(2, 2, _FRAMES),
        "HORizontal:FASTframe:MAXFRames": number(_FRAMES, _FRAMES, _FRAMES),
        "HORizontal:FASTframe:SUMFrame": choice("NONe", "AVErage"),
        "HORizontal:FASTframe:SIXteenbit": flag(),
        "TRIGger:A:TYPe": choice("EDGE"),
        "TRIGger:A:EDGE:SOUrce": choice(*_INPUTS, "AUXiliary"),
        "TRIGger:A:EDGE:SLOpe": choice("RISe", "FALL"),
        "TRIGger:A:MODe": choice("AUTO", "NORMal"),
        "TRIGger:AUXLevel": number(1.4, -5, 5),
        "DATa:SOUrce": choice(*_INPUTS),
        "DATa:STARt": number(1, 1, 1),
        "DATa:STOP": number(1000, 1, 1e9),
        "DATa:FRAMESTARt": number(1, 1, 1e9),
        "DATa:FRAMESTOP": number(1e9, 1, 1e9),
        "DATa:ENCdg": choice("RIBinary", "SRIbinary"),
        "WFMOutpre:BYT_Nr": number(2, 2, 2),
        "WFMOutpre:YOFf": number(0, 0, 0),
        "WFMOutpre:YZEro": number(0, 0, 0),
        "WFMOutpre:PT_Off": number(0, 0, 0),
    }
    actions: ClassVar = {
        "*ESR?": "status",
        "ALLEv?": "events",
        "ACQuire:STATE": "set_state",
        "ACQuire:STATE?": "state",
        "ACQuire:NUMACq?": "count",
        "ACQuire:NUMFRAMESACQuired?": "count",
        "WFMOutpre:NR_Pt?": "points",
        "WFMOutpre:YMUlt?": "gain_v",
        "WFMOutpre:XINcr?": "step_s",
        "WFMOutpre:XZEro?": "origin_s",
        "CURVe?": "curve",
    }

    def sweep(self) -> Sweep:
        return Sweep(
            int(self.get("DATa:SOUrce")[-1]),
            self.get("HORizontal:MODE:SAMPLERate") / 1e6,
            int(self.get("HORizontal:MODE:RECOrdlength")),
            1e6 * self.origin_s(),
            self.get("TRIGger:A:EDGE:SLOpe") == "RISe",
        )

    def text(self, reply: object) -> str:
        return (":HEADER " if self.get("HEADer") else "") + super().text(reply)

    def gain_v(self) -> float:
        return float(self.get("CH#:SCAle", self.sweep().channel)) / 6400

    def points(self) -> int:
        return min(self._acquisition.sweep.points, int(self.get("DATa:STOP")))

    def step_s(self) -> float:
        return 1e-6 / self._acquisition.sweep.rate_mhz

    def origin_s(self) -> float:
        return float(self.get("HORizontal:DELay:TIMe") * self.get("HORizontal:DELay:MODe"))

    def status(self) -> int:
        return 32 * bool(self.errors)

    def events(self) -> bytes:
        events, self.errors = self.errors, []
        return (",".join(events) or '0,"No events to report - queue empty"').encode()

    def set_state(self, state: str) -> None:
        self.stop()
        if flag().parse(state):
            shots = self.get("ACQuire:NUMAVg") if self.get("ACQuire:MODe") == "AVErage" else 1
            if self.get("HORizontal:FASTframe:STATE"):
                shots = self.get("HORizontal:FASTframe:COUNt")
            self.start(shots, wired=self.get("TRIGger:A:EDGE:SOUrce") == "AUXiliary")

    def state(self) -> int:
        finished = self.count() >= self._acquisition.shots
        return int(
            self.acquiring and not (finished and self.get("ACQuire:STOPAfter") == "SEQuence")
        )

    def curve(self) -> bytes:
        """Each frame that is asked for is a block of its own."""
        if not self.get("SELect:CH#", self.sweep().channel):
            raise ValueError("the channel is not displayed")
        order = "<i2" if self.get("DATa:ENCdg") == "SRIbinary" else ">i2"
        framed = self.get("HORizontal:FASTframe:STATE")
        frames = max(self.count() - int(self.get("DATa:FRAMESTARt")) + 1, 1) if framed else 1
        return b";".join([block(self.codes(order, self.points()))] * frames)


class InfiniiumTwin(DigitizerTwin):
    identity = "KEYSIGHT TECHNOLOGIES,DSOV204A,SIMULATED,06.40"
    _CHANNELS = ("CHANnel1", "CHANnel2", "CHANnel3", "CHANnel4")
    _seen = False
    settings: ClassVar = {
        "SYSTem:HEADer": flag(),
        "CHANnel#:DISPlay": flag(),
        "CHANnel#:INPut": choice("DC50"),
        "CHANnel#:OFFSet": number(0, 0, 0),
        "CHANnel#:RANGe": number(0.8, 0.008, 8),
        "TIMebase:REFClock": flag(),
        "TIMebase:REFerence": choice("CENTer", "LEFT"),
        "TIMebase:RANGe": number(1e-6, 5e-11, 200),
        "TIMebase:POSition": number(0, -1, 1),
        "ACQuire:MODE": choice("RTIMe"),
        "ACQuire:INTerpolate": flag(default=True),
        "ACQuire:COMPlete": number(90, 0, 100),
        "ACQuire:POINts[:ANALog]": number(1000, 16, 1e8),
        "ACQuire:SRATe[:ANALog]": number(80e9, 1e3, 80e9),
        "ACQuire:AVERage": flag(),
        "ACQuire[:AVERage]:COUNt": number(16, 2, 65_534),
        "TRIGger:MODE": choice("EDGE"),
        "TRIGger:EDGE:SOURce": choice(*_CHANNELS, "AUX"),
        "TRIGger:EDGE:SLOPe": choice("POSitive", "NEGative"),
        "TRIGger:SWEep": choice("AUTO", "TRIGgered"),
        "WAVeform:SOURce": choice(*_CHANNELS),
        "WAVeform:FORMat": choice("WORD"),
        "WAVeform:BYTeorder": choice("MSBFirst", "LSBFirst"),
        "WAVeform:STReaming": flag(default=True),
    }
    actions: ClassVar = {
        "RUN": "run",
        "STOP": "stop",
        "CDISplay": "stop",
        "ADER?": "acquired",
        "TRIGger:LEVel": "set_level",
        "WAVeform:COUNt?": "count",
        "WAVeform:PREamble?": "preamble",
        "WAVeform:DATA?": "data",
    }

    def sweep(self) -> Sweep:
        """Interpolation makes more points than were asked for."""
        finer = 4 if self.get("ACQuire:INTerpolate") else 1
        centred = self.get("TIMebase:REFerence") == "CENTer"
        return Sweep(
            int(self.get("WAVeform:SOURce")[-1]),
            finer * self.get("ACQuire:SRATe[:ANALog]") / 1e6,
            finer * int(self.get("ACQuire:POINts[:ANALog]")),
            1e6 * (self.get("TIMebase:POSition") - centred * self.get("TIMebase:RANGe") / 2),
            self.get("TRIGger:EDGE:SLOPe") == "POSitive",
        )

    def gain_v(self) -> float:
        return float(self.get("CHANnel#:RANGe", self.sweep().channel)) / 61_440

    def set_level(self, source: str, level_v: str) -> None:
        choice(*self._CHANNELS, "AUX").parse(source)
        number(0, -5, 5).parse(level_v)

    def run(self) -> None:
        shots = self.get("ACQuire[:AVERage]:COUNt") if self.get("ACQuire:AVERage") else 1
        self.start(shots, wired=self.get("TRIGger:EDGE:SOURce") == "AUX")
        self._seen = False

    def acquired(self) -> int:
        """The flag rises only once the average is whole, and reading it clears it."""
        seen, self._seen = self._seen, self.count() >= self._acquisition.shots
        return int(self._seen and not seen)

    def preamble(self) -> str:
        sweep = self._acquisition.sweep
        across = 1e-6 / sweep.rate_mhz, 1e-6 * sweep.delay_us, 0
        return ",".join(
            map(str, (2, 2, sweep.points, self.count(), *across, self.gain_v(), 0, 0, 1))
        )

    def data(self) -> bytes:
        order = "<i2" if self.get("WAVeform:BYTeorder") == "LSBFirst" else ">i2"
        payload = self.codes(order, self._acquisition.sweep.points)
        return b"#0" + payload if self.get("WAVeform:STReaming") else block(payload)
