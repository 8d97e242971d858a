"""Label Studio's half of the comparison, on a throwaway server that is already running."""

from contextlib import ExitStack
from dataclasses import dataclass

from tests.benchmarks.speed import browser, records
from tests.benchmarks.speed.label_studio import Annotator
from tests.benchmarks.speed.loads import import_rate, review_together
from tests.benchmarks.speed.measuring import in_turns, peak_memory, timed
from tests.benchmarks.speed.people import REVIEWERS
from tests.benchmarks.speed.sites import execute, megabytes, settle

_INDEX = "CREATE INDEX by_reason ON task (project_id, (data -> 'reason'), id)"


@dataclass
class Peer:
    url: str
    database: str
    token: str
    login: str
    pid: str

    def measure(self, bench):
        execute(self.database, "DROP INDEX IF EXISTS by_reason")
        with ExitStack() as stack:
            owner = stack.enter_context(Annotator(self.url, self.token))
            owner.start_project()
            figures = {"version": owner.get("/api/version").json()["release"]}
            reviewers = [stack.enter_context(owner.colleague()) for _ in range(REVIEWERS)]

            def list_tasks():
                return timed(owner.list_tasks, records.LISTED)[0]

            with peak_memory(int(self.pid), figures, "web_mb"):
                figures["records_per_s"] = import_rate(owner, bench.records)
                settle(self.database)
                figures["database_mb"] = megabytes(self.database)
                figures |= in_turns({"list": list_tasks}, rounds=7, warm_ups=2)
                for name, reason in (("unfiltered", ""), ("on_one_reason", records.REVIEWED)):
                    how = Annotator.review_by_api
                    figures[name] = review_together(reviewers, how, reason, bench.seconds)
            figures |= self._browse(owner.project)
            execute(self.database, _INDEX)
            settle(self.database)
            return figures | in_turns({"indexed_list": list_tasks}, rounds=30)

    def _browse(self, project):
        with browser.tab(self.url) as page:
            # For these, the server would ask GitHub.
            page.route("**/heidi-tips*", lambda route: route.abort())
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
