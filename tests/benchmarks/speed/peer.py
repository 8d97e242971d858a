"""Label Studio's half: its own benchmark script, then the same browser steps as ours."""

import json
import runpy
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.speed import browser, records
from tests.benchmarks.speed.measuring import in_turns
from tests.benchmarks.speed.sites import execute, settle

_SCRIPT = "bench_labelstudio.py"
_INDEX = "CREATE INDEX by_reason ON task (project_id, (data -> 'reason_code'), id)"


@dataclass
class Peer:
    folder: Path
    url: str
    database: str
    token: str
    login: str

    def record_maker(self):
        make_task = runpy.run_path(self.folder / _SCRIPT)["make_task"]
        return lambda number: records.from_task(make_task(number))

    def measure(self, bench):
        execute(self.database, "DROP INDEX IF EXISTS by_reason")
        imported = self._run(bench, "import")
        project = imported["project"]
        settle(self.database)
        stock = self._run(bench, "latency,concurrent", f"--project={project}")
        in_browser = self._browse(project)
        execute(self.database, _INDEX)
        settle(self.database)
        indexed = self._run(bench, "latency", f"--project={project}")["latency"]
        single, together = stock["latency"], stock["concurrent_whole_queue"]
        by_reason = stock["concurrent_by_reason"]
        watched = (imported["import"], together, by_reason, single["list_by_reason"])
        return {
            "version": imported["version"],
            "records": imported["import"]["total_tasks"],
            "records_per_s": imported["import"]["tasks_per_s"],
            "list": {"median_ms": single["list_by_reason"]["p50_ms"]},
            "indexed_list": {"median_ms": indexed["list_by_reason"]["p50_ms"]},
            "next": {"median_ms": single["next_task"]["p50_ms"]},
            "decision": {"median_ms": single["submit"]["p50_ms"]},
            "unfiltered": _decisions(together),
            "on_one_reason": _decisions(by_reason),
            "web_mb": max(phase["web_peak_pss_mb"] for phase in watched),
            "database_mb": round(imported["database_mb"]),
            **in_browser,
        }

    def _run(self, bench, phases, *more):
        command = [
            *("venv/bin/python", _SCRIPT, f"--base-url={self.url}", f"--token={self.token}"),
            *(f"--dsn={self.database}", f"--count={bench.count}", f"--seconds={bench.seconds}"),
            *(f"--server-pid={int((self.folder / 'web.pid').read_text())}", f"--phases={phases}"),
        ]
        done = subprocess.run(
            [*command, *more], cwd=self.folder, check=True, stdout=subprocess.PIPE
        )
        return json.loads(done.stdout)

    def _browse(self, project):
        with browser.tab(self.url) as page:
            email, _, password = self.login.partition(":")
            page.goto("/user/login/")
            page.fill("[name=email]", email)
            page.fill("[name=password]", password)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            page.goto("about:blank")
            weight = browser.weigh(page, f"/projects/{project}/data?labeling=1")

            def accept():
                page.wait_for_timeout(300)
                page.keyboard.press("1")  # Choosing is a key of its own, which is not timed.
                return browser.key_to_next(page, "Control+Enter")

            return {"review_page": weight, **in_turns({"key_to_next": accept}, rounds=30)}


def _decisions(phase):
    return {
        "decisions_per_s": phase["decisions_per_s"],
        "decisions": phase["decisions"],
        "entries": phase["distinct_tasks"],
    }
