"""An install with a judge that says no, so that each answer ends as exactly one entry."""

import itertools
import threading

from tests.faults import tripwires
from tests.judges.endpoint import Endpoint
from tests.making import REFUNDS, answer, lines
from tests.processes import Install, wait_for

EVIDENCE = "vouchers"  # In every claim, and so in no log.
_OWED = "kind IN ('upload', 'judge', 'suspect') AND NOT gave_up"
_words = map("".join, itertools.product("bcdfghklmnprst", repeat=4))


def answers(count, word="", **fields):
    """Each has a claim of its own, so that no verdict comes from the cache."""
    claims = (f"Refunds are paid in {word}{next(_words)} {EVIDENCE} [1]." for _ in range(count))
    return [answer(claim, [REFUNDS], **fields) for claim in claims]


def stalling():
    return answers(1, request_id=tripwires.STALL)


class Scene(Install):
    launcher = ("tests.faults.tripwires",)

    def __init__(self, folder, **options):
        super().__init__(folder, migrated=True, REVIEWQUEUE_LEASE_SECONDS="3", **options)
        self.judge = self.enter_context(Endpoint(["no"]))
        self.environ |= self.judge.environ | {"REVIEWQUEUE_JUDGE": "openai:scripted"}
        self.is_team = "CELERY_BROKER_URL" in options
        self.secret = self.token()
        self.callback(lambda: print(self.logs()))  # Shown if the test fails.

    def open(self):
        """Start the web server, and point `client` at it."""
        self.server = self.gunicorn() if self.is_team else self.serve()
        self.client = self.api(self.server, self.secret)

    def start_all(self):
        """Returns the process that runs the jobs."""
        if not self.is_team:
            self.open()
            return self.server
        self.celery("beat")
        self.open()
        return self.worker()

    def post(self, records, status=200):
        response = self.client.post("/records", content=lines(*records))
        assert response.status_code == status, response.text
        return response.json()

    def decide(self):
        """Accept the next entry, and return the id of the acknowledged decision."""
        entry = self.client.post("/queue/next").json()
        response = self.client.post(f"/entries/{entry['id']}/decision", json={"outcome": "accept"})
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def upload(self, records, before_start=lambda: None):
        page = self.upload_file(self.server, lines(*records), before_start)
        assert page.status_code == 302, page.text

    def hold_judge(self):
        """The judge keeps every caller waiting until the returned event is set."""
        release = threading.Event()
        self.callback(release.set)
        self.judge.requests.clear()
        self.judge.script = lambda pair: release.wait() and "no"
        return release

    def wait_until_stalled(self):
        wait_for((self.folder / tripwires.STALLED).exists)

    def resume(self):
        (self.folder / tripwires.RESUME).touch()

    def end_waits(self):
        """Skip the time that leases and retries take, where that is not what a test is about."""
        self.rows("UPDATE reviewqueue_job SET due_at = created_at WHERE due_at IS NOT NULL")

    def wait_until_idle(self):
        wait_for(lambda: not self.count("job", _OWED))

    def stored(self, model="answer"):
        return sorted(row[0] for row in self.rows(f"SELECT request_id FROM reviewqueue_{model}"))

    def assert_whole(self, records):
        """Just these are stored, each once and with all its parts."""
        assert self.stored() == sorted(record["request_id"] for record in records)
        parts = [self.count(part) for part in ("chunk", "claim", "citation")]
        assert [*parts, self.count("verdict", "gate = 'provenance'")] == [len(records)] * 4

    def assert_settles(self, records, decisions=(), given_up=()):
        """Owed work ends with no help, and leaves one verdict and one entry for each record."""
        self.wait_until_idle()
        self.assert_whole([*records, *given_up])
        assert self.stored("entry") == sorted(record["request_id"] for record in records)
        assert self.count("verdict", "gate = 'support'") == len(records)
        assert self.count("job", "gave_up") == len(given_up)
        made = self.rows("SELECT id FROM reviewqueue_decision ORDER BY id")
        assert [row[0] for row in made] == list(decisions)
        assert self.count("entry", "state = 'accepted'") == len(decisions)
        for private in (EVIDENCE, self.secret, self.judge.key):
            assert private not in self.logs()
