import json
import re
import subprocess
import sys
import venv

import httpx
import pytest

from tests.making import failure, lines
from tests.processes import ROOT, kill, wait_for

pytestmark = pytest.mark.packaging


def wheel(folder):
    build = [sys.executable, "-m", "build", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    return str(next(folder.glob("*.whl")))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_outside_the_checkout_imports_and_serves_styled_pages(source, tmp_path):
    venv.create(tmp_path / "env", with_pip=True)
    programs, empty = tmp_path / "env" / "bin", tmp_path / "empty"
    empty.mkdir()
    install = [programs / "pip", "install", "--quiet", "--no-compile", source(tmp_path / "dist")]
    subprocess.run(install, check=True, cwd=empty)
    isolated = {"cwd": empty, "env": {"REVIEWQUEUE_HOME": str(tmp_path / "home")}}

    command = [programs / "reviewqueue", "import", "-", "--json"]
    counts = subprocess.check_output(command, input=lines(failure()), **isolated)
    assert json.loads(counts)["added"] == 1

    log = tmp_path / "log"
    with log.open("wb") as output:
        command = [programs / "reviewqueue", "demo", "--port", "0"]
        server = subprocess.Popen(command, stdout=output, start_new_session=True, **isolated)
    try:
        link = wait_for(lambda: re.search(r"(http://\S+)/welcome/\S+", log.read_text()))
        with httpx.Client(
            base_url=link[1], follow_redirects=True, trust_env=False, timeout=60
        ) as web:
            page = web.get(link[0])
            assert "Partial support" in page.text
            assets = re.findall(r'"(/static/[^"]+)"', page.text)
            assert {asset.rpartition(".")[2] for asset in assets} == {"css", "js", "svg"}
            assert [web.get(asset).status_code for asset in assets] == [200] * len(assets)
    finally:
        kill(server)
    assert list(empty.iterdir()) == []
