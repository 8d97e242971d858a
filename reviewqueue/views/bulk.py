"""Bulk decisions. What the list showed is what is counted, confirmed and decided."""

from collections.abc import Iterable
from typing import Any
from uuid import NAMESPACE_OID, uuid4, uuid5

from django.contrib import messages
from django.db.models import Max, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from reviewqueue.actions import bulk_runs
from reviewqueue.errors import RefusedError
from reviewqueue.forms.decisions import DecisionForm
from reviewqueue.models import BulkRun, Entry
from reviewqueue.queries.bulk import Plan
from reviewqueue.queries.filters import PageFilter
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, Request, requires
from reviewqueue.views.picker import picker
from reviewqueue.views.responses import whole_number

MOST_NAMED = 500  # Ids in one address. Servers take about 4,000 characters.


def all_of(entries: QuerySet[Entry], count: int) -> dict[str, Any]:
    """Return the fields of a list's "Decide all": its entries' ids or, of many, where they end."""
    if count <= MOST_NAMED:
        return {"entry": _joined(entries.values_list("pk", flat=True)[:MOST_NAMED])}
    return {"scope": "all", "listed": count, **Entry.objects.aggregate(newest=Max("pk"))}


@requires(Right.DECIDE, FORM)
def bulk_page(request: Request) -> HttpResponse:
    """Confirm a bulk decision. GET shows the count. POST decides those entries, and no others."""
    wanted = PageFilter.read(request.GET)
    listed, refusal = _listed(request, wanted), None
    if request.method == "POST":
        try:
            run = _decide(request, listed)
        except RefusedError as error:
            refusal = error
        else:
            tell(request, run)
            return redirect("decisions")
    plan = Plan(listed, request.user, whole_number(request.GET.get("listed")))
    context = {
        "plan": plan,
        "count": len(plan.ids),
        "ids": _joined(plan.ids),
        "key": uuid4(),
        "wanted": wanted,
        "refusal": refusal,
        "typed": request.POST,
        **picker(request.user, plan.typical, request.POST),
    }
    return render(request, "queue/bulk.html", context, status=refusal.status if refusal else 200)


def _listed(request: Request, wanted: PageFilter) -> QuerySet[Entry]:
    if request.GET.get("scope") == "all":
        entries = wanted.entries(request.user).filter(state=Entry.State.OPEN)
        newest = whole_number(request.GET.get("newest"))
        return entries if newest is None else entries.filter(pk__lte=newest)
    ids = _ids(".".join(request.GET.getlist("entry")))
    if len(ids) > MOST_NAMED:
        raise RefusedError(f"At most {MOST_NAMED} can be ticked. Filter the list and decide all.")
    ticked = Entry.objects.filter(request.user.scope(), pk__in=ids)
    if not request.GET.get("rows"):
        return ticked
    # A row of the list stands for all the repeats that fit its filter.
    return wanted.entries(request.user).filter(repeat_key__in=ticked.values("repeat_key"))


def _decide(request: Request, listed: QuerySet[Entry]) -> BulkRun:
    posted = request.POST
    if "ids" in posted:
        ids = _ids(posted.get("ids", ""))
    else:  # A form that names only the newest entry that it counted.
        newest = whole_number(posted.get("newest")) or 0
        ids = Plan(listed.filter(pk__lte=newest), request.user).ids
    count = max(len(ids), min(whole_number(posted.get("listed")) or 0, 2**31 - 1))
    key = uuid5(NAMESPACE_OID, f"{request.user.pk} {posted.get('key') or uuid4()}")
    return bulk_runs.decide(key, ids, count, request.user, DecisionForm(posted).choice())


def _joined(ids: Iterable[int]) -> str:
    return ".".join(map(str, ids))


def _ids(text: str) -> list[int]:
    return sorted({pk for pk in map(whole_number, text.split(".")) if pk})


def tell(request: Request, run: BulkRun) -> None:
    """Say how a run ended. One that goes on shows its progress on My decisions."""
    if not run.ended_at:
        return
    left = run.listed - run.changed
    count = f"{run.changed:,} of the {run.listed:,}" if left else f"{run.changed:,}"
    said = [f"Reopened {count} as one." if run.is_undo else f"Decided {count} as one."]
    if run.error:
        said.append(f"It stopped there. {run.error}")
    elif left and not run.is_undo:
        said.append(f"Left {left:,} that others reserved or decided, or that it does not fit.")
    if run.also_closed:
        said.append(f"Other entries that closed with their dropped claims: {run.also_closed:,}.")
    level = messages.SUCCESS if run.changed and not run.error else messages.WARNING
    messages.add_message(request, level, " ".join(said))
