"""A trace's model calls, and which of them are answers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from citations.traces import evidence
from citations.traces.evidence import Shown
from citations.traces.spans import Json, Kind, Step
from citations.traces.values import mapping

_MOST_CONSIDERED = 50  # The last calls. Each is compared with those before it.
_MARKER = re.compile(r"[\[【][^\[\]\n]{1,120}[\]】]|\((?i:source|doc)[^()\n]{1,60}\)|<cite|<source")
_VERDICT = re.compile(
    r"\W*(?:yes|no|true|false|pass(?:ed)?|fail(?:ed)?|score|verdict|rating|grade|(?:un)?safe"
    r"|(?:un|not )?(?:supported|grounded|faithful)|(?:in)?correct|approved|rejected|\d[\d./]*\W*\Z"
    r"|(?:the|this) (?:answer|response|reply|draft) (?:is|does|cites|has))\b",
    re.IGNORECASE,
)
_FEW_WORDS = 24  # In characters, so that it holds for any script.


class Trace:
    def __init__(self, steps: Sequence[Step]) -> None:
        unique = {step.key: step for step in reversed(steps)}.values()
        self.steps = sorted(unique, key=lambda it: (it.start, -it.end, it.order, it.span_id))
        self._by_id = {it.span_id: it for it in self.steps if it.kind != Kind.MESSAGE}
        self.calls = [Call(self, step) for step in self._with_their_messages()]

    def _with_their_messages(self) -> list[Step]:
        events = defaultdict(list)
        for step in self.steps:
            if step.kind == Kind.MESSAGE:
                events[step.span_id].append(step)
        calls = {it.span_id: it for it in self.steps if it.kind == Kind.CALL}
        for span_id, parts in events.items():
            if span_id in self._by_id and span_id not in calls:
                continue  # An agent's span repeats the messages of its calls.
            call = calls.get(span_id, parts[0])
            calls[span_id] = replace(
                call,
                prompt=(call.kind == Kind.CALL and call.prompt)
                or [m for it in parts for m in it.prompt],
                output=call.output or next((it.output for it in parts if it.output), ""),
                is_cut=any(it.is_cut for it in (call, *parts)),
            )
        return sorted(calls.values(), key=lambda it: (it.end or it.start, -it.start, it.span_id))

    def above(self, step: Step) -> Iterator[Step]:
        """Return the steps that it is part of, nearest first."""
        seen = {step.span_id}
        while step.parent_id not in seen and step.parent_id in self._by_id:
            step = self._by_id[step.parent_id]
            seen.add(step.span_id)
            yield step

    @cached_property
    def outermost(self) -> list[Step]:
        """Return the chains that no other holds, which have what the user sent and got."""
        chains = [it for it in self.steps if it.kind == Kind.CHAIN and (it.question or it.output)]
        ids = {it.span_id for it in chains}
        tops = [it for it in chains if ids.isdisjoint(up.span_id for up in self.above(it))]
        return [it for it in tops if it.is_root] or tops

    @cached_property
    def delivered(self) -> Shown:
        return Shown("\n".join(step.output for step in self.outermost))

    @cached_property
    def length_limit(self) -> int | None:
        """Find the length at which values were cut, if they were.

        An SDK cuts values to its limit and says nothing. Several of one length give it away.
        """
        longest = max((step.longest for step in self.steps), default=0)
        at_it = [step for step in self.steps if step.longest == longest]
        texts = {text for step in at_it for text in step.longest_hashes}
        is_round = longest >= 256 and (longest % 1000 == 0 or longest.bit_count() == 1)
        is_limit = len(texts) > 1 or any(step.longest_breaks_off for step in at_it)
        return longest if is_limit or (is_round and texts) else None

    def answers(self) -> list["Call"]:
        """List the answering calls of a chain's earlier agents, and then the final one."""
        spoken = self._spoken()[-_MOST_CONSIDERED:]
        said = [it for at, it in enumerate(spoken) if not it.grades(spoken[:at])]
        if not said:
            return []
        final = max(reversed(said), key=lambda call: call.likeness)
        earlier = [it for it in said if it is not final and it.cites and it.has_own_evidence]
        return [*(it for it in earlier if it.is_apart_from(final)), final]

    def _spoken(self) -> list["Call"]:
        """List the model calls, each once.

        A framework and its client may each trace the same call. The inner one is kept.
        """
        kept: list[Call] = []
        for call in self.calls:
            if not (call.step.output.strip() and call.step.prompt):
                continue
            inner = kept[-1].step if kept else None
            is_around = inner and call.step.start <= inner.start and inner.end <= call.step.end
            if not (inner and is_around and inner.output == call.step.output):
                kept.append(call)
        return kept


class Call:
    def __init__(self, trace: Trace, step: Step) -> None:
        self.trace, self.step = trace, step

    @cached_property
    def shown(self) -> Shown:
        return Shown("\n".join(message["content"] for message in self.step.prompt))

    @cached_property
    def agent(self) -> str:
        return next((it.agent for it in (self.step, *self.trace.above(self.step)) if it.agent), "")

    @cached_property
    def cites(self) -> bool:
        return bool(_MARKER.search(self.step.output)) and not mapping(self.step.output)

    @cached_property
    def was_delivered(self) -> bool:
        return self.trace.delivered.has(self.step.output)

    @cached_property
    def is_cut(self) -> bool:
        lengths = [len(message["content"]) for message in self.step.prompt]
        return self.step.is_cut or self.trace.length_limit in lengths

    @cached_property
    def searches(self) -> list[Step]:
        """Return the steps that fetched documents before it, without those inside another such
        step.
        """
        fetched = [
            it
            for it in self.trace.steps
            if (it.documents or it.is_cut)
            and it.kind in evidence.SEARCHES
            and it.start <= self.step.start
        ]
        if not fetched:  # Clocks differ between services, and some exports have no times.
            return [
                it
                for it in self.trace.steps
                if it.documents and it.kind != Kind.TOOL and self.shown.has_any(it.documents)
            ]
        ids = {it.span_id for it in fetched if it.documents and it.kind != Kind.TOOL}
        return [it for it in fetched if ids.isdisjoint(up.span_id for up in self.trace.above(it))]

    @cached_property
    def own_chunks(self) -> list[Json]:
        return evidence.shown_to(self.step.prompt, self.shown, self.searches)

    @cached_property
    def has_own_evidence(self) -> bool:
        return bool(self.own_chunks) or evidence.has_labelled_sources(self.step.prompt)

    @property
    def likeness(self) -> tuple[bool, ...]:
        """Rank a call by how much it is like the answer. Of equals, the last one wins."""
        is_prose = len(self.step.output) > _FEW_WORDS and not mapping(self.step.output)
        has_evidence = self.has_own_evidence or (self.is_cut and bool(self.searches))
        is_an_answer = has_evidence and (self.cites or is_prose)
        return (
            is_an_answer and self.was_delivered,
            self.cites and has_evidence,
            self.cites,
            is_an_answer,
            is_prose and self.was_delivered,
            is_prose,
        )

    def grades(self, before: Sequence["Call"]) -> bool:
        """Say whether it was given an earlier answer only to pass a verdict on it."""
        asked = (m["content"] for m in self.step.prompt if m["role"] != "tool")
        given = Shown("\n".join(asked)) if before else None
        read = [
            it
            for it in before
            if given and len(it.step.output) > _FEW_WORDS and given.has(it.step.output)
        ]
        if not read:
            return False
        if not self.was_delivered and read[-1].was_delivered and read[-1].cites:
            return not self.has_own_evidence or self.agent == read[-1].agent or not self.cites
        is_verdict = _VERDICT.match(self.step.output) or mapping(self.step.output)
        return (
            bool(is_verdict) and read[-1].cites and (not self.cites or read[-1].agent == self.agent)
        )

    def is_apart_from(self, final: "Call") -> bool:
        """Say whether it is an answer in its own right, rather than a draft that was thrown
        away.
        """
        if self.agent != final.agent:
            return True
        return not self.agent and (self.was_delivered or final.shown.has(self.step.output))
