"""One answer as a whole: each claim's status, its evidence, and its place in a session."""

from collections import defaultdict
from functools import cached_property
from typing import Any
from urllib.parse import quote

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from citations.formats import values
from citations.records import Kind, Span
from reviewqueue import keys
from reviewqueue.highlights import marked
from reviewqueue.models import Answer, Chunk, User
from reviewqueue.queries import repairs
from reviewqueue.queries.accounts import surfaces_of
from reviewqueue.queries.filters import MOST_WORDS, about_the_answer, containing
from reviewqueue.queries.statuses import CLEARED, FAILED, AnswerStatus, ClaimStatus

_LONGEST_TEXT = 60_000
_MOST_CLAIMS = 300
_TURNS_AROUND = 25
_MOST_METADATA = 100


def answer_for(user: User, pk: int) -> Answer:
    answer = get_object_or_404(Answer.objects.filter(user.scope()), pk=pk)
    user.refuse_if_blind(answer.request_key)
    return answer


def with_id(user: User, request_id: str) -> QuerySet[Answer]:
    """Find answers by their id. A trace id may be typed in capitals, or with a UUID's dashes."""
    typed = request_id.strip()
    spellings = {typed, typed.lower().replace("-", "").removeprefix("0x")}
    surface_ids = surfaces_of(user).values_list("pk", flat=True) if typed else []
    request_keys = [keys.request_key(pk, it) for pk in surface_ids for it in spellings]
    return Answer.objects.filter(request_key__in=request_keys).order_by("pk")


def found_by(user: User, text: str) -> QuerySet[Answer]:
    """Find logged answers, newest first, whether or not anything in them failed."""
    found = Answer.objects.filter(user.scope(), kind=Kind.ANSWER)
    words = Q()
    for word in text.split()[:MOST_WORDS]:
        words &= about_the_answer(word) | containing("request_id", word) | containing("text", word)
    listed = found.filter(words).select_related("surface").defer("metadata", "settings")
    return listed.order_by("-pk")


def trace_address(answer: Answer) -> str:
    """Return the record's own link, or the surface's template with the answer's ids filled in."""
    if own := answer.metadata.get("trace_url") or answer.prompt_url:
        return str(own)
    address = answer.surface.trace_url
    ids = {
        "trace_id": answer.metadata.get("trace_id") or answer.request_id,
        "request_id": answer.request_id,
        "session_id": answer.session_id,
    }
    for name, value in ids.items():
        address = address.replace(f"{{{name}}}", quote(keys.encode(str(value)), safe=""))
    return address


def tone_of(claim: ClaimStatus) -> str:
    return "good" if claim.status in CLEARED else "bad" if claim.status in FAILED else "unknown"


class AnswerPage:
    def __init__(self, answer: Answer) -> None:
        self.status = AnswerStatus(repairs.records_of(answer.request_key))
        self.answer = self.status.answer  # The logged one, where a failure row has such a twin.
        self.trace_address = trace_address(self.answer)

    @property
    def text(self) -> str:
        marks = defaultdict(list)
        for claim in self.status.claims:
            if claim.claim.span and not self.answer.is_failure:
                marks[f"claim-{tone_of(claim)}"].append(Span(*claim.claim.span))
        text = self.answer.text
        return marked(text, marks, window=Span(0, min(len(text), _LONGEST_TEXT)))

    @property
    def claims(self) -> list[tuple[ClaimStatus, str]]:
        return [(claim, tone_of(claim)) for claim in self.status.claims[:_MOST_CLAIMS]]

    @cached_property
    def repaired(self) -> repairs.Preview | None:
        return repairs.as_repaired(self.answer.request_key, _LONGEST_TEXT)

    @property
    def chunks(self) -> QuerySet[Chunk]:
        ids = [standing.answer.pk for standing in self.status.standings]
        return Chunk.objects.filter(answer__in=ids).select_related("content").order_by("pk")

    @property
    def metadata(self) -> list[tuple[str, Any]]:
        repeated = "trace_id", self.answer.request_id
        given = [pair for pair in self.answer.metadata.items() if pair != repeated][:_MOST_METADATA]
        return [(key, it if isinstance(it, str) else values.to_json(it)) for key, it in given]

    @cached_property
    def turns(self) -> list[Answer]:
        """List the answers of this one's session in order, or nothing if it is the only one."""
        answer = self.answer
        if answer.session_key is None:
            return []
        session = Answer.objects.filter(session_key=answer.session_key).only(
            "question", "given_at", "request_key", "producing_agent"
        )
        others = session.exclude(request_key=answer.request_key)
        before = others.filter(given_at__lte=answer.given_at).order_by("-given_at", "-pk")
        after = others.filter(given_at__gt=answer.given_at).order_by("given_at", "pk")
        turns = [*reversed(list(before[:_TURNS_AROUND])), answer, *after[:_TURNS_AROUND]]
        return list({it.request_key: it for it in turns}.values()) if len(turns) > 1 else []
