"""Finding what an erasure has to reach."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

from django.db.models import Exists, OuterRef, Q, QuerySet

from reviewqueue import keys
from reviewqueue.errors import ConflictError
from reviewqueue.models import Answer, Content, Feedback, Surface, Trace, Upload
from reviewqueue.models.fields import escape
from reviewqueue.queries import feedback
from reviewqueue.queries.strays import Stray, counts_of, strays_in
from reviewqueue.queries.traces import on_surface, with_spans

_EXCERPT_MARGIN = 80
_TRACE_ID = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Copies:
    """Where one request's text is."""

    request_id: str
    answers: list[Answer]
    strays: list[Stray]  # Those with this id in their id field, and those that were chosen.
    possible: list[Stray]  # Those that may hold it. They go only if an admin chooses them.
    traces: list[Trace] = field(default_factory=list)  # Those whose spans are still kept.
    feedback: list[Feedback] = field(default_factory=list)  # Of an answer that has not come.

    def __bool__(self) -> bool:
        return bool(self.answers or self.strays or self.traces or self.feedback)

    def __str__(self) -> str:
        return in_words(self.counts)

    @property
    def surfaces(self) -> list[Surface]:
        return list(dict.fromkeys(answer.surface for answer in self.answers))

    @property
    def surface_names(self) -> list[str]:
        """List the surfaces' names, and those that only a refused record or a waiting row has."""
        names = [*map(str, self.surfaces), *(stray.surface for stray in self.strays)]
        names += (str(trace.surface or trace.surface_name) for trace in self.traces)
        return list(dict.fromkeys(filter(None, names)))

    @property
    def counts(self) -> dict[str, int]:
        waiting = {"waiting_traces": len(self.traces)} if self.traces else {}
        waiting |= {"waiting_ratings": len(self.feedback)} if self.feedback else {}
        return {"records": len(self.answers), **counts_of(self.strays), **waiting}

    def including(self, chosen: Collection[str]) -> "Copies":
        """Add the possible copies whose keys were `chosen`."""
        possible = {stray.key: stray for stray in self.possible}
        if gone := set(chosen) - possible.keys():
            raise ConflictError(
                f"Nothing was erased: {min(gone)} is not among what may hold this request. "
                "Choose again from the list."
            )
        taken = [possible.pop(key) for key in dict.fromkeys(chosen)]
        return replace(self, strays=self.strays + taken, possible=list(possible.values()))


def in_words(counts: Mapping[str, int]) -> str:
    return ", ".join(
        f"{count:,} {(name if count > 1 else name[:-1]).replace('_', ' ')}"
        for name, count in counts.items()
        if count
    )


def copies_of(request_id: str, surface: Surface | None = None) -> Copies:
    """Find all that is stored of a request, on one surface or, with None, on every surface."""
    surface_ids = [surface.pk] if surface else Surface.objects.values_list("pk", flat=True)
    stored = Answer.objects.filter(
        request_key__in=[keys.request_key(pk, request_id) for pk in surface_ids]
    )
    if _TRACE_ID.fullmatch(request_id):  # The answers of its earlier agents have its text too.
        stored |= Answer.objects.filter(
            surface__in=surface_ids, request_id__regex=f"^{request_id}-[0-9a-f]{{16}}$"
        )
    answers = list(stored.select_related("surface").order_by("pk"))
    traces = with_spans().filter(Q(request_id=request_id) | Q(trace_id=escape(request_id)))
    traces = traces.filter(on_surface(surface)) if surface else traces
    ratings = feedback.copies(request_id, surface).exclude(
        surface__in={answer.surface_id for answer in answers}
    )
    strays = _strays_of(request_id, surface)
    return Copies(request_id, answers, *strays, list(traces), list(ratings))


def _strays_of(request_id: str, surface: Surface | None) -> tuple[list[Stray], list[Stray]]:
    """List the strays that are this request's, and those that may be."""
    word = re.escape(json.dumps(request_id, ensure_ascii=False)[1:-1])
    as_a_word = re.compile(rf"(?:(?<![\w-])|(?<=\\[nrt])){word}(?![\w-])")
    name_today = cache(lambda name: str(Surface.objects.named(name).first() or name))
    certain, possible = [], []
    for found, raw in strays_in(Upload.objects.all()):
        if found.request_id not in ("", request_id):
            continue
        stray = replace(found, surface=name_today(found.surface))
        if surface and stray.surface not in ("", surface.name):
            continue
        text = json.dumps(raw, ensure_ascii=False, default=str)
        if stray.request_id and (stray.surface or not surface):
            certain.append(stray)
        elif at := as_a_word.search(text):
            excerpt = text[max(0, at.start() - _EXCERPT_MARGIN) : at.end() + _EXCERPT_MARGIN]
            possible.append(replace(stray, excerpt=excerpt))
        elif stray.is_file or stray.request_id:
            possible.append(stray)
    return certain, possible


def unused(content_ids: Collection[int]) -> QuerySet[Content]:
    """Return the content rows among these that nothing refers to any more."""
    contents = Content.objects.filter(pk__in=content_ids)
    for relation in Content._meta.get_fields(include_hidden=True):
        if relation.one_to_many:
            users = relation.related_model._base_manager  # type: ignore[union-attr]
            contents = contents.filter(
                ~Exists(users.filter(**{relation.remote_field.name: OuterRef("pk")}))  # type: ignore[union-attr]
            )
    return contents
