"""Settings: webhook endpoints and their delivery logs."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from reviewqueue.actions import deliveries, endpoints
from reviewqueue.forms.fields import refusals_on
from reviewqueue.forms.webhooks import EndpointForm, NewEndpointForm
from reviewqueue.models.webhooks import Delivery, Endpoint
from reviewqueue.outbound.messages import body_of
from reviewqueue.queries.webhooks import endpoints_with_counts, log_of
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.once import result_page
from reviewqueue.views.responses import page_of
from reviewqueue.views.results import say, say_changes


@requires(Right.ADMINISTER, FORM)
def endpoint_list(request: Request) -> HttpResponse:
    form = NewEndpointForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            endpoint = endpoints.add(request.user, **form.cleaned_data)
            return redirect(endpoint) if endpoint.is_slack else _show_secret(request, endpoint)
    context = {"form": form, "endpoints": endpoints_with_counts()}
    return render(request, "webhooks/list.html", context)


@requires(Right.ADMINISTER)
def endpoint_log(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(endpoints_with_counts(), pk=pk)
    state = request.GET.get("state", "")
    page = page_of(request, log_of(endpoint, state))
    context = {
        "endpoint": endpoint,
        "page": page,
        "state": state if state in Delivery.State.values else "",
        "states": Delivery.State.choices,
        "is_sending": not endpoint.is_backing_off and any(delivery.is_untried for delivery in page),
        "kept_days": deliveries.KEEP_FOR.days,
    }
    return render(request, "webhooks/log.html" + ("#log" if request.htmx else ""), context)


@requires(Right.ADMINISTER, FORM)
def edit_endpoint(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk)
    form = EndpointForm(endpoint, request.POST or None)
    if form.is_valid():
        with refusals_on(form), form.unchanged():
            changes = endpoints.change(endpoint, request.user, **form.cleaned_data)
            say_changes(request, endpoint, changes)
            return redirect(endpoint)
    return render(request, "webhooks/edit.html", {"endpoint": endpoint, "form": form})


@requires(Right.ADMINISTER, POST)
def send_test(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk)
    endpoints.send_test(endpoint, request.user)
    return redirect(endpoint)


@requires(Right.ADMINISTER, POST)
def rotate_secret(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk)
    endpoints.rotate_secret(endpoint, request.user)
    return _show_secret(request, endpoint)


@requires(Right.ADMINISTER, POST)
def remove_endpoint(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk)
    endpoints.remove(endpoint, request.user)
    messages.success(request, f"Removed {endpoint}.")
    return redirect("webhooks")


@requires(Right.ADMINISTER, POST)
def resend_failed(request: Request, pk: int) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk)
    count = endpoints.resend(endpoint, request.user)
    say(request, count, f"To be sent again: {count:,}.", otherwise="No failed delivery is left.")
    return redirect(endpoint)


@requires(Right.ADMINISTER, FORM)
def delivery(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(Delivery.objects.select_related("endpoint"), pk=pk)
    endpoint = shown.endpoint
    if request.method == "POST":
        endpoints.resend(endpoint, request.user, shown.pk)
        messages.success(request, "It will be sent again.")
        return redirect(endpoint)
    context = {"endpoint": endpoint, "delivery": shown, "body": body_of(shown, endpoint, indent=2)}
    return render(request, "webhooks/delivery.html", context)


def _show_secret(request: Request, endpoint: Endpoint) -> HttpResponse:
    context = {"endpoint": endpoint}
    return result_page(request, "webhooks/secret.html", context, then=endpoint.get_absolute_url())


urlpatterns = [
    path("settings/webhooks/", endpoint_list, name="webhooks"),
    path("settings/webhooks/<int:pk>/", endpoint_log, name="webhook"),
    path("settings/webhooks/<int:pk>/edit/", edit_endpoint, name="edit-webhook"),
    path("settings/webhooks/<int:pk>/test/", send_test, name="test-webhook"),
    path("settings/webhooks/<int:pk>/rotate/", rotate_secret, name="rotate-webhook"),
    path("settings/webhooks/<int:pk>/remove/", remove_endpoint, name="remove-webhook"),
    path("settings/webhooks/<int:pk>/resend/", resend_failed, name="resend-webhook"),
    path("settings/webhooks/deliveries/<int:pk>/", delivery, name="delivery"),
]
