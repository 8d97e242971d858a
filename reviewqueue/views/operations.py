"""What load balancers and Prometheus ask for."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily

from reviewqueue import logs
from reviewqueue.api.auth import TokenAuth
from reviewqueue.errors import storage_trouble
from reviewqueue.models import Job, User
from reviewqueue.queries.metrics import gauges
from reviewqueue.roles import Right
from reviewqueue.templating import printable
from reviewqueue.views.access import public

logger = logging.getLogger(__name__)

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"
_token_holder = TokenAuth(Right.READ)


@public
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Check the database alone, since records and decisions need no broker or judge."""
    try:
        Job.objects.exists()
    except DatabaseError as error:
        return _unavailable(error)
    return JsonResponse({"status": "ok"})


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    try:
        if user := _token_holder(request):
            return HttpResponse(generate_latest(_Collector(user)), content_type=_PROMETHEUS_TEXT)
    except PermissionDenied as error:
        return JsonResponse({"detail": str(error)}, status=403)
    except DatabaseError as error:
        return _unavailable(error)
    detail = "Send a valid token as `Authorization: Bearer TOKEN`."
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


metrics.rule = _token_holder  # type: ignore[attr-defined]


@dataclass
class _Collector:
    user: User

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for gauge in gauges(self.user):
            family = GaugeMetricFamily(f"reviewqueue_{gauge.name}", gauge.help, labels=gauge.labels)
            for *labels, value in gauge.rows:
                family.add_metric([printable(label) for label in labels], value)
            yield family


def _unavailable(error: Exception) -> HttpResponse:
    logger.error("The database did not answer: %s", logs.describe(error))
    return JsonResponse({"status": "unavailable", "detail": storage_trouble(error)}, status=503)


urlpatterns = [path("healthz", health, name="health"), path("metrics", metrics, name="metrics")]
