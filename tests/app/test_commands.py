import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.judges.endpoint import BAD_KEY
from tests.making import answer, failure, lines
from tests.processes import ROOT, Install, wait_for


@pytest.mark.slow
def test_import_names_bad_rows_keeps_the_rest_and_export_returns_them(install):
    name = install.file(failure(surface=None), failure(support="banana"), failure(reason="tone"))
    done = install.run(
        "import", name, "--json", "--surface", "bank", "--refused", "bad.jsonl", status=1
    )
    assert json.loads(done.out) == {"added": 2, "duplicates": 0, "refused": 1}
    assert "records.jsonl, line 2" in done.err
    assert "tone" in done.err
    assert "banana" in (install.folder / "bad.jsonl").read_text()

    exported = install.run("export", "queue").stdout
    assert [json.loads(line)["surface"] for line in exported.splitlines()] == ["bank", "shop"]
    assert install.run("import", "-", stdin=exported).out == "0 added, 2 duplicates, 0 refused\n"


@pytest.mark.database
@pytest.mark.slow
def test_commands_that_start_together_set_the_database_up_once(tmp_path):
    with Install(tmp_path) as install, ThreadPoolExecutor() as pool:
        done = pool.map(lambda _: install.run("import", "-", stdin=lines(failure())).out, range(3))
    assert {out.split(",")[0] for out in done} == {"1 added"}


@pytest.mark.slow
def test_a_mistake_is_exit_status_2_with_its_cause(install):
    (install.folder / "odd.csv").write_text("colour,shape\nred,round\n")
    assert "No such file" in install.run("import", "missing.jsonl", status=2).err
    assert "colour" in install.run("import", "odd.csv", status=2).err
    assert "no user 'nobody'" in install.run("token", "add", "nobody", status=2).err
    assert "no command" in install.run("polish", status=2).err


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("REVIEWQUEUE_TIME_ZONE", "Mars/Olympus"),
        ("DATABASE_URL", "mysql://user:hunter2@localhost/name"),
        ("CELERY_BROKER_URL", "memory://"),
    ],
)
@pytest.mark.slow
def test_a_bad_setting_is_named_with_a_hint(install, name, value):
    install.environ[name] = value
    said = install.run("export", "queue", status=2).err
    assert re.search(f"{name} cannot be used. Set it to", said)
    assert "hunter2" not in said


@pytest.mark.slow
def test_work_judges_what_import_left_and_says_when_it_cannot(judge, install):
    judge.script = [BAD_KEY]
    install.run("import", install.file(answer()))
    assert judge.requests == []
    assert "paused" in install.run("work", "--until-idle", status=1).err
    judge.script = ["no"]
    install.run("work", "--until-idle")
    assert json.loads(install.run("export", "queue").out)["reason"] == "no_support"


@pytest.mark.slow
def test_serve_prints_the_first_link_runs_jobs_and_stops_cleanly(judge, install):
    judge.script = ["no"]
    server = install.serve()
    link = wait_for(lambda: re.search(r"http://\S+/welcome/\S+", server.log.read_text()))[0]
    assert "Create the admin" in httpx.get(link, trust_env=False, timeout=60).text

    api = install.api(server, install.token())
    chunked = iter([lines(answer())])
    assert api.post("/records", content=chunked).json()["added"] == 1
    wait_for(lambda: api.get("/queue").json()["open"] == 1)

    server.send_signal(signal.SIGTERM)
    assert server.wait(60) == 0


@pytest.mark.slow
def test_serve_names_a_port_that_is_taken(install):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in install.run("serve", "--port", taken.getsockname()[1], status=2).err


@pytest.mark.slow
def test_without_a_terminal_user_add_prints_a_link_and_token_add_the_token_alone(install):
    assert re.fullmatch(
        r"http://\S+/welcome/\S+\n", install.run("user", "add", "owner", "--role", "owner").out
    )
    assert re.fullmatch(r"rq_[\w-]+\n", install.run("token", "add", "owner").out)


@pytest.mark.slow
def test_manage_offers_our_commands_beside_djangos(install):
    def manage(*arguments):
        command = [sys.executable, ROOT / "manage.py", *arguments]
        return subprocess.check_output(command, cwd=install.folder, env=install.environ, text=True)

    assert "no issues" in manage("check")
    assert json.loads(manage("check", install.file(answer()), "--json"))["provenance"] == "pass"


@pytest.mark.parametrize("command", ["check", "import"])
@pytest.mark.slow
def test_a_command_cut_short_by_a_closed_pipe_does_not_report_success(install, command):
    name = install.file(answer("Refunds take 45 days [1]."), failure(support="banana"))
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as closed:
        done = subprocess.run(
            [sys.executable, "-m", "reviewqueue", command, name],
            cwd=install.folder,
            env=install.environ,
            stdout=closed,
            stderr=closed,
        )
    assert done.returncode == 141
