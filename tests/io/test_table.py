"""Files as people save them, damaged files, and the limits."""

import csv
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ensemblegaze as eg
from ensemblegaze.folders import BUNDLED
from ensemblegaze.io.exports.sheets.formats import read_table
from ensemblegaze.io.limits import LIMITS

HEADER = ["viewer", "stimulus", "x", "y", "duration_ms", "age"]
ROWS = [
    ["003", "Zoë Gâvê, à côté.png", 1010.5, 20, 200, 31],
    ["003", "Zoë Gâvê, à côté.png", -11.25, 1021.5, 1250, 31],
    ["003", "b.png", None, 22, 300, 31],
    ["NA", "b.png", 13.125, 23, 210, None],
    ["NA", "b.png", 14, 24, 220.5, None],
]
PLAIN = "viewer,x,y,duration_ms\n" + "a,100,200,250\n" * 5


def as_text(rows, separator=",", comma=False, missing="", end="\n", quoting=csv.QUOTE_MINIMAL):
    def cell(value):
        if isinstance(value, float) and comma:
            return str(value).replace(".", ",")
        return missing if value is None else value

    writer = csv.writer(
        text := io.StringIO(), delimiter=separator, lineterminator=end, quoting=quoting
    )
    writer.writerows([map(cell, row) for row in rows])
    return text.getvalue()


def as_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write(folder, content, name="data.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def assert_is_the_sample(study):
    kept = [row for row in ROWS if row[2] is not None]
    assert study.fixations[HEADER[:5]].to_numpy().tolist() == [row[:5] for row in kept]
    np.testing.assert_array_equal(study.fixations.iloc[:, 7], [31, 31, np.nan, np.nan])
    assert study.left_out == {"no position": 1}


@settings(max_examples=50)
@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    missing=st.sampled_from(["", ".", "NaN", "n/a"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    spelling=st.sampled_from([str, str.upper, " {} ".format, lambda name: name.replace("_", " ")]),
    title=st.sampled_from([[], [["My study, 2nd run; x and y"], []], [["a", "b", *[""] * 4]]]),
    gap=st.sampled_from([[], [[]], [[""] * 6], [["  "]]]),
    suffix=st.sampled_from([".csv", ".xls", ".TXT"]),
)
def test_how_text_is_saved_makes_no_difference(
    tmp_path_factory, encoding, spelling, title, gap, suffix, **dialect
):
    rows = [*title, list(map(spelling, HEADER)), *ROWS[:2], *gap, *ROWS[2:], *gap]
    content = as_text(rows, **dialect).encode(encoding)
    assert_is_the_sample(eg.load(write(tmp_path_factory.mktemp("t"), content, f"data{suffix}")))


def test_workbook_with_notes_and_a_title(tmp_path):
    rows = [["Results"], [], *([None, *row] for row in [HEADER, *ROWS])]
    path = as_workbook(tmp_path / "data.xls", notes=[["Ask about", "viewer"]], data=rows)
    assert_is_the_sample(eg.load(path))


def test_workbook_with_a_sheet_for_each_viewer(tmp_path):
    rows = [["x", "y"], [100, 200]]
    assert list(eg.load(as_workbook(tmp_path / "a.xlsx", p1=rows, p2=rows)).viewers) == ["p1", "p2"]


def test_parquet(tmp_path):
    pd.DataFrame(ROWS, columns=HEADER).to_parquet(tmp_path / "data.parquet")
    assert_is_the_sample(eg.load(tmp_path / "data.parquet"))


@pytest.mark.parametrize(
    "text",
    [
        'viewer x y\n  "a b"   100  200 \n',
        '"viewer" "x" "y"\n"1" "a b" 100 200\n',
        'viewer, x, y\n"a b", "100", "200"\n',
        "viewer,x,y\na b,100,200,\n",
        "viewer,x,y,\na b,100,200\n",
        "sep=;\nviewer;x;y\na b;1e2;+200",
        "viewer,x,y\na b,100,200\nviewer,x,y\n",
    ],
)
def test_other_layouts(tmp_path, text):
    table = eg.load(write(tmp_path, text)).fixations
    assert table[["viewer", "x", "y"]].to_numpy().tolist() == [["a b", 100, 200]]


@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
def test_ids_stay_text(tmp_path, kind):
    ids = ["<b>x</b>", "=1+1", "../a", "NA", "李", "003", "3", "3.0", "1e5", "null", "True"]
    source = pd.DataFrame({"viewer": ids, "stimulus": ids, "trial": ids, "x": 100, "y": 200})
    if kind != "frame":
        getattr(source, f"to_{kind}")(source := tmp_path / "data", index=False)
    table = eg.load(source).fixations
    assert [list(table[name]) for name in ("viewer", "stimulus", "trial")] == [ids] * 3


def test_spellings_of_one_id_are_one_viewer(tmp_path):
    path = write(tmp_path, "viewer,x,y\nJos\u00e9,10,20\n Jose\u0301 ,30,40\n")
    assert list(eg.load(path).viewers) == ["José"]


def test_side_table_has_numbers_and_text(tmp_path):
    text = "Areas\n\nstimulus;label;x1;code;seen\n1.10;NA;1,5;007;true\n2;eye;.;8;FALSE\n"
    table = read_table(write(tmp_path, text.encode("utf-16")), ["stimulus", "label"])
    expected = {"stimulus": ["1.10", "2"], "label": ["NA", "eye"], "x1": [1.5, np.nan]}
    expected |= {"code": ["007", "8"], "seen": [True, False]}
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("a,100", "line 9: the row has 2 fields"),
        ("a,100,200,250,7\n", "line 9: the row has 5 fields"),
        ("Total,500,1000,1250\n", "line 9: 'Total' seems to be a row of totals"),
        ("a,1oo,200,250\n", "line 9: '1oo' in column 'x'"),
        ('a,"1,234",200,250\n', "line 9: '1,234' in column 'x'"),
        ('a,100,200,"250\na,100,200,250\n', "line 9: a quoted field is broken"),
    ],
)
def test_damage_is_named_by_file_and_line(tmp_path, damage, message):
    path = write(tmp_path, f"Title\n{PLAIN} \n{damage}")
    with pytest.raises(eg.GazeError, match=re.escape(f"{path}, {message}")):
        eg.load(path)


def test_thousands_points_are_not_taken_for_decimals(tmp_path):
    rows = "".join(f"a\t{x}\t500\n" for x in ["950", "1.012", "1.100", "1.253", "1.704", "1.920"])
    with pytest.raises(eg.GazeError, match=r"line 3: '1\.012'"):
        eg.load(write(tmp_path, f"viewer\tx\ty\n{rows}"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"viewer,x,y\n", "is empty"),
        (b"10,20,30\n40,50,60\n", "no x and no y column"),
        (b"x,y,onset_ms\n10,20,5 ms\n", "'5 ms' in column 'onset_ms'"),
        (b"viewer,x,y,x\na,10,20,30\n", "two columns called 'x'"),
        (b"SR_RESEARCH_1000FILE\n\0\0", "edf2asc"),
        (gzip.compress(PLAIN.encode(), mtime=0), "unpack"),
        (b"PK\x03\x04 cut", "cannot be read"),
        (b"RDX3\nX\n\0\0", "is R data. Save it as CSV"),
        (b"$FL2@(#) SPSS DATA FILE", "SPSS data file. Save it as CSV"),
        (b"MATLAB 7.3 MAT-file", "MATLAB file.*writetable"),
        (bytes(range(256)) * 4, "is not text"),
        (b'{"camera": {"matrix": [1, 2]}}', "is JSON, but not a list of records"),
        (b"[[10, 20], [30, 40]]", "is JSON, but not a list of records"),
        (b'[{"x": 10,\n"y": 2', "line 2: the JSON is broken"),
        (b'// My study\n[{"x": 1, "y": 2}]', "line 1 holds a comment, which JSON does not allow"),
        (b'[ /* all\nof it */ {"x": 1, "y": 2}]', "line 1 holds a comment"),
        (b'[{"url": "a://b/#\\"",\n"x": 1, // px\n"y": 2}]', "line 2 holds a comment"),
        (b'{"x": 1, "y": 2}\n{"x": 1, "y": 2}\n# the end', "line 3 holds a comment"),
        (b'[{"x": 1, "y": 2},\n{"x": 1, "y": 2},\n]', "line 2 has a comma after the last item"),
        (b'{"x": 1, "y": 2}\n{"x": 1, "y": 2, }', "line 2 has a comma after the last item"),
        (b'[{"note": "a,]", "x": 1, "y"}]', "line 1: the JSON is broken"),
        (b'[{"url": "a // b", "x": 1, "y"}]', "line 1: the JSON is broken"),
        (b"Time,Type,L POR X [px],L POR Y [px]\n1,MSG,hello\n2,SMP,3,4\n", "raw gaze samples"),
        (b"Participant,Number_of_fixations.left\nP,3\n", "totals for each area.*Data export"),
        (b"RECORDING_SESSION_LABEL,IA_DWELL_TIME\nP,300\n", "export a fixation report"),
    ],
)
def test_what_is_not_a_table_of_fixations(tmp_path, content, message):
    with pytest.raises(eg.GazeError, match=message):
        eg.load(write(tmp_path, content))


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.RData", "R data"), ("a.rds", "R data"), ("a.edf", "edf2asc"), ("a.mat", "writetable")],
)
def test_a_foreign_file_is_known_by_its_name_even_in_a_folder(tmp_path, name, message):
    path = write(tmp_path, gzip.compress(b"X"), name)
    for source in (path, tmp_path):
        with pytest.raises(eg.GazeError, match=message):
            eg.load(source)


FLAT = [{"subject": 7, "image": "a", "x": x, "y": 20, "duration_ms": 200} for x in (10, 30, 50)]
LISTS = [
    {"subject": 7, "image": "a", "x": [10, 30], "y": [20, 20], "duration_ms": [200, 200]},
    {"subject": 7, "image": "a", "x": [50], "y": [20], "duration_ms": [200], "box": [1, 2, 3, 4]},
]


@pytest.mark.parametrize(("records", "trials"), [(FLAT, "111"), (LISTS, "112")])
@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        lambda records: json.dumps({"version": 2, "fixations": records}, indent=1),
        lambda records: "\n".join(map(json.dumps, records)),
    ],
)
def test_json_records(tmp_path, records, trials, written):
    path = write(tmp_path, written(records).encode("utf-16"), "data.json")
    for source in (path, tmp_path, pd.DataFrame(records)):
        table = eg.load(source).fixations
        assert table[HEADER[:5]].to_numpy().tolist() == [
            ["7", "a", x, 20, 200] for x in (10, 30, 50)
        ]
        assert "".join(table["trial"]) == trials


def test_json_with_each_trials_fixations(tmp_path):
    trials = [
        {"image": "a", "fixations": [{"x": x, "y": 20} for x in xs]} for xs in ([10, 30], [50])
    ]
    table = eg.load(write(tmp_path, json.dumps([{"subject": 7, "trials": trials}]))).fixations
    assert table[["viewer", "trial", "x"]].to_numpy().tolist() == [
        ["7", "1", 10],
        ["7", "1", 30],
        ["7", "2", 50],
    ]


def test_coco_search18_with_a_list_out_of_step(tmp_path):
    path = {"name": "a.jpg", "subject": 1, "task": "cup", "X": [10, 30], "Y": [20, 40], "length": 2}
    records = [path | {"T": times} for times in ([200, 300], [90, 95], [1, 2, 3])]
    study = eg.load(write(tmp_path, json.dumps(records)))
    assert list(study.fixations["duration_ms"]) == [200, 300, 90, 95]
    assert (list(study.stimuli.index), study.left_out) == (["a.jpg"], {"no duration": 2})
    assert study.reading_notes[0].endswith("in these records: '3'.")


def test_a_code_page_is_named_with_an_id_and_can_be_given(tmp_path):
    path = write(tmp_path, "viewer;x;y\nAnn;10;20\nИван;10;20\n".encode("cp1251"))
    [note] = eg.load(path).reading_notes
    assert re.search(r"not Unicode.*Windows-1252, which gives 'Èâàí'.*encoding=", note)
    write(tmp_path, "viewer;x;y\nОля;10;20\n", "unicode.csv")
    study = eg.load(tmp_path, encoding="windows-1251")
    assert list(study.viewers) == ["Ann", "Иван", "Оля"]
    assert "Windows-1251, which gives 'Иван'" in study.reading_notes[0]
    assert eg.load(tmp_path / "unicode.csv").reading_notes == ()


@pytest.mark.parametrize("name", ["José", "Muñoz", "Søren", "Zoë", "Müller", "Françoise"])
def test_western_names_survive_excel_and_a_stray_byte(tmp_path, name):
    text = f"viewer,x,y,note\n{name},10,20,\n{name},10,20,a"
    for content in (text.encode("cp1252"), text.encode() + b"\x96", text.encode() + b"\xff"):
        assert list(eg.load(write(tmp_path, content)).viewers) == [name]


@pytest.mark.parametrize(("cell", "grouped"), [("1.234", True), ("203.125", False)])
def test_one_point_among_whole_numbers(tmp_path, cell, grouped):
    path = write(tmp_path, PLAIN + f"a,100,200,{cell}\n")
    if grouped:
        with pytest.raises(eg.GazeError, match=r"line 7: '1\.234'.*thousands separator"):
            eg.load(path)
    else:
        assert eg.load(path).fixations["duration_ms"].iloc[-1] == 203.125


@pytest.fixture(scope="module")
def intact(tmp_path_factory):
    folder = tmp_path_factory.mktemp("intact")
    pd.DataFrame(ROWS, columns=HEADER).to_parquet(folder / "a")
    asc = "MSG 1 TRIALID 0\nSTART 2 LEFT\nEFIX L 3 102 100 50.5 60.5 900\nEND 200\nMSG 9 var a b\n"
    text = as_text([HEADER, *ROWS])
    binary = [
        path.read_bytes() for path in (folder / "a", as_workbook(folder / "b", a=[HEADER, *ROWS]))
    ]
    return [text.encode(), text.encode("utf-16"), asc.encode(), json.dumps(LISTS).encode(), *binary]


@settings(max_examples=100)
@given(st.integers(0, 5), st.floats(0, 1), st.sampled_from([0, 1, 7, 10**6]), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, intact, kind, at, cut, noise):
    start = int(at * len(intact[kind]))
    content = intact[kind][:start] + noise + intact[kind][start + cut :]
    path = write(tmp_path_factory.mktemp("damaged"), content)
    try:
        outcome = eg.load(path)
    except eg.GazeError as error:
        outcome = str(error)
    assert str(path) in outcome if isinstance(outcome, str) else len(outcome.fixations) <= len(ROWS)


def test_the_docs_state_the_limits():
    page = (BUNDLED / "docs" / "formats.md").read_text("utf-8").lower()
    for what, limit in LIMITS.items():
        assert re.search(rf"\| {what.lower()}[^|]*\| {limit:,} \|", page), what


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA and sparse files")
def test_limits_are_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "bytes.csv").open("wb") as file:
        file.truncate(LIMITS["bytes"] + 1)
    write(tmp_path, b"viewer,x,y" + b"\n" * (LIMITS["lines"] + 1), "lines.csv")
    write(tmp_path, "viewer,x,y" + ",c" * LIMITS["columns"], "columns.csv")
    write(tmp_path, "viewer,x,y" + ",c" * 2_000 + "\n" * 600_000, "cells.csv")
    write(tmp_path, "x" * (LIMITS["bytes in a line"] + 1), "bytes in a line.csv")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(tmp_path / "cells in a worksheet.xlsx")
    with zipfile.ZipFile(tmp_path / "bytes of unpacked workbook.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.infolist()[0].file_size = LIMITS["bytes of unpacked workbook"] + 1
    script = """if True:
        import pathlib, resource, sys
        from ensemblegaze import GazeError, load
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
        for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
            try:
                load(path)
            except GazeError as error:
                print(error)
    """
    run = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    for path, message in zip(sorted(tmp_path.iterdir()), run.stdout.splitlines(), strict=True):
        assert message.endswith(f" {path.stem}, and the limit is {LIMITS[path.stem]:,}.")
