"""Both gates with no database, as the `check` and `regress` commands run them."""

import hashlib
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, TypeVar

from citations import gates
from citations.gates import Judged
from citations.records import Answer
from citations.results import CheckedCitation
from citations.verdicts import Support
from judges import support
from judges.base import Judge, JudgeError, JudgeUnavailableError, Pair

Item = TypeVar("Item")
Row = dict[str, Any]

PATIENCE_SECONDS = 120
BATCH_CITATIONS = 128  # Keeps a judge busy across records, while rows still keep coming.
BATCH_CHARACTERS = 8_000_000
_LONGEST_BACKOFF = 30
_SNAPSHOT = re.compile(r"[-@](?:\d{4}-?\d\d-?\d\d|\d{4})$|[-:]latest$")
_PENDING = Judged(Support.PENDING)


class Verdicts:
    """What a judge has said during one run. It is asked about each distinct pair once.

    An outage is waited out for `patience` seconds. After that, or after a fault that a person must
    mend, `error` is set and the judge is asked no more: known verdicts stay, the rest are pending.
    """

    def __init__(
        self,
        judge: Judge | None,
        patience: float = PATIENCE_SECONDS,
        say: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.judge = judge
        self.error: JudgeError | None = None
        self._patience = patience
        self._say = say
        self._said: dict[bytes, Judged] = {}

    def __getitem__(self, pair: Pair) -> Judged:
        return self._said.get(_key(pair), _PENDING)

    def ask(self, pairs: Iterable[Pair]) -> None:
        missing = list(dict.fromkeys(pairs))
        away_since, failures = 0.0, 0
        while self.judge and not self.error and (missing := self._unknown(missing)):
            try:
                for pair, judgement in self.judge.judge(missing):
                    self._said[_key(pair)] = Judged(judgement.support, judgement.detail)
                    failures = 0
                return
            except JudgeUnavailableError as error:
                away_since = away_since if failures else time.monotonic()
                self._wait(error, failures, self._patience - (time.monotonic() - away_since))
                failures += 1
            except JudgeError as error:
                self.error = error

    def _unknown(self, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if _key(pair) not in self._said]

    def _wait(self, error: JudgeUnavailableError, failures: int, left: float) -> None:
        asked = error.retry_after or 0
        if left <= 0 or asked > left:
            self.error = error
            return
        seconds = max(asked, min(2 ** min(failures, 10), _LONGEST_BACKOFF, left))
        self._say(f"{error} Trying again in {seconds:.2g} s.")
        time.sleep(seconds)


def _key(pair: Pair) -> bytes:
    """Hash a pair, so that a long run does not keep every passage."""
    text = f"{len(pair.claim)}:{pair.claim}{pair.passage}"
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()


def batches(items: Iterable[Item], answer_of: Callable[[Item], Answer]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    citations = characters = 0
    for item in items:
        answer = answer_of(item)
        batch.append(item)
        citations += sum(len(claim.citations) for claim in answer.claims) or 1
        characters += sum(len(chunk.text) for chunk in answer.chunks)
        characters += len(answer.prompt.as_sent) if answer.prompt else 0
        if citations >= BATCH_CITATIONS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, citations, characters = [], 0, 0
    if batch:
        yield batch


def check(answers: Sequence[Answer], verdicts: Verdicts) -> list[list[Row]]:
    """Return the rows of each answer. The judge gets the pairs of all of them at once."""
    checks = [_Check(answer) for answer in answers]
    verdicts.ask(pair for one in checks for pair in one.alone.values())
    for one in checks:
        one.find_together(verdicts)
    verdicts.ask(pair for one in checks for pair in one.together.values())
    return [one.rows(verdicts) for one in checks]


class _Check:
    """One answer between the gates. Keys are the indexes of a claim and of its citation."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._checked = gates.check_answer(answer)
        self._passages = {
            (one.claim_index, one.citation_index): _passage(answer, one)
            for one in self._checked
            if gates.goes_on_to_support(one.provenance)
        }
        self.alone = {
            place: support.alone(answer.claims[place[0]].text, passage)
            for place, passage in self._passages.items()
        }
        self.together: dict[int, Pair] = {}

    def find_together(self, verdicts: Verdicts) -> None:
        for claim, places in groupby(self.alone, key=lambda place: place[0]):
            judged = [(self._passages[at], verdicts[self.alone[at]].support) for at in places]
            if pair := support.together(self._answer.claims[claim].text, judged):
                self.together[claim] = pair

    def rows(self, verdicts: Verdicts) -> list[Row]:
        judged = {place: self._counted(place, verdicts[pair]) for place, pair in self.alone.items()}
        for place, alone in judged.items():
            joint = self.together.get(place[0])
            if joint and verdicts[joint].support is Support.YES:
                detail = f"{alone.detail} The claim's passages support it together."
                judged[place] = Judged(alone.support, detail.strip())
        return gates.result_rows(self._answer, self._checked, judged)

    def _counted(self, place: tuple[int, int], said: Judged) -> Judged:
        is_cut = self._answer.claims[place[0]].citations[place[1]].excerpt_only
        return gates.counted(said, is_cut)


def _passage(answer: Answer, checked: CheckedCitation) -> support.Passage:
    citation = answer.claims[checked.claim_index].citations[checked.citation_index]
    found = checked.provenance
    return support.Passage(found.passage, citation.quote).under(found.heading)


def is_own_model(judge: Judge, answer_model: str) -> bool:
    """Say whether the judge is the model that wrote the answer.

    A provider's prefix and a snapshot's date do not make another model.
    """
    return bool(answer_model) and _family(judge.version.model) == _family(answer_model)


def _family(model: str) -> str:
    return _SNAPSHOT.sub("", model.casefold().rpartition("/")[2])
