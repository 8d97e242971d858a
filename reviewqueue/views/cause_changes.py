"""The forms that open and change a cause."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from reviewqueue.actions import cause_rules, causes
from reviewqueue.errors import RefusedError
from reviewqueue.forms.causes import CauseForm, FixForm, NewCauseForm, RuleForm, StateForm
from reviewqueue.forms.fields import refusals_on
from reviewqueue.models import Cause
from reviewqueue.models.causes import Rule
from reviewqueue.queries import cause_rules as rules
from reviewqueue.queries.causes import cause_to_change, causes_for, search, version_of
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.responses import whole_number

_MERGE_CHOICES = 12


def _with_cause(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Load a view's cause.

    A merged cause has no forms. One that was open already is refused, with what was typed.
    """

    @wraps(view)
    def loaded(request: Request, pk: int, **more: int) -> HttpResponse:
        cause = cause_to_change(request.user, pk)
        if cause.merged_into_id and request.method != "POST":
            return redirect(cause)
        return view(request, cause, **more)

    return loaded


@requires(Right.MANAGE_CAUSES, FORM)
def new_cause(request: Request) -> HttpResponse:
    form = NewCauseForm(request.POST or None, initial={"owner": request.user.pk})
    if form.is_valid():
        with refusals_on(form):
            cause = causes.open_cause(request.user, form.cleaned_data, form.cleaned_data["owner"])
            return _done(request, cause, "Opened. Add a rule, and matching entries will link here.")
    return render(request, "causes/edit.html", {"form": form})


@requires(Right.MANAGE_CAUSES, FORM)
@_with_cause
def edit_cause(request: Request, cause: Cause) -> HttpResponse:
    form, before = CauseForm(cause, request.POST or None), version_of(cause)
    if form.is_valid():
        with refusals_on(form):
            wanted = causes.Amendment(form.cleaned_data, form.cleaned_data["owner"])
            causes.change(cause, request.user, wanted, form.refuse_if_changed)
            if version_of(cause) == before:
                return _done(request, cause, "Nothing was changed.", messages.INFO)
            return _done(request, cause, "Saved the cause.")
    return render(request, "causes/edit.html", {"form": form, "cause": cause})


@requires(Right.MANAGE_CAUSES, POST)
@_with_cause
def set_state(request: Request, cause: Cause) -> HttpResponse:
    form = StateForm(cause, request.POST)
    if not form.is_valid() or form.cleaned_data["state"] not in causes.SETTABLE:
        raise RefusedError(f"These buttons set a cause to: {', '.join(causes.SETTABLE)}.")
    with refusals_on(form), form.unchanged():
        causes.set_state(cause, request.user, form.cleaned_data["state"])
    for error in form.non_field_errors():
        messages.error(request, str(error))
    return redirect(cause)


@requires(Right.MANAGE_CAUSES, FORM)
@_with_cause
def mark_fixed(request: Request, cause: Cause) -> HttpResponse:
    own = rules.rules_of(cause)
    offered = [] if own else rules.offered_rules(cause, request.user)
    total = rules.should_be_total(cause, own or [Rule(reason=rule["reason"]) for rule in offered])
    form = FixForm(cause, total, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            causes.mark_fixed(cause, request.user, form.fix, form.refuse_if_changed)
            if cause.state == Cause.State.FIXED:
                return _done(request, cause, "Marked fixed.")
            messages.error(request, "The fix is recorded, but answers given since still fail.")
            return redirect(cause)
    context = {"form": form, "cause": cause, "offered": offered, "has_rules": bool(own)}
    return render(request, "causes/fix.html", context)


@requires(Right.MANAGE_CAUSES, FORM)
@_with_cause
def edit_rule(request: Request, cause: Cause, rule_id: int | None = None) -> HttpResponse:
    user = request.user
    own = [rule.pk for rule in rules.rules_of(cause) if rules.may_edit(rule, user)]
    offered = [] if own or rule_id is not None else rules.offered_rules(cause, user)
    form = RuleForm(cause, user, rule_id, next(iter(offered), {}), request.POST or None)
    if rule_id not in (None, *own) and not form.was_open:
        raise Http404
    is_valid = form.is_valid()
    with refusals_on(form):
        if "remove" in request.POST:
            check = form.refuse_if_changed if rule_id in own else None
            cause_rules.remove_rule(cause, user, rule_id, check)
            return _done(request, cause, "Removed the rule. Decided entries stay with the cause.")
        if is_valid:
            wanted, check = form.cleaned_data, form.refuse_if_changed
            return _rule_saved(request, cause_rules.save_rule(cause, user, wanted, rule_id, check))
    context = {"form": form, "cause": cause, "rule_id": rule_id, "is_offered": bool(offered)}
    return render(request, "causes/rule.html", context)


def _rule_saved(request: Request, rule: Rule) -> HttpResponse:
    linked, taken = rules.reach_of(rule, request.user)
    others = f" It also matches {taken:,} that other causes have, and keep." if taken else ""
    if linked:
        entries = "entry" if linked == 1 else "entries"
        said = f"Saved the rule. It links {linked:,} open {entries}.{others}"
        return _done(request, rule.cause, said)
    why = (
        f"links nothing yet. It matches only {taken:,} that other causes have, and keep."
        if taken
        else "matches no open entry. Values must be as in the records, capitals included."
    )
    return _done(request, rule.cause, f"Saved the rule, but it {why}", messages.WARNING)


@requires(Right.MANAGE_CAUSES, FORM)
@_with_cause
def merge(request: Request, cause: Cause) -> HttpResponse:
    if request.method == "POST":
        if not (target := whole_number(request.POST.get("into"))):
            raise RefusedError("Choose the cause to merge this one into.")
        if target == cause.merged_into_id:
            return redirect(cause)
        into = cause_to_change(request.user, target)
        try:
            causes.merge(cause, into, request.user)
        except RefusedError as error:
            messages.error(request, str(error))
            return redirect(request.get_full_path())
        return _done(request, into, f"Merged cause {cause.pk} into this one.")
    text = request.GET.get("q", "")
    others = [other for other in search(request.user, text, _MERGE_CHOICES) if other != cause]
    prefetch_related_objects(others, "owner")
    return render(request, "causes/merge.html", {"cause": cause, "others": others, "text": text})


def _done(
    request: Request, cause: Cause, message: str, level: int = messages.SUCCESS
) -> HttpResponse:
    """Go back to the cause, or to the list.

    A limited owner may have just put the cause out of their own sight.
    """
    messages.add_message(request, level, message)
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
