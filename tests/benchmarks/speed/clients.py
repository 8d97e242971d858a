"""What people and programs ask of the server. Any unexpected answer stops the benchmark."""

import re

import httpx

# The peer's reviewers choose among three outcomes by the task's id, and so do ours.
_API_CHOICES = (
    {"outcome": "accept"},
    {"outcome": "repair", "repair": "drop"},
    {"outcome": "escalate", "cause": {"title": "Cut chunks"}},
)
_FORM_CHOICES = (
    {"action": "accept"},
    {"action": "drop"},
    {"action": "escalate", "cause": "new", "title": "Cut chunks", "kind": "other"},
)


def options(url):
    hooks = {"response": [httpx.Response.raise_for_status]}
    return {"base_url": url, "event_hooks": hooks, "timeout": 300, "trust_env": False}


class Person(httpx.Client):
    def __init__(self, url, token, cookies):
        headers = {"Authorization": f"Bearer {token}", "X-CSRFToken": "x" * 32}
        super().__init__(cookies=cookies, headers=headers, **options(url))
        self._shown = {}

    def send_records(self, body):
        receipt = self.post("/api/v1/records", content=body).json()
        assert not receipt["refused"] and not receipt["duplicates"], receipt
        return receipt["added"]

    def take_next(self, reason):
        return self.post("/api/v1/queue/next", json={"reason": reason}).json()["id"]

    def decide(self, entry):
        self.post(f"/api/v1/entries/{entry}/decision", json=_API_CHOICES[entry % 3])
        return entry

    def review_by_api(self, reason):
        self._shown.pop(reason, None)  # It is held, so it is the one that comes next.
        return self.decide(self.take_next(reason))

    def review_on_screen(self, reason):
        """As the review screen does it: one request decides, and renders the next entry."""
        entry = self._shown.get(reason) or self._swap("/review/", reason)
        form = _FORM_CHOICES[entry % 3]
        self._shown[reason] = self._swap(f"/entries/{entry}/decide/", reason, form)
        return entry

    def _swap(self, path, reason, form=None):
        reply = self.post(
            path, params={"reason": reason}, data=form, headers={"HX-Request": "true"}
        )
        return int(re.match(r"/entries/(\d+)/", reply.headers["HX-Push-Url"])[1])
