"""The forms that open and change a cause."""

from django.contrib import messages
from django.db import transaction
from django.db.models import prefetch_related_objects
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewqueue.actions import cause_rules, causes
from reviewqueue.errors import RefusedError
from reviewqueue.forms.causes import CauseForm, FixForm, RuleForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import Cause
from reviewqueue.models.causes import Rule
from reviewqueue.queries.cause_rules import may_edit, offered_rules, rules_of, should_be_total
from reviewqueue.queries.causes import cause_for, causes_for, search
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.responses import whole_number

_MERGE_CHOICES = 12


@requires(Right.MANAGE_CAUSES, FORM)
def new_cause(request: Request) -> HttpResponse:
    form = CauseForm(request.POST or None, initial={"owner": request.user.pk})
    if form.is_valid():
        with refusals_on(form):
            cause = causes.open_cause(request.user, form.cleaned_data, form.cleaned_data["owner"])
            return _done(request, cause, "Opened. Add a rule, and matching entries will link here.")
    return render(request, "causes/edit.html", {"form": form})


@requires(Right.MANAGE_CAUSES, FORM)
def edit_cause(request: Request, pk: int) -> HttpResponse:
    cause = cause_for(request.user, pk)
    initial = {name: getattr(cause, name) for name in CauseForm.base_fields}
    form = CauseForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            with transaction.atomic():
                causes.edit(cause, request.user, form.cleaned_data)
                causes.assign(cause, request.user, form.cleaned_data["owner"])
            return _done(request, cause, "Saved the cause.")
    return render(request, "causes/edit.html", {"form": form, "cause": cause})


@requires(Right.MANAGE_CAUSES, POST)
def set_state(request: Request, pk: int) -> HttpResponse:
    cause = cause_for(request.user, pk)
    causes.set_state(cause, request.user, request.POST.get("state", ""))
    return redirect(cause)


@requires(Right.MANAGE_CAUSES, FORM)
def mark_fixed(request: Request, pk: int) -> HttpResponse:
    cause = cause_for(request.user, pk)
    rules = rules_of(cause)
    offered = [] if rules else offered_rules(cause, request.user)
    total = should_be_total(cause, rules or [Rule(reason=rule["reason"]) for rule in offered])
    form = FixForm(cause, total, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            causes.mark_fixed(cause, request.user, form.fix)
            if cause.state == Cause.State.FIXED:
                return _done(request, cause, "Marked fixed.")
            messages.error(request, "The fix is recorded, but answers given since still fail.")
            return redirect(cause)
    context = {"form": form, "cause": cause, "offered": offered, "has_rules": bool(rules)}
    return render(request, "causes/fix.html", context)


@requires(Right.MANAGE_CAUSES, FORM)
def edit_rule(request: Request, pk: int, rule_id: int | None = None) -> HttpResponse:
    cause = cause_for(request.user, pk)
    own = {rule.pk: rule.conditions for rule in rules_of(cause) if may_edit(rule, request.user)}
    if rule_id is not None and rule_id not in own:
        raise Http404
    others = [conditions for key, conditions in own.items() if key != rule_id]
    if "remove" in request.POST:
        cause_rules.set_rules(cause, request.user, others)
        return _done(request, cause, "Removed the rule. Decided entries stay with the cause.")
    offered = [] if own else offered_rules(cause, request.user)
    initial = next(iter(offered), {}) if rule_id is None else own[rule_id]
    form = RuleForm(request.user, initial, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            cause_rules.set_rules(cause, request.user, [*others, form.cleaned_data])
            return _done(request, cause, "Saved the rule, and linked the open entries it matches.")
    context = {"form": form, "cause": cause, "rule_id": rule_id, "is_offered": bool(offered)}
    return render(request, "causes/rule.html", context)


@requires(Right.MANAGE_CAUSES, FORM)
def merge(request: Request, pk: int) -> HttpResponse:
    cause = cause_for(request.user, pk)
    if request.method == "POST":
        if not (target := whole_number(request.POST.get("into"))):
            raise RefusedError("Choose the cause to merge this one into.")
        into = cause_for(request.user, target)
        causes.merge(cause, into, request.user)
        return _done(request, into, f"Merged cause {cause.pk} into this one.")
    text = request.GET.get("q", "")
    others = [other for other in search(request.user, text, _MERGE_CHOICES) if other != cause]
    prefetch_related_objects(others, "owner")
    return render(request, "causes/merge.html", {"cause": cause, "others": others, "text": text})


def _done(request: Request, cause: Cause, message: str) -> HttpResponse:
    """A limited owner may have just put the cause out of their own sight."""
    messages.success(request, message)
    is_visible = causes_for(request.user).filter(pk=cause.pk).exists()
    return redirect(cause) if is_visible else redirect("causes")


urlpatterns = [
    path("causes/new/", new_cause, name="new-cause"),
    path("causes/<int:pk>/edit/", edit_cause, name="edit-cause"),
    path("causes/<int:pk>/state/", set_state, name="cause-state"),
    path("causes/<int:pk>/fix/", mark_fixed, name="fix-cause"),
    path("causes/<int:pk>/merge/", merge, name="merge-cause"),
    path("causes/<int:pk>/rules/new/", edit_rule, name="new-rule"),
    path("causes/<int:pk>/rules/<int:rule_id>/", edit_rule, name="rule"),
]
