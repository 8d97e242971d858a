from django.db.models import Count, Max, Q, QuerySet

from reviewqueue.models.webhooks import Delivery, Endpoint

State = Delivery.State


def endpoints_with_counts() -> QuerySet[Endpoint]:
    return Endpoint.objects.annotate(
        waiting=Count("deliveries", filter=Q(deliveries__state=State.WAITING)),
        failed=Count("deliveries", filter=Q(deliveries__state=State.FAILED)),
        delivered_at=Max("deliveries__tried_at", filter=Q(deliveries__state=State.DELIVERED)),
    ).order_by("name", "pk")


def log_of(endpoint: Endpoint, state: str = "") -> QuerySet[Delivery]:
    log = endpoint.deliveries.order_by("-pk")
    return log.filter(state=state) if state in State.values else log
