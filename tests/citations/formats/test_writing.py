import csv
import io
import json
import random
import tempfile
import tracemalloc
from itertools import count, islice

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from citations.formats import parse_record, write_rows, xlsx_writing
from tests.citations.formats.helpers import FAILURE, answers, outline, read

FORMATS = ["jsonl", "csv", "xlsx"]
AWKWARD = [
    "'",
    "=",
    "-",
    "@",
    "\t",
    "\r",
    "\n",
    '"',
    ",",
    " ",
    "\0",
    "\ud83d",
    "\u2028",
    "退",
    "📉",
]
AWKWARD += ["_", "_xD83D", "_x005F_", "_x000D_", "<t>", "&amp;", "a", "\ufeff", "\uffff"]


def written(rows, format):
    return b"".join(write_rows(rows, list(rows[0]), format))


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=150)
@given(text=st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=8).map("".join))
@example(text="=1+1")
@example(text="'=1+1")
@example(text="-5 degrees")
@example(text="<r><t>a</t></r>")
@example(text="_x0041\0")
@example(text='退款, "30天"\r\nnext')
def test_any_text_reads_back_as_it_was(format, text):
    (answer,) = answers(written([FAILURE | {"passage": text}], format))
    assert answer.chunks[0].text == text


@pytest.mark.parametrize("format", FORMATS)
def test_an_exported_entry_imports_again_as_the_same_record(format):
    record = FAILURE | {"prompt": [{"role": "user", "content": "退款\0"}], "score": -0.5, "rank": 2}
    record |= {"prompt_truncated": True, "metadata": {"team": "billing"}, "quote": None}
    row = {"id": 41} | record | {"created_at": parse_record(record).created_at}
    (again,) = answers(written([row], format))
    assert again.fingerprint == parse_record(record).fingerprint
    assert again.prompt == parse_record(record).prompt


def test_csv_opens_in_a_spreadsheet_with_formulas_as_text():
    data = written([{"a": "=1+1", "b": " @x", "c": -5, "d": "\ud83d", "e": "退款"}], "csv")
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))
    assert rows[1] == ["'=1+1", "' @x", "-5", "_xD83D_", "退款"]


def test_json_lines_are_strict_json_one_to_a_line():
    data = written([{"text": "a\u2028b\ud83d", "score": float("nan")}], "jsonl")
    (line,) = data.decode().splitlines()
    assert json.loads(line) == {"text": "a\u2028b\ud83d", "score": None}


def test_other_programs_read_the_workbook_and_find_no_formula():
    row = {"a": "=1+1", "b": " x\r\ny ", "c": 0, "d": False, "e": 2**60}
    data = written([row], "xlsx")
    cells = openpyxl.load_workbook(io.BytesIO(data)).active[2]
    assert [cell.value for cell in cells] == ["=1+1", " x\r\ny ", 0, False, str(2**60)]
    assert cells[0].data_type == "s"
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0)
    assert sheet.to_python()[1][0] == "=1+1"


@pytest.mark.parametrize("filler", ["x", "📉", "\0"])
def test_text_too_long_for_a_cell_goes_on_in_further_cells(filler):
    row = FAILURE | {"passage": filler * 70_000, "prompt": "p" * 32_768}
    data = written([row], "xlsx")
    cells = [cell.value for cell in openpyxl.load_workbook(io.BytesIO(data)).active[2]]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    assert cells[list(row).index("passage")].endswith("[continued at right]")
    assert answers(data) == [parse_record(row)]


def test_rows_beyond_a_full_sheet_go_to_the_next(monkeypatch):
    monkeypatch.setattr(xlsx_writing, "SHEET_ROWS", 3)
    data = written([FAILURE | {"claim": claim} for claim in "ABCD"], "xlsx")
    assert len(openpyxl.load_workbook(io.BytesIO(data)).sheetnames) == 2
    assert outline(read(data)) == list("ABCD")


@pytest.mark.parametrize("format", FORMATS)
def test_an_empty_export_imports_as_nothing(format):
    assert read(b"".join(write_rows([], list(FAILURE), format))) == []


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_bytes_come_before_the_rows_end(format):
    numbers = count()
    rows = ({"claim": str(number**9)} for number in islice(numbers, 100_000))
    assert all(islice(write_rows(rows, ["claim"], format), 3))
    assert next(numbers) < 100_000


def test_a_workbook_is_not_held_in_memory_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    draw = random.Random(0)
    rows = ({"claim": draw.randbytes(5_000).hex()} for _ in range(1_000))
    tracemalloc.start()
    size = sum(map(len, write_rows(rows, ["claim"], "xlsx")))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000 < 5_000_000 < size
    assert not any(tmp_path.iterdir())
