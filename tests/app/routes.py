"""Who may use each route, written apart from the views, and a surface with a thing for each."""

import io

from django.urls import get_resolver, reverse

from judges.pairs import read_pairs
from reviewqueue.actions import accounts, cause_rules, comparisons
from reviewqueue.api.root import api
from reviewqueue.models import (
    AccessLink,
    Cause,
    Decision,
    Delivery,
    GroupMapping,
    Sample,
    SecondLook,
    Token,
    Upload,
)
from reviewqueue.models.calibration import Draw
from reviewqueue.queries.intake import read_options
from tests.app.lived_in import live_through, webhook
from tests.making import lines

ROLES = ("reviewer", "owner", "manager", "admin")
ANYBODY = ("signed out", *ROLES)
WORD, SURFACE, REQUEST = "quince", "orchard", "harvest-7"

_BY_WHO = {
    ANYBODY: """
        sign-in forgot-password sign-out welcome health api:openapi-json api:api-root
        sign-on sign-on-return""",
    ROLES: """
        home account change-password revoke-token queue entries entry prompt chunks evidence-text
        owner-home read-notices causes proposals cause calibration corrected-rate samples sample
        compare-judges report report-download report-subscribe report-unsubscribe report-decisions
        report-answers metrics api:get_answer api:get_queue api:list_entries api:get_entry
        api:list_causes api:list_proposals api:get_cause api:list_samples api:get_sample
        api:get_calibration api:weekly_report answers answer answer-prompt
        api:get_answer_ending_in_feedback link-sign-on for-me for-me-read comment-on-entry
        comment-on-cause guidelines guidelines-read second-looks second-look report-reviewers
        api:get_for_me api:list_entry_comments api:add_entry_comment api:list_cause_comments
        api:add_cause_comment api:list_guidelines api:list_reasons api:list_second_looks
        api:reviewer_report""",
    ("reviewer", "owner", "admin"): """
        review upcoming dropping decide poll-check skip judge-again hold undo bulk find-causes
        reopen api:reopen_entry assign colleagues next-second-look give-opinion question-decision
        api:assign_entry api:assign_many api:hand_back api:question_decision api:take_second_look
        api:give_opinion
        decisions escalate-proposal blind-audit start-blind-audit label-draw undo-label
        api:take_next api:decide api:undo_decision api:escalate_proposal""",
    ("owner", "admin"): """
        import upload discard-upload refused-records import-pairs remove-pairs new-cause edit-cause
        cause-state fix-cause merge-cause new-rule rule
        set-aside bring-back api:set_aside api:bring_back api:give_feedback
        guideline settle api:put_guideline api:change_reason api:settle
        connect otlp-traces otlp-logs otlp-metrics otlp-langfuse
        api:add_records api:open_cause api:change_cause api:merge_cause""",
    ("owner", "manager", "admin"): "exports export",
    ("admin",): """
        users user password-link settings surface test-judge restart-jobs reason-owners
        judge-stored carry-over threshold apply-threshold roll-back-threshold webhooks webhook
        edit-webhook test-webhook rotate-webhook remove-webhook resend-webhook delivery
        api:list_surfaces api:add_surface api:get_surface api:change_surface
        sign-on-groups remove-sign-on-group link-subject
        rename-surface remove-surface
        reading-trial answer-audits answer-audit test-auditor audit-log erase""",
}
ALLOWED = {name: who for who, names in _BY_WHO.items() for name in names.split()}
_ALLOWED_TO_POST = {"compare-judges": ("admin",)}  # It sends samples to a judge.


def allowed(name, method):
    return _ALLOWED_TO_POST.get(name, ALLOWED[name]) if method == "POST" else ALLOWED[name]


def patterns(routes=None, prefix=""):
    """Every route that the product has, by name."""
    found = {}
    for route in get_resolver().url_patterns if routes is None else routes:
        if hasattr(route, "url_patterns"):
            found |= patterns(route.url_patterns, f"{route.namespace}:")
        else:
            found[f"{prefix}{route.name}"] = route.pattern
    return found


def methods(name):
    """An API route is one method of its path. A page answers the others with 405."""
    for _, router in api._routers:
        for view in router.path_operations.values():
            for operation in view.operations:
                if name == f"api:{operation.view_func.__name__}":
                    return operation.methods
    return ["GET", "POST"]


def furnish(admin, judge, settings):
    """Returns the address of every route. Those with an id lead to a thing on SURFACE."""
    with webhook(admin, settings) as endpoint:
        entries = live_through(REQUEST, SURFACE, WORD, admin, judge)
    entry = next(entry for entry in entries if entry.is_open and entry.citation)
    surface, cause = entry.surface, Cause.objects.get()
    cause_rules.set_rules(cause, admin, [{"surface": SURFACE, "reason": "no_support"}])
    accounts.add_token(admin, None)
    pairs = io.BytesIO(lines({"claim": WORD, "passage": WORD, "label": "yes"}))
    imported = comparisons.import_pairs(read_pairs(pairs, "", read_options()), admin, WORD, surface)
    things = {
        "entries": entry,
        "answers": entry.answer,
        "causes": cause,
        "decisions": Decision.objects.standing().last(),
        "account/tokens": Token.objects.last(),
        "import": Upload.objects.first(),
        "second-looks": SecondLook.objects.first(),
        "settings/sso": GroupMapping.objects.create(group="staff", role="reviewer"),
        "samples": Sample.objects.first(),
        "calibration/samples": Sample.objects.first(),
        "calibration/audit": Draw.objects.first(),
        "calibration/import": imported.pair_set,
        "calibration/threshold": surface,  # This judge has no scores, so no id is a threshold's.
        "settings/users": admin,
        "settings/surfaces": surface,
        "settings/answer-audit": surface,
        "settings/webhooks": endpoint,
        "settings/webhooks/deliveries": Delivery.objects.first(),
    }
    values = {
        "secret": accounts.make_link(AccessLink.Purpose.SET_PASSWORD, admin).split("/")[-2],
        "rule_id": cause.rules.get().pk,
        "request_id": REQUEST,
        "name": "prompt",
        "code": "own_code",
        "what": "queue",
        "file_format": "jsonl",
    }

    def address(name, pattern):
        folder = str(pattern).partition("/<")[0]
        known = {key: values.get(key) or things[folder].pk for key in pattern.converters}
        return reverse(name, kwargs={"name": SURFACE} if known and folder == "surfaces" else known)

    return {name: address(name, pattern) for name, pattern in patterns().items()}
