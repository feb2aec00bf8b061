import numpy as np
import pytest

from chirpwise.backend.errors import InputError
from chirpwise.backend.formats import read_candidates, read_population

HEADING = "name,a_mhz,b_mhz,c_mhz,mu_a_debye,mu_b_debye,mu_c_debye,relative_uncertainty\n"
CONSTANTS = HEADING + '"1,2-x",9000.5,3000.25,2400,1.5,0.5,0,0.01\n#2,,6081.5,,0.7,,,0\n'
SAME = {
    "clean": CONSTANTS,
    "titles and empty rows": "Candidates, 3 May\n\n"
    + CONSTANTS.upper().replace("X", "x")
    + ",,,\n",
    "semicolons": HEADING.replace(",", ";")
    + "1,2-x;9.000,5;3.000,25;2.400;1,5;0,5;0;0,01\n#2;;6.081,5;;0,7;0;0;0\n",
    "Markdown": "| Name | A / MHz | B / MHz | C / MHz | μa / D | μb / D | μc / D | Rel. error |\n"
    "|:---|---|---|---|---|---|---|--:|\n"
    "| 1,2-x | 9000.5 | 3000.25 | 2400 | 1.5 | 0.5 | – | 1 % |\n"
    "| #2 | — | 6081.5 | - | 0.7 | - | - | 0 |\n",
    "a paper's table": "Molecule\tμa (D)\tμb (D)\tμc (D)\tA (GHz)\tB (GHz)\tC (GHz)\tUncertainty\n"
    "1,2-x\t1.5\t0.5\t\t9.0005(12)\t3.00025\t2.4\t1%\n#2\t0.7\t\t\t\t6.0815\t\tmeasured\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_constants_as_people_save_them(write, text):
    top, linear = read_candidates(write("a.csv", text))
    assert (top.name, top.relative_uncertainty) == ("1,2-x", 0.01)
    assert top.rotor.constants_mhz[:3] == pytest.approx([9000.5, 3000.25, 2400])
    assert top.rotor.dipole_debye == (1.5, 0.5, 0)
    assert (linear.name, linear.rotor.kind, linear.relative_uncertainty) == ("#2", "linear", 0)
    assert linear.rotor.b_mhz == pytest.approx(6081.5)


def test_the_word_measured_means_what_it_does_when_typed(write):
    """Rigid constants cannot place a line at 75 GHz to a line width, however well measured."""
    text = HEADING + "x,9000,3000,2400,1,0,0,measured\ny,9000,3000,2400,1,0,0,0\n"
    word, zero = (c.lines((70e3, 80e3), 30) for c in read_candidates(write("a.csv", text)))
    assert word.uncertainty_mhz.min() > 0.5
    assert not zero.uncertainty_mhz.any()


def test_a_population_needs_no_names_or_uncertainties_and_is_thinned(write):
    rows = "".join(f"{i},CCO,{9000 + i}.5,3000,2400,1.1,1,0.5,0\n" for i in range(10))
    path = write("a.csv", "index,smiles,A_MHz,B_MHz,C_MHz,mu_D,mu_a_est,mu_b_est,mu_c_est\n" + rows)
    molecules = read_population(path, 4)
    assert [each.rotor.a_mhz for each in molecules] == [9000.5, 9003.5, 9006.5, 9009.5]
    assert molecules[0].rotor.dipole_debye == (1, 0.5, 0)
    with pytest.raises(InputError, match=r"b\.csv: .*no column b_mhz"):
        read_population(write("b.csv", "9000.5,1\n"), 4)


def test_distortion_keeps_its_letter_case_and_unit(write):
    text = HEADING.replace("\n", ",ΔJ (kHz),deltaJ_mhz\n") + "x,9000,3000,2400,1,0,0,0,7.5,0.001\n"
    (candidate,) = read_candidates(write("a.csv", text))
    assert candidate.rotor.distortion_mhz == pytest.approx({"DeltaJ": 0.0075, "deltaJ": 0.001})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CONSTANTS.replace('"', ""), "line 2: there are 9 values under 8 headings"),
        (CONSTANTS.replace("9000.5", "n/a"), "line 2: in column 'a_mhz', 'n/a'"),
        (CONSTANTS.replace("9000.5", "900"), "line 2: .*order A ≥ B ≥ C"),
        (CONSTANTS.replace("#2", '"1,2-x"'), "line 3: '1,2-x' is also on line 2"),
        (CONSTANTS.replace("#2", "é").encode("cp1252"), "line 3: .*not in UTF-8"),
        (CONSTANTS + "Total,9000.5,9081.75,2400,2.2,0.5,0,0.01\n", "line 4: 'Total' is a summary"),
        (CONSTANTS.replace("relative_uncertainty", "note"), "no column relative_uncertainty"),
        (CONSTANTS.replace("\n", ",DELTAJ_MHZ\n", 1), "'DELTAJ_MHZ' is unclear"),
        ("frequency,intensity\n9000.5,-5.5\n", "line 2: .*log intensity"),
        ("name,A,B,C,mua,mub,muc,uncertainty\nx,9.1,3.0,2.4,1,0,0,0\n", "line 2: B = 3 hardly"),
        (",I,II\nA (MHz),9000.5,9100\nB (MHz),3000.5,3100\n", "a row for each molecule"),
        ("1 0 1 0 0 0 12162.979 1\n2 0 2 1 0 1 24325.93 3\n", "unclear what the 8 columns"),
        ("12162.979 0.002 1\n24325.93 0.002 3\n", "unclear what the 3 columns"),
        ("1 12162.979\n3 24325.93\n", "column 1 holds no frequencies"),
        ("name,freq,intensity\nfoo,9000.5,1\nFOO,9100.5,1\n", "line 3: 'FOO' is nearly 'foo'"),
        ("".join(f"{9000 + i / 8},1.5\n" for i in range(300)), "a recorded spectrum"),
    ],
    ids=lambda value: value if len(value) < 45 else "",
)
def test_refusals_name_the_file_and_the_cause(write, text, cause):
    with pytest.raises(InputError, match=rf"a\.csv.*{cause}"):
        read_candidates(write("a.csv", text))


def test_a_bare_list_of_lines_is_named_by_its_file(write):
    (candidate,) = read_candidates(write("mine.txt", "24.3259 2 R(1)\n12.1630 0.5\n"))
    lines = candidate.lines((1e4, 3e4), 2)
    assert candidate.name == "mine"
    assert lines.frequency_mhz == pytest.approx([12163, 24325.9])
    assert lines.intensity.tolist() == [0.5, 2]


def test_a_list_of_lines_with_names_logarithms_and_errors(write):
    text = "Species,Freq (MHz),Error (kHz),log intensity\nx,9000.5,20,-3\ny,9100,,-4\nx,9200,5,-5\n"
    x, y = (candidate.catalog.lines for candidate in read_candidates(write("a.csv", text)))
    assert x.uncertainty_mhz == pytest.approx([0.02, 0.005])
    assert np.log10([*x.intensity, *y.intensity]) == pytest.approx([-3, -5, -4])


SPLATALOGUE = """\
Species:Chemical Name:Freq-GHz:Freq Err:Meas Freq-GHz:Meas Freq Err:Resolved QNs:\
CDMS/JPL Intensity:E_L (cm^-1):Linelist
XCSv=0:Example:12.0001:2.0E-6:::1-0:0.00000:0.0:Lovas
XCSv=0:Example:::12.0002:1.0E-6:1-0:-6.0:0.0:JPL
XCSv=0:Example:12.0003:3.0E-6:12.0004:4.0E-6:1-0:-6.1:0.0:CDMS
XCSv=0:Example:24.0005:5.0E-6:::2-1:-5.2:0.4:CDMS
"""


def test_splatalogue_lists_a_line_once_from_the_fullest_catalog(write):
    (candidate,) = read_candidates(write("a.csv", SPLATALOGUE))
    lines = candidate.catalog.lines
    assert candidate.name == "XCS v=0"
    assert lines.frequency_mhz == pytest.approx([12000.4, 24000.5], abs=1e-6)
    assert lines.uncertainty_mhz == pytest.approx([0.004, 0.005])
    assert lines.lower_energy_k == pytest.approx([0, 0.4 * 1.438777])
    assert np.log10(lines.intensity) == pytest.approx([-6.1, -5.2])


@pytest.mark.parametrize(
    ("first", "second", "label", "degrees_of_freedom"),
    [
        ("1-0", "2-1", "2 ← 1", 2),
        ("J=1-0", "J= 2 - 1", "2 ← 1", 2),
        ("N=1-0,J=1/2-1/2", "N=2-1,J=5/2-3/2", "2 5/2 ← 1 3/2", 2),
        ("1(0,1)-0(0,0)", "4( 1, 3)- 3( 1, 2)", "4(1,3) ← 3(1,2)", 3),
        ("1(0)-0(0),F=1-1", "4(-3)-3(3),F=5-4", "4 -3 5 ← 3 3 4", 3),
        ("1(0,1)-0(0,0)A", "1(0,1)-0(0,0)E", "", 3),
        ("1-0", "2-1,F=2-1", "", 2),
        ("1(0)-0", "2(0)-1", "", 3),
        ("N=3,J=3", "", "", 3),
    ],
)
def test_splatalogues_quantum_numbers(write, first, second, label, degrees_of_freedom):
    text = SPLATALOGUE.replace(":1-0:", f":{first}:").replace(":2-1:", f":{second}:")
    (candidate,) = read_candidates(write("a.csv", text))
    assert candidate.catalog.lines.label(1) == label
    assert candidate.catalog.degrees_of_freedom == degrees_of_freedom


def test_a_splatalogue_species_without_intensities_is_not_dropped(write):
    with pytest.raises(InputError, match="no line of Y has a CDMS/JPL intensity"):
        read_candidates(write("a.csv", SPLATALOGUE + "Y:Other:13.5:0.1:::1-0:0.0:0.0:Lovas\n"))


def test_two_files_that_give_one_name_are_told_apart(write, tmp_path):
    write("a.csv", SPLATALOGUE)
    write("b.csv", SPLATALOGUE)
    assert [c.name for c in read_candidates(tmp_path)] == ["XCS v=0 (a.csv)", "XCS v=0 (b.csv)"]


def with_columns(write, headings, cells):
    text = f"name,A,B,C,mu_a,mu_b,mu_c,uncertainty,{headings}\nx,5655,1547,1214,4.5,0,0,0,{cells}\n"
    return read_candidates(write("a.csv", text))[0].rotor


@pytest.mark.parametrize(
    ("headings", "cells", "chi_mhz", "spin"),
    [
        ("chi_aa_mhz,chi_bb_minus_cc_mhz", "-4,0.5", (-4, 2.25, 1.75), 1),
        ("χaa (MHz),χbb − χcc (MHz)", "-4,0.5", (-4, 2.25, 1.75), 1),
        ("χaa,χbb,χcc", "-4,2.25,1.75", (-4, 2.25, 1.75), 1),
        ("Xaa (kHz),Xcc (kHz)", "-4000,1750", (-4, 2.25, 1.75), 1),
        ("eQq,spin", "-74,3/2", (-74, 37, 37), 1.5),
    ],
)
def test_a_nucleus_is_read_in_each_usual_notation(write, headings, cells, chi_mhz, spin):
    nucleus = with_columns(write, headings, cells).quadrupole
    assert (nucleus.chi_mhz.tolist(), nucleus.spin) == (pytest.approx(chi_mhz), spin)


@pytest.mark.parametrize(
    ("headings", "cells", "cause"),
    [
        ("D0 (kHz)", "1.3", "heading 'D0"),
        ("DelJ (kHz)", "1.3", "heading 'DelJ"),
        ("ΔN (kHz)", "1.3", "heading 'ΔN"),
        ("3/2 χaa", "-6", "with no factor"),
        ("χaa (N1),χaa (N2)", "-4,1", "one nucleus"),
        ("χbb", "2", "no column chi_aa"),
        ("χaa", "-74", "line 2: .*spin"),
    ],
)
def test_a_column_that_would_move_the_lines_is_never_passed_over(write, headings, cells, cause):
    with pytest.raises(InputError, match=cause):
        with_columns(write, headings, cells)


def test_columns_from_a_papers_table(write):
    rotor = with_columns(write, "∆J (kHz),dE (kJ/mol),ΔE (cm-1),χaa", "2,0.4,33,")
    assert (rotor.distortion_mhz, rotor.quadrupole) == ({"DeltaJ": 0.002}, None)


def test_a_lines_decibels_become_a_magnitude(write):
    (found,) = read_candidates(write("a.csv", "Frequency,Intensity (dB)\n9500.1,20\n9600.1,-20\n"))
    assert found.catalog.lines.intensity == pytest.approx([10, 0.1])


def test_headings_in_another_encoding_are_named_as_the_cause(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(CONSTANTS.replace("mu_", "\N{MICRO SIGN}_"), encoding="cp1252")
    with pytest.raises(InputError, match="not in UTF-8"):
        read_candidates(path)
