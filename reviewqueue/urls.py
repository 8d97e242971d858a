"""Each module in `views` lists its own routes."""

from django.urls import path

from reviewqueue.api import otlp
from reviewqueue.api.root import api
from reviewqueue.views import (
    accounts,
    answer_audits,
    answers,
    audit_log,
    calibration,
    causes,
    connect,
    decisions,
    erasure,
    errors,
    evidence,
    guidelines,
    intake,
    operations,
    queue,
    reading,
    reports,
    review,
    second_looks,
    sign_on,
    surfaces,
    team,
    users,
    webhooks,
)

_TOPICS = (
    *(accounts, users, surfaces, reading, intake, queue, review, evidence, decisions),
    *(causes, calibration, reports, webhooks, answer_audits, audit_log, erasure, operations),
    *(answers, connect, otlp, sign_on, team, guidelines, second_looks),
)

urlpatterns = [
    *(route for topic in _TOPICS for route in topic.urlpatterns),
    path("api/v1/", api.urls),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
