"""Each limit, at its real size, against a process that may not grow."""

import gzip
import io
import json
import resource
import subprocess
import sys
import zipfile

import pytest
from openpyxl import Workbook

from tests.making import answer, failure, lines
from tests.processes import Install

MB = 1024 * 1024
MEMORY_CAP = 400 * MB
_CELL = b'<c t="inlineStr"><is><t>'
_HEADERS = b"<row>%sclaim</t></is></c>%ssupport</t></is></c></row>" % (_CELL, _CELL)


def packed(opening, filler, megabytes):
    """Gzip members may be joined, so a gigabyte is packed as quickly as a megabyte."""
    block = gzip.compress((filler * MB)[:MB])
    return gzip.compress(opening) + block * megabytes


def workbook(megabytes):
    """With one cell of that size."""
    swollen_part = "xl/worksheets/sheet1.xml"
    book, saved, swollen = Workbook(), io.BytesIO(), io.BytesIO()
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(swollen, "w", 8, compresslevel=1) as new:
        for name in set(old.namelist()) - {swollen_part}:
            new.writestr(name, old.read(name))
        with new.open(swollen_part, "w", force_zip64=True) as part:
            part.write(b"<worksheet><sheetData>" + _HEADERS + b"<row>" + _CELL)
            for _ in range(megabytes):
                part.write(b"a" * MB)
            part.write(b"</t></is></c></row></sheetData></worksheet>")
    return swollen.getvalue()


_CITING = [{"claim_text": "A.", "citations": ["1"] * 2_001}]
OVER = {
    "record": ("record_bytes", lambda: lines(failure(prompt="a" * 17 * MB))),
    "gzip line": ("record_bytes", lambda: packed(b'{"claim": "', b"a", 600)),
    "gzip cell": ("record_bytes", lambda: packed(b'claim,support\n"', b"a", 600)),
    "xlsx cell": ("record_bytes", lambda: workbook(500)),
    "chunks": ("chunks", lambda: lines(answer(chunks=[f"Text {n}" for n in range(2_001)]))),
    "citations": ("citations", lambda: lines(answer(claims=_CITING))),
    "markers": ("citations", lambda: lines(answer("It is so [1]. " * 200_000))),
    "claims": ("claims", lambda: lines(answer("It was 12. " * 50_000))),
    "nesting": ("nesting", lambda: b'{"claim": "A.", "deep": ' + b"[" * MB + b"]" * MB + b"}\n"),
}


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with Install(folder, migrated=True, MALLOC_ARENA_MAX="2") as fresh:
        yield fresh


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.slow
class TestUnderAMemoryCap:
    @pytest.mark.parametrize(("limit", "make"), OVER.values(), ids=OVER)
    def test_import_names_the_limit(self, install, limit, make):
        (install.folder / "large").write_bytes(make())
        done = subprocess.run(
            [sys.executable, "-m", "reviewqueue", "import", "large"],
            cwd=install.folder,
            env=install.environ,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
            capture_output=True,
            text=True,
        )
        assert done.returncode in (1, 2)
        assert limit in done.stderr
        assert "Traceback" not in done.stderr
        assert install.count("answer") == 0

    def test_the_server_names_the_limits_of_a_body_and_an_upload_and_carries_on(self, install):
        token, server = install.token(), install.serve()
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        client = install.api(server, token)
        for body in (packed(b'{"claim": "', b"a", 1_100), b" " * 70 * MB):
            refused = client.post("/records", content=body)
            assert refused.status_code == 413
            assert "body_bytes" in json.dumps(refused.json())
        for file in (workbook(1_100), packed(lines(failure()), b"\n", 1_100)):
            assert "upload_bytes" in install.upload_file(server, file).text
        assert client.get("/queue").status_code == 200
