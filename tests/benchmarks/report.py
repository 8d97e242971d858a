"""The 12-week report page beside one grouped SQL count of the same weeks' citations.

    REVIEWQUEUE_TEST_DATABASE_URL=postgresql://… python -m tests.benchmarks.report [CITATIONS]

It makes a database of its own on that server, and drops it afterwards. Every citation falls in the
12 weeks and has a judge's call of its own; an answer has four; a tenth fail; four fifths of the
failures are decided.
"""

import os
import sys
import time
from functools import partial
from statistics import median

import django
from django.db import connection

WEEKS, SURFACES, PER_ANSWER, ROUNDS = 12, 5, 4, 9

COUNTS = {
    "count of the citations": """
        SELECT a.surface_id, date_trunc('week', a.given_at), count(*)
        FROM reviewqueue_citation c
        JOIN reviewqueue_claim m ON m.id = c.claim_id
        JOIN reviewqueue_answer a ON a.id = m.answer_id
        WHERE a.given_at >= %s AND a.given_at < %s
        GROUP BY 1, 2
    """,
    # Stricter: as if each citation had its surface and date beside it.
    "the same with no join": """
        SELECT surface, date_trunc('week', at), count(*) FROM traffic
        WHERE at >= %s AND at < %s
        GROUP BY 1, 2
    """,
}

# The invented traffic, from which each table is filled: a row per citation.
TRAFFIC = """
    CREATE TABLE traffic AS
    SELECT n, answer, 1 + answer %% {surfaces} AS surface,
        (ARRAY['1', '2', '3', '4–5', '6–10'])[1 + n %% 5] AS rank,
        %s + (%s - %s) * answer / ({citations} / {per_answer} + 1) AS at,
        CASE WHEN luck < 0.03 THEN 'span_not_in_prompt' WHEN luck < 0.07 THEN 'partial_support'
            WHEN luck < 0.10 THEN 'no_support' END AS reason,
        CASE WHEN luck < 0.10 AND mood < 0.8
            THEN (ARRAY['accept', 'repair', 'repair', 'escalate'])[1 + floor(mood * 5)]
        END AS outcome
    FROM (
        SELECT n, 1 + (n - 1) / {per_answer} AS answer, random() AS luck, random() AS mood
        FROM generate_series(1, {citations}) AS n
    ) AS drawn
"""


def insert(model, source, /, **columns):
    """Columns that are not given get a row of `model` as it is made with no arguments."""
    blank, names, values, defaults = model(), [], [], []
    for field in model._meta.concrete_fields:
        names.append(connection.ops.quote_name(field.column))
        values.append(columns.get(field.name, "%s"))
        if field.name not in columns:
            defaults.append(field.get_db_prep_save(getattr(blank, field.attname), connection))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) "
            f"SELECT {', '.join(values)} FROM {source}",
            defaults,
        )


def fill(citations, start, end):
    from reviewqueue import models
    from reviewqueue.models.reports import AnswerTally
    from tests.making import make_user

    manager = make_user("manager")
    for pk in range(1, SURFACES + 1):
        models.Surface.objects.create(pk=pk, name=f"surface-{pk}")
    version = str(models.JudgeVersion.objects.create(key="judge", name="judge").pk)
    sizes = {"citations": citations, "surfaces": SURFACES, "per_answer": PER_ANSWER}
    with connection.cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # No foreign key is checked.
        cursor.execute("SELECT setseed(0.5)")
        cursor.execute(TRAFFIC.format(**sizes), [start, end, start])

    answers = "traffic GROUP BY answer, surface, at ORDER BY answer"
    judged = "reason IS DISTINCT FROM 'span_not_in_prompt'"
    dated = {"surface": "surface", "given_at": "at"}
    labels = {
        "model": "'model-' || mod(answer, 3)",
        "assembly_version": "'v' || mod(answer, 4)",
        "chunking_strategy": "'tokens-' || mod(answer, 2)",
    }
    request = {"request_key": "answer", "request_id": "'request-' || answer", "dated": "true"}
    insert(models.Answer, answers, id="answer", kind="'answer'", **dated, **request, **labels)
    insert(models.Claim, "traffic", id="n", answer="answer", index="n")
    insert(models.Citation, "traffic", id="n", claim="n", index="0")
    insert(
        models.Judgement,
        "traffic",
        **{"id": "n", "version": version, "answer": "answer", "pair_key": "md5(n::text)"},
        **{"support": "'yes'", "seconds": "random()", "input_tokens": "400", "output_tokens": "1"},
    )
    passes, verified = "count(*) FILTER (WHERE reason IS NULL)", f"count(*) FILTER (WHERE {judged})"
    ranks = f"string_agg(rank || ':' || (reason IS NULL)::int || ':1', ' ') FILTER (WHERE {judged})"
    insert(
        AnswerTally,
        answers,
        **{
            "answer": "answer",
            "judge_version": version,
            "last_judge_version": version,
            "check_seconds": "random()",
        },
        **dict.fromkeys(("checked", "claims", "cited_claims"), "count(*)"),
        **dict.fromkeys(("verified", "judged", "verified_judged", "judged_claims"), verified),
        **dict.fromkeys(("supported", "verified_supported"), passes),
        unsupported_claims=f"{verified} - {passes}",
        ranks=f"coalesce({ranks}, '')",
        **dated,
        **labels,
    )
    decided_at = "at + interval '1 hour'"
    insert(
        models.Entry,
        "traffic WHERE reason IS NOT NULL",
        **dict.fromkeys(("id", "claim", "citation", "claim_key", "pair_key"), "n"),
        **{"answer": "answer", "reason": "reason", "opened_at": "at", "turn_at": "at"},
        state="coalesce(rtrim(outcome, 'e') || 'ed', 'open')",
        closed_at=f"CASE WHEN outcome IS NOT NULL THEN {decided_at} END",
        decision="CASE WHEN outcome IS NOT NULL THEN n END",
        excerpt="repeat('A claim. ', 12)",
        **dated,
        **request,
        **labels,
    )
    insert(
        models.Decision,
        "traffic WHERE outcome IS NOT NULL",
        **{"id": "n", "entry": "n", "reviewer": str(manager.pk), "made_at": decided_at},
        **{"outcome": "outcome", "surface": "surface", "reason": "reason"},
    )
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")
    return manager


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(citations, weeks, manager):
    from django.test import Client

    client = Client()
    client.force_login(manager)

    def count(query):
        with connection.cursor() as cursor:
            cursor.execute(query, [weeks[0].start, weeks[-1].end])
            assert sum(row[2] for row in cursor.fetchall()) == citations

    def page():
        assert client.get("/report/", {"week": str(weeks[-1])}).status_code == 200

    shown = client.get("/report/", {"week": str(weeks[-1])}).context["by_week"]
    assert sum(week.line.figures.counts["checked"] for week in shown) == citations
    works = [page, *(partial(count, query) for query in COUNTS.values())]
    # In turns, so that whatever else the machine does falls on all alike.
    pages, *counts = zip(*([seconds(work) for work in works] for _ in range(ROUNDS)), strict=True)
    print(f"{citations:,} citations in {WEEKS} weeks; medians of {ROUNDS} rounds")
    print(f"{'report page':24}{median(pages):6.2f} s")
    for name, times in zip(COUNTS, counts, strict=True):
        ratios = sorted(ours / theirs for ours, theirs in zip(pages, times, strict=True))
        ratio = f"{median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"
        print(f"{name:24}{median(times):6.2f} s   the report takes {ratio} times as long")


def main(citations):
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.test.utils import setup_databases, setup_test_environment, teardown_databases

    from reviewqueue.queries.reports.weeks import Week

    if connection.vendor != "postgresql":
        sys.exit("Name a PostgreSQL server in REVIEWQUEUE_TEST_DATABASE_URL.")
    weeks = (Week.current() - 1).and_before(WEEKS)
    setup_test_environment(debug=False)
    made = setup_databases(verbosity=0, interactive=False, serialized_aliases=[])
    try:
        measure(citations, weeks, fill(citations, weeks[0].start, weeks[-1].end))
    finally:
        teardown_databases(made, verbosity=0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
