"""Label Studio's side of the comparison, on a throwaway server that is already running."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from tests.benchmarks.speed import browser, records
from tests.benchmarks.speed.label_studio import Annotator
from tests.benchmarks.speed.measuring import in_turns, timed
from tests.benchmarks.speed.people import REVIEWERS
from tests.benchmarks.speed.sites import execute, settle

_INDEX = "CREATE INDEX by_reason ON task (project_id, (data -> 'reason'), id)"


@dataclass
class Peer:
    url: str
    database: str
    token: str
    login: str
    pid: str

    @contextmanager
    def opened(self):
        execute(self.database, "DROP INDEX IF EXISTS by_reason")
        with ExitStack() as stack:
            self.sender = stack.enter_context(Annotator(self.url, self.token))
            self.sender.start_project()
            self._people = [stack.enter_context(self.sender.colleague()) for _ in range(REVIEWERS)]
            yield self

    def pages(self):
        return {"list": self._list}

    def teams(self):
        return {
            "by_api": [partial(one.review_by_api, "") for one in self._people],
            "on_one_reason": [partial(one.review_by_api, records.REVIEWED) for one in self._people],
        }

    def the_rest(self):
        figures = self._browse(self.sender.project)
        execute(self.database, _INDEX)
        settle(self.database)
        figures["version"] = self.sender.get("/api/version").json()["release"]
        return figures | in_turns({"indexed_list": self._list}, rounds=30)

    def _list(self):
        return timed(self.sender.list_tasks, records.LISTED)[0]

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
