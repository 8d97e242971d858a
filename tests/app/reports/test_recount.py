"""Every figure, counted again from what was sent and done, with none of the report's queries."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, time, timedelta
from statistics import mean
from zoneinfo import ZoneInfo

import pytest

from judges.statistics import trends
from judges.statistics.clustered import Sums, add_up, clustered
from reviewqueue.models import Entry, Judgement
from reviewqueue.models.reports import AnswerTally
from tests.app.reports.history import History
from tests.app.reports.reading import report

ZONE = ZoneInfo("America/Los_Angeles")
BANDS = {1: "1", 2: "4–5", 3: "11+"}  # By chunk.
PLURALS = {"accept": "accepts", "repair": "repairs", "escalate": "escalations"}


def week_of(moment):
    return moment.astimezone(ZONE).strftime("%G-W%V")


def end_of(week):
    sunday = date.fromisocalendar(int(week[:4]), int(week[6:]), 7)
    return datetime.combine(sunday + timedelta(1), time(), ZONE)


def rate(groups):
    """From a weight and a list of truths for each answer."""
    groups = list(groups)
    if not (total := sum(weight * len(truths) for weight, truths in groups)):
        return None
    value = sum(weight * sum(truths) for weight, truths in groups) / total
    n = sum(len(truths) for _, truths in groups)
    return clustered(sums(groups))._asdict() | {"value": value, "n": n}


def sums(groups):
    return add_up(Sums.of(sum(truths), len(truths), weight) for weight, truths in groups)


def first_usable(cited):
    return next((reply for reply in cited.replies if reply[0] != "error"), None)


def judged(logged):
    counted = logged.citations if logged.sampled else []
    return [cited for cited in counted if first_usable(cited) and not cited.is_stopped]


def passes(cited):
    return first_usable(cited)[0] == "yes" and "77" not in cited.claim


def support(answers, wanted=lambda cited: True):
    return [(1 / a.chance, [passes(c) for c in judged(a) if wanted(c)]) for a in answers]


def pass_rates(answers):
    seen = [
        (1, [c.provenance == "pass" for c in a.citations if c.provenance != "unverified"])
        for a in answers
    ]
    then = support(answers, lambda cited: cited.provenance == "pass")
    return {
        "provenance_pass_rate": rate(seen),
        "support_pass_rate": rate(support(answers)),
        "end_to_end_pass_rate": end_to_end(seen, then),
        "provenance_passes": sum(sum(truths) for _, truths in seen),
        "support_passes": sum(sum(truths) for _, truths in support(answers)),
    }


def end_to_end(seen, then):
    first, second = rate(seen), rate(then)
    if not first or not second:
        return first if first and not first["value"] else None
    pairs = [(one, weight, two) for (_, one), (weight, two) in zip(seen, then, strict=True)]
    crossed = trends.Crossed(
        *(sum(f(a) * w * g(b) for a, w, b in pairs) for f in (sum, len) for g in (sum, len))
    )
    bounds = trends.both(sums(seen), sums(then), crossed)._asdict()
    return bounds | {"value": first["value"] * second["value"], "n": first["n"]}


def about_answers(answers):
    def unsupported(logged):
        verdicts = defaultdict(list)
        for cited in judged(logged):
            verdicts[cited.claim].append(passes(cited))
        return [not any(passed) for passed in verdicts.values()]

    left_out = [(a, c) for a in answers for c in a.citations if c not in judged(a)]
    left_out = [(logged, cited) for logged, cited in left_out if not cited.is_stopped]
    sent = [(a, [c for c in a.citations if c.provenance != "fail"]) for a in answers if a.sampled]
    waits = [
        (max(cited.replies[0][1] for cited in owed) - logged.received_at).total_seconds()
        for logged, owed in sent
        if owed and all(cited.replies for cited in owed)
    ]
    return {
        "answers": len(answers),
        "citation_coverage": rate(
            (1, [any(c.claim == claim for c in a.citations) for claim in a.claims]) for a in answers
        ),
        "unsupported_claim_rate": rate((1 / a.chance, unsupported(a)) for a in answers),
        "unverified": sum(c.provenance == "unverified" for a in answers for c in a.citations),
        "pending": sum(logged.is_owed(cited) for logged, cited in left_out),
        "errors": sum(c.replies[-1][0] == "error" for _, c in left_out if c.replies),
        "mean_check_seconds": round(mean(waits), 2) if waits else None,
        "judges": sorted({first_usable(c)[2] for a in answers for c in judged(a)}),
    }


def breakdowns(answers):
    found = {
        name: {
            value: rate(support(a for a in answers if a.record.get(name, "") == value))
            for value in {a.record.get(name, "") for a in answers if judged(a)}
        }
        for name in ("model", "assembly_version", "chunking_strategy", "producing_agent")
    }
    found["rank"] = {
        BANDS[chunk]: rate(support(answers, lambda cited, chunk=chunk: cited.chunk == chunk))
        for chunk in {cited.chunk for logged in answers for cited in judged(logged)}
    }
    return {"support_by": found}


def about_calls(calls):
    return {
        "judge_calls": len(calls),
        "judge_errors": sum(call.support == "error" for call in calls),
        "input_tokens": sum(call.input_tokens for call in calls),
        "output_tokens": sum(call.output_tokens for call in calls),
    }


def about_decisions(decisions, entries, opened):
    single = [made for made in decisions if not made.bulk]
    by_request, by_reason = defaultdict(list), defaultdict(Counter)
    for made in single:
        by_request[made.entry.request_key].append(made.outcome)
    for made in decisions:
        by_reason[made.entry.reason][f"{'bulk_' if made.bulk else ''}{PLURALS[made.outcome]}"] += 1
    for entry in entries:
        by_reason[entry.reason]["entries"] += 1
    waits = [(made.at - opened[made.entry.pk]).total_seconds() for made in single]
    columns = ("entries", *PLURALS.values(), *(f"bulk_{name}" for name in PLURALS.values()))
    columns += ("set_aside",)
    found = {
        "entries": len(entries),
        "bulk_decisions": len(decisions) - len(single),
        "mean_seconds_to_decision": round(mean(waits), 2) if waits else None,
        "by_reason": {code: {c: counts[c] for c in columns} for code, counts in by_reason.items()},
    }
    for outcome, plural in PLURALS.items():
        found[plural] = sum(made.outcome == outcome for made in single)
        found[f"{plural[:-1]}_rate"] = rate(
            (1, [one == outcome for one in outcomes]) for outcomes in by_request.values()
        )
    return found


def backlog(history, entries, end):
    waiting = [e for e in entries if history.opened[e.pk] < end <= history.left.get(e.pk, end)]
    ages = [(min(end, history.clock.time) - entry.given_at).total_seconds() for entry in waiting]
    return {"backlog": len(waiting), "backlog_age_seconds": max(ages, default=None)}


def recount(history):
    answers, entries, decisions, calls, queued = (defaultdict(list) for _ in range(5))

    def put(into, item, surface, moment):
        for name in (surface, None):
            into[name, moment and week_of(moment)].append(item)

    for logged in history.answers:
        put(answers, logged, logged.record["surface"], logged.given_at)
    for entry in Entry.objects.select_related("surface"):
        if entry.state != "superseded":
            put(entries, entry, entry.surface.name, entry.given_at)
        put(queued, entry, entry.surface.name, None)
    for made in history.decisions:
        put(decisions, made, made.entry.surface.name, made.at)
    for call in Judgement.objects.select_related("answer__surface"):
        put(calls, call, call.answer.surface.name, call.answer.given_at)
    return {
        key: {"partial": key[1] == week_of(history.clock.time)}
        | pass_rates(answers[key])
        | about_answers(answers[key])
        | breakdowns(answers[key])
        | about_calls(calls[key])
        | about_decisions(decisions[key], entries[key], history.opened)
        | backlog(history, queued[key[0], None], end_of(key[1]))
        for key in {*answers, *entries, *decisions}
    }


def differences(found, expected, path=()):
    if isinstance(expected, dict) and isinstance(found, dict) and set(found) == set(expected):
        return [d for k in expected for d in differences(found[k], expected[k], (*path, k))]
    wanted = pytest.approx(expected, abs=1e-6) if isinstance(expected, float) else expected
    return [] if found == wanted else [(path, found, expected)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_every_figure_agrees_with_a_recount(seed, clock, judge, reviewer, monkeypatch, settings):
    settings.TIME_ZONE = ZONE.key
    clock.time = datetime(2026, 10, 12, tzinfo=UTC)  # The clocks go back on 1 November.
    history = History(seed, clock, judge, monkeypatch, reviewer)
    history.play(steps=70)

    written = report("--overall", "--breakdowns")
    found = {(one["surface"], one["week"]): one for one in written}
    expected = recount(history)
    assert set(found) == set(expected)
    compared = {key: {name: found[key][name] for name in expected[key]} for key in expected}
    for figures in compared.values():
        figures["judges"] = sorted(name.split()[0] for name in figures["judges"])
    assert differences(compared, expected) == []

    AnswerTally.objects.all().delete()
    rebuilt = report("--overall", "--breakdowns", "--rebuild")
    assert differences(dict(enumerate(rebuilt)), dict(enumerate(written))) == []
    assert_it_held_the_hard_cases(history, found)


def assert_it_held_the_hard_cases(history, found):
    citations = [cited for logged in history.answers for cited in logged.citations]
    held = {
        "sampling": not all(logged.sampled for logged in history.answers),
        "undo": history.undone,
        "bulk": any(made.bulk for made in history.decisions),
        "errors": any(one["errors"] for one in found.values()),
        "pending": any(one["pending"] for one in found.values()),
        "a changed verdict": any(len({r[0] for r in c.replies}) > 1 for c in citations),
        "late": any(week_of(a.given_at) != week_of(a.received_at) for a in history.answers),
        "failures only": any(surface == "outside" for surface, _ in found),
    }
    assert [name for name, happened in held.items() if not happened] == []
