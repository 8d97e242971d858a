import gzip
import io
import json
import tracemalloc
import zipfile
from datetime import UTC, datetime

import openpyxl
import pytest

from citations.formats import (
    FormatError,
    Limits,
    Options,
    Read,
    TooLargeError,
    preview,
    read_records,
    refused_line,
    write_rows,
)
from tests.citations.formats.helpers import FAILURE, Pipe, answers, failure, outline, read
from tests.needs import public_file

CLAIM = 'Café "Müller"; €5,\nor less'
ROWS = [{"claim": CLAIM, "reason": "no_support"}, {"claim": "B", "reason": "no_support"}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
TABLE = 'claim|reason\r\n"Café ""Müller""; €5,\nor less"|no_support\r\nB|no_support\r\n'
CSV = TABLE.replace("|", ",")


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


SAME_RECORDS = {
    "json lines": LINES.encode(),
    "json lines from windows": ("\ufeff" + LINES.replace("\n", "\r\n\r\n")).encode("utf-16-le"),
    "list": json.dumps(ROWS).encode(),
    "indented list": json.dumps(ROWS, indent=2).encode(),
    "indented objects": "\n".join(json.dumps(row, indent=0) for row in ROWS).encode(),
    "envelope": json.dumps({"count": 2, "records": ROWS}).encode(),
    "csv": CSV.encode("utf-8-sig"),
    "semicolons": ("sep=;\r\n" + TABLE.replace("|", ";")).encode("cp1252"),
    "tabs": TABLE.replace("|", "\t").encode("utf-16"),
    "utf-16 unmarked": CSV.encode("utf-16-be"),
    "title and empty rows": ("[Draft] Failures, March\n\n" + CSV + ",\n\n").encode(),
    "other headers": CSV.replace("claim,reason", " Sentence ,REASON CODE").encode(),
    "header repeated": CSV.replace("B,", "claim,reason\nB,").encode(),
    "gzip": gzip.compress(CSV.encode()),
    "xlsx": workbook(
        [["Notes"]], [["March"], [], ["Claim", "Reason"], *(list(r.values()) for r in ROWS)]
    ),
}


@pytest.mark.parametrize("kind", SAME_RECORDS)
@pytest.mark.parametrize("at_a_time", [1, 1 << 20])
def test_a_file_gives_the_same_records_however_it_was_saved(kind, at_a_time):
    found = read_records(Pipe(SAME_RECORDS[kind], at_a_time), "misleading.txt")
    assert [it.answer for it in found] == answers(LINES)
    assert answers(LINES)[0].claims[0].text == CLAIM


def test_the_public_failures_are_the_same_in_json_lines_and_csv():
    from_lines = answers(public_file("failures.jsonl").read_bytes())
    assert len(from_lines) == 132
    assert from_lines == answers(public_file("failures.csv").read_bytes())


@pytest.mark.parametrize("text", ["", " \n", "[]", "claim,reason\n"])
def test_a_file_without_records_gives_none(text):
    assert read(text) == []


@pytest.mark.parametrize("bad", ['{"claim": "cut', "oops", "[1, 2]", "7", '{"a":' * 5000, "{}"])
def test_a_bad_line_is_refused_alone_wherever_it_stands(bad):
    a, b = failure("A"), failure("B")
    assert outline(read(f"{bad}\n{a}\n{b}\n")) == ["line 1", "A", "B"]
    assert outline(read(f"{a}\n\n{bad}\n{b}")) == ["A", "line 3", "B"]


@pytest.mark.parametrize(
    "bad",
    ['{"claim": oops}', '{"claim": "x}', '{"claim": "x"', '{"a": [1}', '"x, y"', "null", "[{}]"],
)
def test_a_bad_element_of_a_list_is_refused_alone(bad):
    found = read(f"[\n{failure('A')},\n{bad},\n{failure('B')}\n]")
    assert outline(found) == ["A", "item 2", "B"]


def test_a_list_that_is_cut_short_says_so():
    first, last = read(f"[{failure('A')},")
    assert isinstance(first, Read)
    assert "cut short" in last.message


def test_a_long_list_is_read_across_blocks():
    claims = ['\\"]},' * 20_000 + "x" * extra for extra in range(9)]
    assert outline(read(f"[{','.join(map(failure, claims))}]")) == claims


@pytest.mark.parametrize(
    "bad", ['"never closed,no_support', '"said "hi" and\nmore",no_support', "a,b,no_support", ",x"]
)
def test_a_bad_row_is_refused_alone(bad):
    found = read(f'claim,reason\nA,no_support\n{bad}\nB,no_support\n"C",no_support\n')
    assert outline(found) == ["A", "row 3", "B", "C"]


def test_tsv_without_quoting_keeps_its_quotes():
    assert outline(read('claim\treason\n"Free" is wrong\tno_support\n')) == ['"Free" is wrong']


def test_bad_bytes_spoil_only_their_own_record():
    data = "claim,reason\nCafé – ü,x\n".encode() + b"Caf\xe9,x\nB,x\n"
    assert outline(read(data)) == ["Café – ü", "row 3", "B"]


def test_windows_1252_is_noticed_however_late_it_shows():
    data = b"claim,reason\n" + (b"A" * 1000 + b",x\n") * 200 + "It’s €5,x\n".encode("cp1252")
    assert outline(read(data))[-1] == "It’s €5"


@pytest.mark.parametrize(
    ("encoding", "claim"),
    [
        ("cp1251", "Возврат денег занимает десять дней"),
        ("cp1250", "Zwrot pieniędzy trwa dziesięć dni roboczych."),
        ("cp1254", "İade işlemi on gün sürer; lütfen bekleyiniz ağabey."),
        ("cp1253", "Η επιστροφή διαρκεί δέκα ημέρες."),
        ("cp1252", "Il rimborso è già stato più lento."),
        ("cp1252", "£5 fee"),
        ("gb18030", "退款需要十个工作日，请耐心等待。"),
        ("cp949", "환불은 열흘이 걸립니다. 양해 바랍니다."),
        ("cp932", "返金には十日かかります。ご了承ください。"),
    ],
)
def test_other_scripts_are_detected_or_can_be_named(encoding, claim):
    data = ("claim,reason\n" + f"{claim},x\n" * 5).encode(encoding)
    assert outline(read(data)) == outline(read(data, encoding=encoding)) == [claim] * 5


def test_unknown_headers_are_listed_beside_the_needed_ones_and_can_be_mapped():
    text = "Satz;Grund\nA;no_support\n"
    with pytest.raises(FormatError, match=r"Found: 'Satz', 'Grund'. Needed: claim"):
        read(text)
    seen = preview(Pipe(text.encode()))
    assert (seen.format, seen.headers) == ("csv", {"Satz": "", "Grund": ""})
    assert "Needed" in seen.problem
    assert outline(read(text, columns={"Satz": "claim", "Grund": "reason"})) == ["A"]


def test_two_claim_columns_are_not_chosen_between():
    with pytest.raises(FormatError, match="Two columns"):
        read("claim,claim,reason\nA,B,x\n")


@pytest.mark.parametrize("data", [b"%PDF-1.7", b"\xd0\xcf\x11\xe0", b"PK\x03\x04x", b"\0\1\2" * 99])
def test_other_files_are_refused_whole(data):
    with pytest.raises(FormatError):
        read(data)


def test_records_before_the_damage_in_a_gzip_file_are_kept():
    found = read_records(Pipe(gzip.compress(LINES.encode())[:-6]))
    assert outline([next(found), next(found)]) == [CLAIM, "B"]
    with pytest.raises(FormatError, match="cut short"):
        next(found)


def dated(*dates):
    return ("claim,reason,Date\n" + "".join(f"A,x,{date}\n" for date in dates)).encode()


def test_one_plain_date_settles_the_order_for_its_file():
    data = dated("03/04/2026", "25/04/2026", "05/06/2026")
    assert [answer.created_at.month for answer in answers(data)] == [4, 4, 6]
    assert not preview(Pipe(data)).ask_day_order


def test_the_order_is_asked_for_when_no_date_settles_it():
    data = dated("2026-01-01", "03/04/2026")
    assert outline(read(data)) == ["A", "row 3"]
    seen = preview(Pipe(data))
    assert (seen.ask_day_order, seen.ambiguous_date) == (True, "03/04/2026")
    assert not preview(Pipe(data), "", Options(day_first=True)).ask_day_order


def test_a_preview_shows_what_was_understood():
    data = gzip.compress(("Sentence;Reason;Équipe\n" + "A;x;y\n" * 9).encode("cp1252"))
    seen = preview(Pipe(data))
    assert (seen.format, seen.encoding, seen.compressed) == ("csv", "windows-1252", True)
    assert seen.headers == {"Sentence": "claim", "Reason": "reason", "Équipe": ""}
    assert outline(seen.records) == ["A"] * 5


def test_spreadsheet_dates_numbers_and_further_sheets_are_read():
    headers = ["claim", "reason", "created_at", "chunk_id"]
    when = datetime(2026, 3, 4, 10, 15, tzinfo=UTC)
    data = workbook([headers, ["=1+1", "x", when.replace(tzinfo=None), 12]], [headers, ["B", "x"]])
    first, second = read(data)
    assert (first.answer.created_at, first.answer.claims[0].citations[0].chunk_id) == (when, "12")
    assert (outline([first, second]), second.place) == (["=1+1", "B"], "sheet 'Sheet2', row 2")


def test_refused_records_can_be_mended_and_sent_again():
    found = read(json.dumps(FAILURE | {"support": "banana"}) + "\n" + failure("B")[:-1] + "]\n")
    download = b"".join(refused_line(it.place, it.field, it.message, it.raw) for it in found)
    assert [it.message for it in read(download)] == [it.message for it in found]
    mended = download.replace(b'"banana"', b'"no"').replace(b'\\"]', b'\\"}')
    assert answers(mended) == answers(json.dumps(FAILURE | {"support": "no"}) + "\n" + failure("B"))


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "xlsx"])
@pytest.mark.parametrize("filler", ["x", "a,b\n", "退"])
def test_a_record_over_the_limit_is_refused_alone(format, filler):
    big = filler * (450_000 // len(filler.encode()))
    rows = [{"claim": claim, "reason": "x"} for claim in ("A", big, "B")]
    written = (
        json.dumps(rows).encode()
        if format == "json"
        else b"".join(write_rows(rows, ["claim", "reason"], format))
    )
    first, refused, last = read(written, limits=Limits(record_bytes=200_000))
    assert outline([first, last]) == ["A", "B"]
    assert "record_bytes" in refused.message
    assert outline(read(written)) == ["A", big, "B"]


def test_bombs_are_refused_by_the_limit_that_applies():
    limits = Limits(body_bytes=100_000, upload_bytes=200_000)
    packed = gzip.compress(LINES.encode() + b" " * 150_000)
    assert outline(read(packed, limits=limits)) == [CLAIM, "B"]
    with pytest.raises(TooLargeError, match="body_bytes"):
        next(read_records(Pipe(packed), "", Options(limits=limits, total="body")))
    book = io.BytesIO(SAME_RECORDS["xlsx"])
    with zipfile.ZipFile(book, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 300_000)
    with pytest.raises(TooLargeError, match="upload_bytes"):
        read(book.getvalue(), limits=limits)


@pytest.mark.parametrize("format", ["jsonl", "json", "csv", "xlsx"])
@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(format):
    rows = [FAILURE | {"passage": f"{number} " + "word " * 5000} for number in range(500)]
    if format == "xlsx":
        data = workbook([list(FAILURE), *(list(row.values()) for row in rows)])
    else:
        data = (
            json.dumps(rows).encode()
            if format == "json"
            else b"".join(write_rows(rows, list(FAILURE), format))
        )
    stream = Pipe(data)
    tracemalloc.start()
    try:
        count = sum(isinstance(it, Read) for it in read_records(stream))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 500
    assert peak < 4_000_000  # The text is over 12 MB.


def test_one_foreign_row_among_english_ones_tells_the_encoding():
    polish = "Zwrot pieniędzy trwa dziesięć dni roboczych."
    rows = ["Refunds take ten days to reach the account"] * 300 + [polish]
    data = ("claim,reason\n" + "".join(f"{row},x\n" for row in rows)).encode("cp1250")
    assert outline(read(data))[-1] == polish


def test_a_formula_whose_result_is_empty_text_is_an_empty_cell():
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["claim", "reason", "prompt"])
    book.active.append(["A", "x", '=IF(E2="","",E2)'])
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'<c r="C2"', b'<c r="C2" t="str"'))
    [found] = read(edited.getvalue())
    assert found.answer.prompt is None
