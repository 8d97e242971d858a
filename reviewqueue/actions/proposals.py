from reviewqueue.actions import bulk, cause_links, cause_rules
from reviewqueue.choices import Choice
from reviewqueue.errors import ConflictError
from reviewqueue.models import Cause, Outcome, User
from reviewqueue.queries.proposals import Proposal, proposals
from reviewqueue.roles import Right


def escalate(user: User, key: str, up_to: int | None = None) -> tuple[Cause, bulk.BulkResult]:
    """Escalate a proposal's entries to a new cause, which gets its rule.

    `up_to` is the proposal's `newest_id` as it was shown, so that no more than were counted go.
    """
    user.require(Right.DECIDE)
    proposal = next((found for found in proposals(user) if found.key == key), None)
    if not proposal:
        raise ConflictError("This cause is no longer proposed: the queue has changed since.")
    rules = _rules(proposal, user)
    entries = proposal.entries.filter(pk__lte=proposal.newest_id if up_to is None else up_to)
    result = bulk.decide_all(entries, user, Choice(Outcome.ESCALATE, cause=proposal.cause))
    if not result.first or not result.first.cause:
        raise ConflictError("Others have reserved or decided all of these entries.")
    cause = Cause.objects.get(pk=result.first.cause.pk).survivor
    with cause_links.relinking(cause):
        cause_links.lock(cause)
        drafts = [cause_rules.draft(cause, user, rule, result.first.bulk) for rule in rules]
        cause_rules.add(cause, user, drafts)
    return cause, result


def _rules(proposal: Proposal, user: User) -> list[dict[str, str]]:
    """Build a proposal's rules. A limited user's rule stays on their own surfaces."""
    if user.surface_ids is None or "surface" in proposal.conditions:
        return [proposal.conditions]
    names = proposal.entries.values_list("surface__name", flat=True).distinct()
    return [{**proposal.conditions, "surface": name} for name in names[: cause_rules.MOST_RULES]]
