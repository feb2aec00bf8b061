"""Each driver's exact commands. `>` leads a reply, and `!` a command whose error check is clean."""

import numpy as np
import pytest

from chirpwise.backend.setup.profile.devices import SynthesizerLo
from chirpwise.backend.setup.profile.timing import Pulse
from chirpwise.instruments.drivers import BUILT_IN
from chirpwise.instruments.drivers.roles import Waveform
from chirpwise.instruments.visa import FaultError, Link, Wire
from tests.instruments.benches import changed

PROFILE = changed()
WAVEFORM = Waveform(np.array([1, -0.5], np.float32), np.array([1, 2], np.uint8))
PULSE = Pulse("valve", "pulse 2", 1.5, 4.0, "low")
CLEAN = {
    "tektronix-dpo70000": ("*ESR?", "0"),
    "tektronix-dpo70000-fastframe": ("*ESR?", "0"),
    "keysight-infiniium": (":SYSTEM:ERROR? STRING", '0,"No error"'),
    "tektronix-awg7000": (":SYSTEM:ERROR:NEXT?", '0,"No error"'),
    "srs-dg645": ("LERR?", "0"),
}


class Transcript(Link):
    def __init__(self, text, clean):
        super().__init__("instrument", "transcript", Wire(), 1.0)
        self.lines = []
        for line in filter(None, map(str.strip, text.split("\n"))):
            command, _, reply = (part.strip() for part in line.partition(" > "))
            self.lines += [(command[1:], ""), clean] if line[0] == "!" else [(command, reply)]

    def query(self, command):
        expected, reply = self.lines.pop(0)
        assert command == expected
        return reply

    write = query

    def write_block(self, command, payload):
        self.query(f"{command}<{payload.hex()}>")

    def query_block(self, command, size):
        payload = bytes.fromhex(self.query(command))
        assert len(payload) == size
        return payload


@pytest.fixture
def driver(monkeypatch):
    links = []
    monkeypatch.setattr("secrets.randbits", lambda _: 1)

    def make(model, settings, text):
        links.append(Transcript(text, CLEAN.get(model, (":SYST:ERR?", '+0,"No error"'))))
        return BUILT_IN[model](links[-1], settings)

    yield make
    assert [link.lines for link in links] == [[]] * len(links)


def oscillator(**settings):
    return SynthesizerLo(range_mhz=(1000, 6000), power_dbm=4, max_power_dbm=10, **settings)


TEKTRONIX_SETUP = """
    !:ACQUIRE:STATE OFF
    !:ROSC:SOURCE EXTERNAL
    !:SELECT:CH1 ON
    !:CH1:SCALE 0.05
    !:CH1:OFFSET 0
    !:CH1:POSITION 0
    !:CH1:BANDWIDTH FULL
    !:ACQUIRE:SAMPLINGMODE RT
    !:ACQUIRE:STOPAFTER SEQUENCE
    !:HORIZONTAL:FASTFRAME:STATE OFF
    !:HORIZONTAL:MODE MANUAL
    !:HORIZONTAL:DELAY:MODE ON
    !:HORIZONTAL:DELAY:POSITION 0
    !:HORIZONTAL:DELAY:TIME 7e-07
    !:TRIGGER:A:TYPE EDGE
    !:TRIGGER:A:EDGE:SOURCE AUXILIARY
    !:TRIGGER:A:EDGE:SLOPE RISE
    !:TRIGGER:AUXLEVEL 0.35
    !:TRIGGER:A:MODE NORMAL
    !:HORIZONTAL:MODE:SAMPLERATE 3125000000
    :HORIZONTAL:MODE:SAMPLERATE? > 3.1250E+9
    !:HORIZONTAL:MODE:RECORDLENGTH 2
    !:DATA:SOURCE CH1
    !:DATA:START 1
    !:DATA:STOP 2
    !:DATA:ENCDG SRIBINARY
    !:WFMOUTPRE:BYT_NR 2
"""


def test_tektronix_dpo70000(driver):
    fields = ("NR_PT", "YMULT", "YOFF", "YZERO", "XINCR", "XZERO", "PT_OFF")
    scope = driver(
        "tektronix-dpo70000",
        PROFILE.digitizer,
        f"""
        *IDN? > TEKTRONIX,DPO72004C,10000001,CF:91.1CT FV:01.00.912
        :HEADER OFF
        {TEKTRONIX_SETUP}
        !:ACQUIRE:MODE AVERAGE;:ACQUIRE:NUMAVG 50;:ACQUIRE:STATE ON
        :ACQUIRE:STATE?;:ACQUIRE:NUMACQ? > 1;20
        {";".join(f":WFMOUTPRE:{field}?" for field in fields)} > 2;1.0E-3;6;0.5;3.2E-10;7.0E-7;10
        :CURVE? > 0001 ffff
        :ACQUIRE:STATE OFF
        *ESR? > 32
        :ALLEV? > 113,"Undefined header"
        """,
    )
    scope.identify()
    scope.configure(2, 0.7, rising=True)
    scope.arm(50)
    assert scope.progress() == (20, False)
    record = scope.fetch()
    assert record.codes * record.gain_v + record.offset_v == pytest.approx([0.75, 0.493])
    assert (record.step_us, record.origin_us) == pytest.approx((0.00032, 0.6968))
    with pytest.raises(FaultError, match="refused ':ACQUIRE:STATE OFF': 113"):
        scope.off()


def test_tektronix_dpo70000_fastframe(driver):
    scope = driver(
        "tektronix-dpo70000-fastframe",
        PROFILE.digitizer,
        f"""
        {TEKTRONIX_SETUP}
        !:ACQUIRE:MODE SAMPLE
        !:HORIZONTAL:FASTFRAME:STATE ON
        !:HORIZONTAL:FASTFRAME:SUMFRAME AVERAGE
        !:HORIZONTAL:FASTFRAME:SIXTEENBIT ON
        :HORIZONTAL:FASTFRAME:MAXFRAMES? > 62
        !:DATA:FRAMESTART 63
        !:DATA:FRAMESTOP 63
        !:HORIZONTAL:FASTFRAME:STATE ON;:HORIZONTAL:FASTFRAME:COUNT 8;:ACQUIRE:STATE ON
        :ACQUIRE:STATE?;:ACQUIRE:NUMFRAMESACQUIRED? > 1;3
        """,
    )
    scope.configure(2, 0.7, rising=True)
    scope.arm(8)
    assert (scope.most_shots, scope.progress()) == (60, (3, False))


def test_keysight_infiniium(driver):
    scope = driver(
        "keysight-infiniium",
        PROFILE.digitizer,
        """
        *IDN? > KEYSIGHT TECHNOLOGIES,DSOV204A,MY1,06.40
        :SYSTEM:HEADER OFF
        !:STOP
        !:TIMEBASE:REFCLOCK ON
        !:CHANNEL1:DISPLAY ON
        !:CHANNEL1:INPUT DC50
        !:CHANNEL1:OFFSET 0
        !:CHANNEL1:RANGE 0.5
        !:TIMEBASE:REFERENCE LEFT
        !:TIMEBASE:RANGE 6.4e-10
        !:TIMEBASE:POSITION 7e-07
        !:ACQUIRE:MODE RTIME
        !:ACQUIRE:INTERPOLATE 0
        !:ACQUIRE:COMPLETE 100
        !:ACQUIRE:POINTS:ANALOG 2
        !:TRIGGER:MODE EDGE
        !:TRIGGER:EDGE:SOURCE AUX
        !:TRIGGER:EDGE:SLOPE NEGATIVE
        !:TRIGGER:LEVEL AUX,0.35
        !:TRIGGER:SWEEP TRIGGERED
        !:WAVEFORM:SOURCE CHANNEL1
        !:WAVEFORM:FORMAT WORD
        !:WAVEFORM:BYTEORDER LSBFIRST
        !:WAVEFORM:STREAMING OFF
        !:ACQUIRE:SRATE:ANALOG 3125000000
        :ACQUIRE:SRATE:ANALOG? > 3.125E+09
        :STOP;*OPC?;:ADER? > 1;+1
        !:ACQUIRE:AVERAGE OFF;:ACQUIRE:AVERAGE ON;:ACQUIRE:AVERAGE:COUNT 50;:CDISPLAY;:RUN
        :ADER? > +0
        :WAVEFORM:COUNT? > 20
        :ADER? > +0
        :WAVEFORM:COUNT? > 50
        :ADER? > +1
        :WAVEFORM:COUNT? > 50
        :STOP;*OPC? > 1
        :WAVEFORM:PREAMBLE? > 2,2,2,50,3.3E-10,7.0E-7,0,1.0E-3,0.5,6,3,"4 JAN 2027"
        :WAVEFORM:DATA? > 0001 ffff
        *IDN? > KEYSIGHT TECHNOLOGIES,DSO-X 3024T,MY2,07.30
        """,
    )
    scope.identify()
    scope.configure(2, 0.7, rising=False)
    scope.arm(50)
    assert [scope.progress() for _ in range(3)] == [(20, False), (50, False), (50, True)]
    record = scope.fetch()
    assert record.codes * record.gain_v + record.offset_v == pytest.approx([0.75, 0.493])
    assert record.step_us == pytest.approx(0.00033)
    with pytest.raises(FaultError, match="is no Keysight Infiniium"):  # An InfiniiVision.
        scope.identify()


TEKTRONIX_PLAYING = """
    !:SOURCE1:WAVEFORM "chirpwise1"
    !:OUTPUT1:STATE 1
    !:AWGCONTROL:RUN:IMMEDIATE
    *OPC? > 1
    :AWGCONTROL:RSTATE?;:OUTPUT1:STATE? > 1;1
    !:AWGCONTROL:STOP:IMMEDIATE
    *OPC? > 1
    :AWGCONTROL:RSTATE? > 0
    !:OUTPUT1:STATE 0
    :OUTPUT1:STATE? > 0
"""
CHIRP_SOURCES = {
    "tektronix-awg70000": f"""
        *IDN? > TEKTRONIX,AWG70002A,SERIAL1,FV:6.3.0080.0
        !:CLOCK:SOURCE EFIXED
        !:CLOCK:SRATE 5000000000
        *OPC? > 1
        :CLOCK:SRATE? > 5.0000000000E+9
        !:SOURCE1:DAC:RESOLUTION 8
        !:SOURCE1:RMODE TRIGGERED
        !:SOURCE1:TINPUT ATRIGGER
        !:SOURCE1:VOLTAGE 0.3
        :SOURCE1:VOLTAGE? > 300.0E-3
        !:OUTPUT1:SVALUE:MARKER1 LOW
        !:OUTPUT1:WVALUE:MARKER1 FIRST
        !:OUTPUT1:SVALUE:MARKER2 LOW
        !:OUTPUT1:WVALUE:MARKER2 FIRST
        !:TRIGGER:MODE SYNCHRONOUS
        !:OUTPUT:OFF 0
        :WLIST:SIZE? > 2
        :WLIST:NAME? 1 > "chirpwise7"
        :WLIST:NAME? 2 > "chirpwise test"
        !:WLIST:WAVEFORM:DELETE "chirpwise7"
        !:WLIST:WAVEFORM:NEW "chirpwise1",2
        *OPC? > 1
        !:WLIST:WAVEFORM:DATA "chirpwise1",0,2,<0000803f000000bf>
        !:WLIST:WAVEFORM:MARKER:DATA "chirpwise1",0,2,<4080>
        {TEKTRONIX_PLAYING}
        !:OUTPUT:OFF 1
        :OUTPUT:OFF? > 1
        """,
    "tektronix-awg7000": f"""
        *IDN? > TEKTRONIX,AWG7122C,B010123,SCPI:99.0 FW:3.0.136.602
        !:SOURCE1:ROSCILLATOR:SOURCE EXTERNAL
        !:AWGCONTROL:RMODE TRIGGERED
        !:TRIGGER:SOURCE EXTERNAL
        !:TRIGGER:MODE SYNCHRONOUS
        !:SOURCE1:FREQUENCY 5000000000
        :SOURCE1:FREQUENCY? > 5.0E+9
        !:SOURCE1:DAC:RESOLUTION 8
        !:SOURCE1:VOLTAGE 0.3
        :SOURCE1:VOLTAGE? > 0.3
        :WLIST:SIZE? > 1
        :WLIST:NAME? 0 > "*Sine10"
        !:WLIST:WAVEFORM:NEW "chirpwise1",2,REAL
        *OPC? > 1
        !:WLIST:WAVEFORM:DATA "chirpwise1",0,2,<0000803f40000000bf80>
        {TEKTRONIX_PLAYING}
        """,
    "keysight-m8195a": """
        *IDN? > Keysight Technologies,M8195A,DE1,4.0
        !:INST:DACM MARK
        !:INST:MEM:EXT:RDIV DIV1
        !:TRAC1:MMOD EXT
        !:ROSC:SOUR EXT
        !:ROSC:FREQ 10000000
        !:FREQ:RAST 5000000000
        :FREQ:RAST? > 5E9
        !:VOLT1 0.3
        :VOLT1? > 0.3
        !:INIT:CONT 0
        !:INIT:GATE 0
        !:ARM:TRIG:SOUR TRIG
        !:ARM:TRIG:LEV 1.5
        !:ARM:TRIG:SLOP POS
        !:ARM:TRIG:OPER ASYN
        !:TRAC1:DEL:ALL
        :TRAC1:DEF:NEW? 2 > 4
        !:TRAC1:DATA 4,0,<7f01c002>
        !:TRAC1:SEL 4
        !:OUTP1 1
        !:OUTP3 1
        !:OUTP4 1
        !:INIT:IMM
        *OPC? > 1
        :STAT:OPER:RUN:COND?;:OUTP1?;:OUTP3?;:OUTP4? > 1;1;1;1
        !:ABOR
        *OPC? > 1
        :STAT:OPER:RUN:COND? > 0
        !:OUTP1 0
        :OUTP1? > 0
        !:OUTP3 0
        :OUTP3? > 0
        !:OUTP4 0
        :OUTP4? > 0
        """,
}


@pytest.mark.parametrize("model", CHIRP_SOURCES)
def test_chirp_source(driver, model):
    source = driver(model, PROFILE.chirp_source, CHIRP_SOURCES[model])
    source.identify()
    source.configure({1: 0.3}, triggered=True)
    source.forget_all()
    source.play({1: source.store(WAVEFORM)})
    source.check()
    source.off()


def keysight(identity, frequency, power, output):
    lock = ":STAT:QUES:FREQ:EVEN?;:STAT:QUES:FREQ:COND?"
    return f"""
        *IDN? > {identity}
        !:FREQ:MODE CW
        !{power} 4
        {power}? > +4.00000000E+000
        :ROSC:SOUR? > EXT
        {frequency} 4524004000.000;*OPC?;{frequency}?;{lock} > 1;+4.5240040000000E+09;+1;+0
        !{output} 1
        {output}? > 1
        {frequency}?;{output}?;{lock} > +4.5240040000000E+09;1;+1;+0
        !{output} 0
        {output}? > 0
        """


LOCKS_5015 = "SUB1       : not locked\rSUB2       :     locked\rMAIN SYNTH :     locked"


def valon(model, source, level, actual, lock):
    exchanges = [
        ("REFS 1", "REFS 1;"), ("REFS", "REFS 1; // External"), ("REF 10 MHz", ""),
        (level, ""), (level.split()[0], f"{level}.00; // dB"),
        ("Frequency 4524.004000M", ""), ("Frequency?", f"F 4524.004 MHz; // Act {actual}"),
        ("PDN 1", ""), ("PDN", "PDN 1;"), ("OEN 1", ""), ("OEN", "OEN 1;"),
        ("Frequency?", f"F 4524.004 MHz; // Act {actual}"), ("OEN", "OEN 1;"), ("LOCK?", lock),
        ("OEN 0", ""), ("OEN", "OEN 0;"), ("PDN 0", ""), ("PDN", "PDN 0;"),
    ]  # fmt: skip
    lines = (f"{source}{sent} > {source}{sent}\r{reply}\r-2-" for sent, reply in exchanges)
    return "\n".join([f"ID > ID\rValon Technology, {model}, 1\r--", *lines])


@pytest.mark.parametrize(
    ("model", "made_mhz", "text"),
    [
        (
            "keysight-psg",
            4524.004,
            keysight("Agilent Technologies, E8257D, US1", ":FREQ:CW", ":POW:AMPL", ":OUTP"),
        ),
        (
            "keysight-mxg",
            4524.004,
            keysight("Keysight Technologies,N5183B,MY1", ":SOUR:FREQ", ":SOUR:POW", ":OUTP:STAT"),
        ),
        ("valon-5015", 4524.004, valon(5015, "", "PWR 4", "4524004000 Hz", LOCKS_5015)),
        (
            "valon-5009",
            4524.0,
            valon(5009, "S2; ", "ATT 11", "4524 MHz", "S1 locked\rS2 not locked"),
        ),
    ],
    ids=["psg", "mxg", "5015", "5009"],
)
def test_synthesizer(driver, model, made_mhz, text):
    synthesizer = driver(model, oscillator(channel=1 + (model == "valon-5009")), text)
    if "valon" in model:
        synthesizer.link.lines.insert(0, ("", "--"))
    synthesizer.identify()
    synthesizer.configure()
    assert synthesizer.tune(4524.004) == pytest.approx(made_mhz, abs=1e-9)
    synthesizer.on()
    with pytest.raises(FaultError, match="lock"):
        synthesizer.check()
    synthesizer.off()


PULSE_GENERATORS = {
    "srs-dg645": """
        *IDN? > Stanford Research Systems,DG645,s/n004497,ver1.17.116
        TIMB? > 3
        !BURM 0
        !ADVT 0
        !TRAT 10
        TRAT? > +10.000000
        !DLAY 4,0,0.000001500000
        DLAY?4 > 0,+0.000001500000
        !DLAY 5,4,0.000002500000
        DLAY?5 > 4,+0.000002500000
        !LPOL 2,0
        LPOL?2 > 0
        !TSRC 0
        TSRC? > 0
        TSRC? > 0
        !TSRC 5
        TSRC? > 5
        LCAL
        """,
    "quantum-composers-9520": """
        *IDN? > 9528-2.4.3
        :PULSE0:ICLOCK EXT10 > ok
        :PULSE0:MODE NORM > ok
        :PULSE0:TRIG:MODE? > TRIG
        :PULSE0:TRIG:MODE DIS > ok
        :PULSE0:PERIOD 0.100000000 > ok
        :PULSE0:PERIOD? > 0.100000000
        :PULSE2:SYNC T0 > ok
        :PULSE2:CMODE NORM > ok
        :PULSE2:POLARITY INV > ok
        :PULSE2:DELAY 0.000001500 > ok
        :PULSE2:DELAY? > 0.00000150000
        :PULSE2:WIDTH 0.000002500 > ok
        :PULSE2:WIDTH? > 0.00000250000
        :PULSE0:STATE 1 > ok
        :PULSE0:STATE? > 1
        :PULSE0:STATE? > 1
        :PULSE0:STATE 0 > ok
        :PULSE0:STATE? > 0
        """,
}


@pytest.mark.parametrize("model", PULSE_GENERATORS)
def test_pulse_generator(driver, model):
    generator = driver(model, PROFILE.pulse_generator, PULSE_GENERATORS[model])
    generator.identify()
    generator.configure(1e5, {2: PULSE})
    generator.on()
    generator.check()
    generator.off()


def test_a_9520s_error_code_is_put_in_words(driver):
    generator = driver("quantum-composers-9520", PROFILE.pulse_generator, ":PULSE9:STATE 1 > ?3")
    with pytest.raises(FaultError, match="refused ':PULSE9:STATE 1': invalid keyword"):
        generator.switch(9, on=True)
