"""The sections of the report page, with the address of what is behind each figure."""

from collections import Counter
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import reverse

from citations.reasons import Family
from judges.statistics.clustered import clustered
from reviewqueue.models.fields import escape, unescape
from reviewqueue.models.own_reasons import describe
from reviewqueue.queries.reports import breakdowns, definitions
from reviewqueue.queries.reports.definitions import END_TO_END, PROVENANCE, REPAIR, SUPPORT
from reviewqueue.queries.reports.figures import ORDER_FREE
from reviewqueue.queries.reports.weekly import Line, Report
from reviewqueue.queries.reports.weeks import Week
from reviewqueue.views.report_charts import rate_chart

_MOST_VALUES = 12  # In one breakdown. The API has them all.
_OUTCOMES = {"repair_rate": "repair", "accept_rate": "accept", "escalation_rate": "escalate"}
_COUNTED = {  # A rate's numerator, and what it counts.
    PROVENANCE.key: ("verified", "citations"),
    SUPPORT.key: ("supported", "judged citations"),
    END_TO_END.key: ("", "citations"),
    REPAIR.key: ("repairs", "decisions"),
    "accept_rate": ("accepts", "decisions"),
    "escalation_rate": ("escalations", "decisions"),
    "citation_coverage": ("cited_claims", "claims"),
    "unsupported_claim_rate": ("unsupported_claims", "judged claims"),
}
_HAVING = {  # The answers that keep a rate from being all, or none.
    PROVENANCE.key: "provenance",
    SUPPORT.key: "support",
    END_TO_END.key: "failure",
    "citation_coverage": "uncited",
    "unsupported_claim_rate": "unsupported",
}


def address(route: str, **query: Any) -> str:
    chosen = {name: escape(str(value)) for name, value in query.items() if value}
    return f"{reverse(route)}?{urlencode(chosen)}".removesuffix("?")


def asked(request: HttpRequest, name: str) -> str:
    """Read a value that `address` wrote."""
    return unescape(request.GET.get(name, ""))


@dataclass
class Shown:
    """A line of the report, as the templates need it."""

    line: Line

    def page(self) -> str:
        return self.page_of(self.line.week)

    def page_of(self, week: Week) -> str:
        return address("report", surface=self.line.surface, week=week)

    def reviewers(self) -> str:
        return address("report-reviewers", surface=self.line.surface, week=self.line.week)

    def queue(self) -> str:
        return address("queue", surface=self.line.surface)

    def causes(self) -> str:
        return address("causes", surface=self.line.surface)

    def calibration(self) -> str:
        return address("calibration", surface=self.line.surface)

    def entries(self, **wanted: Any) -> str:
        week, surface = self.line.week, self.line.surface
        dates = {"since": week.monday, "until": week.sunday}
        return address("entries", surface=surface, **{"status": "standing"} | dates | wanted)

    def set_aside(self) -> str:
        return self.entries(status="set_aside")

    def decisions(self, **wanted: str) -> str:
        return address("report-decisions", surface=self.line.surface, week=self.line.week, **wanted)

    def answers(self, **wanted: str) -> str:
        return address("report-answers", surface=self.line.surface, week=self.line.week, **wanted)

    def corrected_rate(self) -> str:
        return address("corrected-rate", surface=self.line.surface)

    def figure(self, about: definitions.Definition) -> dict[str, Any]:
        hits, things = _COUNTED[about.key]
        rate = self.line.figures.rate(about.key)
        # Where the narrow list would be empty, the link leads to all that the rate is made of.
        if about.key in _OUTCOMES:
            link = self.decisions(outcome=_OUTCOMES[about.key] if rate and rate.value else "")
        else:
            is_flawless = rate and rate.value == (about.key != "unsupported_claim_rate")
            link = self.answers(having="" if is_flawless else _HAVING[about.key])
        return {
            "about": about,
            "rate": rate,
            "hits": self.line.figures.counts[hits] if hits else None,
            "things": things,
            "link": link,
        }

    def estimate(self) -> dict[str, Any]:
        about = definitions.ESTIMATED
        return {"about": about, "rate": self.line.figures.rate(about.key), "link": self.decisions()}

    def headline(self) -> list[dict[str, Any]]:
        return [self.figure(about) for about in definitions.HEADLINE]

    def others(self) -> list[dict[str, Any]]:
        return [self.figure(about) for about in definitions.OTHERS]


def cards(lines: list[Line]) -> list[dict[str, Any]]:
    """Return the four numbers of the last week, each with its change and its chart."""
    found = Shown(lines[-1]).headline()
    for card in found:
        key = card["about"].key
        card["change"] = change = lines[-1].change(ORDER_FREE if key == REPAIR.key else key)
        card["chart"] = rate_chart(lines, key, marks_judge=key in (SUPPORT.key, END_TO_END.key))
        card["tone"] = ""  # More repairs may mean worse answers or a sharper judge.
        if change and key != REPAIR.key:
            rise = "warn" if lines[-1].has_gone_soft and key != PROVENANCE.key else "good"
            card["tone"] = "bad" if change.fell else rise if change.rose else ""
    return found


def families(shown: Shown) -> list[dict[str, Any]]:
    grouped: dict[Family, list[dict[str, Any]]] = {family: [] for family in Family}
    reasons = shown.line.figures.reasons
    for code in sorted(reasons, key=lambda code: (-reasons[code]["entries"], code)):
        about = describe(code)
        grouped[about.family].append(
            {
                "about": about,
                "counts": _with_bulk(reasons[code]),
                "entries": shown.entries(reason=code),
                "set_aside": shown.entries(reason=code, status="set_aside"),
                "decisions": shown.decisions(reason=code),
            }
        )
    return [
        {"name": family, "rows": rows, "counts": sum((row["counts"] for row in rows), Counter())}
        for family, rows in grouped.items()
        if rows
    ]


def _with_bulk(counts: Counter[str]) -> Counter[str]:
    return counts + Counter(bulk=sum(n for name, n in counts.items() if name.startswith("bulk_")))


def support_tables(report: Report, shown: Shown) -> list[dict[str, Any]]:
    week = shown.line.week
    tables = []
    for name, found in breakdowns.support_by(report.surfaces, [week])[None, week].items():
        rows = [
            {
                "value": value,
                "rate": clustered(sums),
                "link": shown.answers(having="judged", by=name, value=value),
            }
            for value, sums in breakdowns.in_order(name, found)[:_MOST_VALUES]
        ]
        if rows and (name != "producing_agent" or any(found)):  # Most apps have no agents.
            title, more = breakdowns.TITLES[name], len(found) - len(rows)
            tables.append({"name": name, "title": title, "rows": rows, "more": more})
    return tables
