"""The support gate, and the other jobs that call a judge."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from django.conf import settings

from citations import records
from citations.verdicts import USABLE_SUPPORT, Support
from judges import support, suspects
from judges.base import JudgeError, Pair
from reviewqueue.actions import judges, judging
from reviewqueue.jobs.asking import Asker
from reviewqueue.jobs.waiting import WaitError
from reviewqueue.models import Answer, Judgement
from reviewqueue.queries.evidence import Texts, chunks_of
from reviewqueue.queries.judges import judge_name, load_judge
from reviewqueue.queries.standing import Check, Cited, Standing, standing_of

_TEST_PASSAGE = "The library opens at nine in the morning and closes at five."
_TEST_CLAIMS = {
    "The library opens at nine in the morning.": Support.YES,
    "The library is open all night.": Support.NO,
}


def judge_answer(answer_id: int, again: Collection[int] = ()) -> None:
    """Judge the citations that are pending, and those named in `again`."""
    standing = standing_of(answer_id)
    judgeable = {c.citation.pk: c for c in standing if c.citation and c.can_be_judged}
    owed = {pk for pk, c in judgeable.items() if c.support == Support.PENDING or pk in again}
    if not owed:
        return
    asker = Asker(judge_name(standing.answer.surface))
    texts = Texts(cited.passage_id for cited in judgeable.values())
    passages = {pk: cited.passage(texts) for pk, cited in judgeable.items()}
    found: dict[tuple[int, str], Judgement] = {}

    def ask(gate: str, pairs: dict[int, Pair]) -> None:
        said = asker.ask(pairs.values(), standing.answer)
        found.update({(pk, gate): said[pair] for pk, pair in pairs.items()})

    ask(
        Check.SUPPORT,
        {pk: support.alone(judgeable[pk].claim.text, passages[pk]) for pk in sorted(owed)},
    )
    verdicts = {pk: cited.support for pk, cited in judgeable.items()}
    verdicts |= {pk: Support(found[pk, Check.SUPPORT].support) for pk in owed}
    joint: dict[int, Pair] = {}
    for claim in standing.claims:
        ids = [c.citation.pk for c in claim.cited if c.citation and c.citation.pk in judgeable]
        judged = [(passages[pk], verdicts[pk]) for pk in ids]
        if owed.intersection(ids) and (pair := support.together(claim.claim.text, judged)):
            joint |= dict.fromkeys(ids, pair)
    ask(Check.TOGETHER, joint)
    judging.add_verdicts(standing, asker.name, found)


def find_suspects(answer_id: int) -> None:
    standing = standing_of(answer_id)
    wanting = [
        (cited, entry, cited.citation.chunk.index)
        for cited in standing
        if (entry := cited.open_entry) and judging.needs_suspect(entry)
        if cited.citation and cited.citation.chunk and cited.can_be_judged
    ]
    if not wanting:
        return
    asker, chunks = Asker(judge_name(standing.answer.surface)), chunks_of(standing)
    for cited, entry, index in wanting:
        judging.add_suspect(entry, *_suspect(asker, standing, cited, index, chunks))


def _suspect(
    asker: Asker, standing: Standing, cited: Cited, index: int, chunks: Sequence[records.Chunk]
) -> tuple[suspects.Suspicion, bool]:
    if cited.support == Support.YES:
        return suspects.Suspicion("generation", "The passage fits, apart from the number."), False
    verdicts = {
        other.citation.chunk.index: other.support
        for other in standing.claim_of(cited).cited
        if other.citation and other.citation.chunk and other.support in USABLE_SUPPORT
    }
    for other, verdict in verdicts.items():
        if verdict == Support.YES:
            return suspects.also_cited_supports(chunks, other), False
    also_cited = {*verdicts, *cited.sibling_indexes}
    probes = suspects.probes(cited.claim.text, index, chunks, also_cited, settings.SUSPECT_CALLS)
    said = asker.ask((probe.pair for probe in probes), standing.answer)
    suspicion = suspects.conclude(probes, {pair: Support(j.support) for pair, j in said.items()})
    if suspicion.suspect != "generation":
        return suspicion, False
    if cited.supported_together:
        return suspects.Suspicion(), False
    judged = {pair.passage for pair in said} | {chunks[other].text for other in also_cited}
    return suspicion, all(chunk.text in judged for chunk in chunks)


def recheck(answer_id: int, claim: str, passage: str) -> None:
    """Judge a repair before it is saved. Nobody waits for a judge that is away."""
    answer = Answer.objects.select_related("surface").get(pk=answer_id)
    with suppress(WaitError):
        Asker(judge_name(answer.surface)).ask([Pair(claim, passage)], answer)


def try_judge(name: str) -> None:
    """Ask about one sound and one unsound claim, past the cache."""
    result: dict[str, Any] = {"error": "", "pairs": []}
    try:
        judge = load_judge(name)
        pairs = [Pair(claim, _TEST_PASSAGE) for claim in _TEST_CLAIMS]
        said = dict(judge.judge(pairs)) if judge else {}
    except JudgeError as error:
        result["error"] = str(error)
        judges.note_trouble(name, error)
    else:
        result["pairs"] = [
            {
                "claim": pair.claim,
                "expected": _TEST_CLAIMS[pair.claim],
                "support": judgement.support,
                "reply": judgement.reply,
                "seconds": judgement.seconds,
            }
            for pair, judgement in sorted(said.items())
        ]
        result["passage"] = _TEST_PASSAGE
        judges.note_working(name)
    judges.note_test(name, result)
