"""Label Studio as a review queue, through the requests that its own pages make."""

import json
import secrets

import httpx

from tests.benchmarks.speed.clients import options

OUTCOMES = ("accept", "repair", "escalate")

# What our review screen shows, with the three outcomes on the keys 1 to 3.
_SCREEN = f"""<View>
  <Header value="$reason"/>
  <Text name="claim" value="$claim"/>
  <Text name="passage" value="$passage"/>
  <Text name="verdicts" value="Provenance $provenance, support $support: $judge_answer"/>
  <Choices name="outcome" toName="claim" required="true">
    {"".join(f'<Choice value="{name}" hotkey="{key}"/>' for key, name in enumerate(OUTCOMES, 1))}
  </Choices>
  <Collapse><Panel value="Prompt"><Text name="prompt" value="$prompt"/></Panel></Collapse>
</View>"""


class Annotator(httpx.Client):
    """It has the methods of `clients.Person`, so that both sides are timed by the same code."""

    def __init__(self, url, token, project=None):
        super().__init__(headers={"Authorization": f"Token {token}"}, **options(url))
        self.project = project

    def start_project(self):
        wanted = {"title": f"Citations {secrets.token_hex(3)}", "label_config": _SCREEN}
        self.project = self.post("/api/projects", json=wanted).json()["id"]

    def colleague(self):
        """Sign another person up, since tasks are locked per account."""
        with httpx.Client(**options(self.base_url), follow_redirects=False) as visitor:
            visitor.get("/user/signup/")
            visitor.event_hooks = {}  # The form answers with a redirect.
            form = {
                "email": f"reviewer-{secrets.token_hex(4)}@example.org",
                "password": secrets.token_urlsafe(),
                "how_find_us": "Search engine",
                "csrfmiddlewaretoken": visitor.cookies["csrftoken"],
            }
            visitor.post("/user/signup/", data=form)
            token = visitor.get("/api/current-user/token").raise_for_status().json()["token"]
        return Annotator(self.base_url, token, self.project)

    def send_records(self, body):
        headers = {"Content-Type": "application/json"}
        reply = self.post(f"/api/projects/{self.project}/import", content=body, headers=headers)
        return reply.json()["task_count"]

    def list_tasks(self, reason):
        asked = {"project": self.project, "page_size": 30, "query": json.dumps(_having(reason))}
        tasks = self.get("/api/tasks", params=asked).json()["tasks"]
        assert len(tasks) == 30 and all(task["data"]["reason"] == reason for task in tasks)

    def take_next(self, reason):
        asked = {"id": "next_task", "project": self.project}
        return self.post("/api/dm/actions", params=asked, json=_having(reason)).json()

    def decide(self, task):
        choice = {"choices": [OUTCOMES[task["id"] % len(OUTCOMES)]]}
        annotation = {
            "project": self.project,
            "result": [
                {"type": "choices", "from_name": "outcome", "to_name": "claim", "value": choice}
            ],
        }
        if lock := task.get("unique_lock_id"):
            annotation["unique_id"] = lock
        self.post(f"/api/tasks/{task['id']}/annotations", json=annotation)
        return task["id"]

    def review_by_api(self, reason):
        return self.decide(self.take_next(reason))


def _having(reason):
    if not reason:
        return {}
    column = "filter:tasks:data.reason"
    condition = {"filter": column, "type": "String", "operator": "equal", "value": reason}
    return {"filters": {"conjunction": "and", "items": [condition]}}
