"""Generated requests, valid and not, to every route in the OpenAPI document, in this process."""

import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from django.urls import reverse
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from reviewqueue.actions import second_looks
from reviewqueue.api.root import api as ninja_api
from reviewqueue.models import Cause, Decision, Entry, Sample, SecondLook
from reviewqueue.wsgi import application
from tests.making import (
    accept,
    answer,
    escalate,
    failure,
    make_surface,
    make_user,
    queued,
    repair,
    run_jobs,
)

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("REVIEWQUEUE_TEST_API_EXAMPLES", 8))  # Per route; each is two calls.
DOCUMENT = ninja_api.get_openapi_schema(path_prefix="/api/v1/")
ROUTES = [(method, path) for path, item in DOCUMENT["paths"].items() for method in item]
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
ROWS = {"entries": Entry, "decisions": Decision, "causes": Cause, "samples": Sample}
ROWS["second-looks"] = SecondLook
NAMES = {"surfaces": ["shop"], "reasons": ["no_support", "own-code"]}


@pytest.fixture
def schema(db):
    # As Django's test client does, or each request would close the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi(reverse("api:openapi-json"), application)
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def stocked(admin):
    make_surface(queue_uncited=True)
    text = "Refunds take 45 days [1]. Shipping is free [7]. The shop opened in 1998."
    first, *_, accepted, repaired, escalated = queued(
        answer(text, request_id="r"), *(failure(claim=f"Claim \0\ud83d {n}") for n in range(4))
    )
    colleague = make_user("reviewer")
    second_looks.dispute(accept(accepted, admin), colleague, "It is not in the passage.")
    second_looks.ask(repair(repaired, admin, "narrow", claim="Less."), admin)
    escalate(escalated, admin)
    escalate(first, admin, "Figures are rounded")
    run_jobs()


def stored_ids(path):
    topic = path.split("/")[3]
    if topic in NAMES:
        return NAMES[topic]
    if topic == "answers":
        return list(Entry.objects.order_by("pk").values_list("request_id", flat=True))
    return list(ROWS[topic].objects.order_by("pk").values_list("pk", flat=True))


def aim(case, stored_id):
    """A random id or name finds nothing, so most requests are pointed at rows that exist."""
    case.path_parameters = dict.fromkeys(case.path_parameters or (), stored_id)
    known = {"surface": "shop", "to": "reviewer", "into": Cause.objects.latest("pk").pk}
    for part in (case.query, case.body):
        if isinstance(part, dict):
            part.update({name: value for name, value in known.items() if name in part})


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_no_request_breaks_a_route_or_its_schema(schema, stocked, admin, api, method, path):
    operation = schema[path][method]
    headers = {"Authorization": f"Bearer {api(admin).token}"}
    ids = stored_ids(path) if "{" in path else [None]
    seen = set()

    @settings(
        max_examples=EXAMPLES,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(st.data())
    def exercise(data):
        for mode in GenerationMode:
            case = data.draw(operation.as_strategy(generation_mode=mode))
            if data.draw(st.sampled_from([True, True, False])):
                aim(case, data.draw(st.sampled_from(ids)))
            with transaction.atomic():
                response = case.call(headers=headers)
                transaction.set_rollback(True)
            seen.add(response.status_code)
            case.validate_response(response, checks=CHECKS)

    exercise()
    assert seen & {200, 201, 204, 409}, "no request got as far as the handler"
