"""The local judge's recorded verdicts, served under its own name so that no model is needed."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import judges
from citations.verdicts import Support
from judges import loading
from judges.base import Judge, Judgement, JudgeUnavailableError, Pair, Thresholds, Version
from reviewqueue.example.content import DATA

JUDGE = "local"
RECORDING = DATA / "verdicts.jsonl"

Ask = Callable[[Sequence[Pair]], Iterator[tuple[Pair, Judgement]]]


class NotRecordedError(Exception):
    """The example, or a gate, has changed since the recording was made."""


@dataclass
class Recording:
    """A file of JSON Lines: the judge's version, then each pair with what it said."""

    version: Version
    said: dict[Pair, Judgement] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path = RECORDING) -> "Recording":
        version, *rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        version["thresholds"] = Thresholds(*version["thresholds"])
        return cls(Version(**version), dict(map(_from_row, rows)))

    def write(self, path: Path = RECORDING) -> None:
        rows = [asdict(self.version), *(_to_row(*item) for item in sorted(self.said.items()))]
        lines = (f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
        path.write_text("".join(lines), encoding="utf-8")


def _to_row(pair: Pair, judgement: Judgement) -> dict[str, Any]:
    # What was sent repeats the pair, so it is kept as a template.
    sent = judgement.sent.replace(pair.passage, "{passage}").replace(pair.claim, "{claim}")
    return pair._asdict() | asdict(replace(judgement, sent=sent))


def _from_row(row: dict[str, Any]) -> tuple[Pair, Judgement]:
    pair = Pair(row.pop("claim"), row.pop("passage"))
    row |= {"support": Support(row["support"]), "sent": row["sent"].format(**pair._asdict())}
    return pair, Judgement(**row)


class ReplayingJudge:
    def __init__(self, recording: Recording, otherwise: Ask, thresholds: Thresholds | None) -> None:
        self._said, self._otherwise, self._thresholds = recording.said, otherwise, thresholds
        self.version = replace(
            recording.version, thresholds=thresholds or recording.version.thresholds
        )

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        for pair, judgement in self._at_default_thresholds(pairs):
            if self._thresholds and judgement.score is not None:
                support = judges.verdict_for(judgement.score, self._thresholds)
                judgement = replace(judgement, support=support)
            yield pair, judgement

    def _at_default_thresholds(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        yield from ((pair, self._said[pair]) for pair in pairs if pair in self._said)
        if new := [pair for pair in pairs if pair not in self._said]:
            yield from self._otherwise(new)


def real_judge() -> Judge:
    """Raises `JudgeSetupError`, which says what to install, without the `local` extra."""
    judge = loading.load(JUDGE)
    assert judge is not None
    return judge


def for_new_text() -> Ask:
    """Return what answers for a visitor's own text: the real judge, where `serve` would use it
    too.
    """
    return real_judge().judge if loading.default_name() == JUDGE else _decline


def _decline(pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
    # An outage, since a setup error would pause the judge for the recorded pairs too.
    raise JudgeUnavailableError(
        "The example has recorded verdicts for its own text only. To judge yours, "
        "install reviewqueue[local] and start the demo again."
    )


def refuse(pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
    raise NotRecordedError(f"Run `python -m reviewqueue.example.record` to record {pairs[0]}.")


@contextmanager
def replaying(recording: Recording, otherwise: Ask) -> Iterator[None]:
    """Make the recording this process's default judge, whatever the environment names."""

    def load(name: str, thresholds: Thresholds | None = None, **more: Any) -> Judge | None:
        if name == JUDGE:
            return ReplayingJudge(recording, otherwise, thresholds)
        return loading.load(name, thresholds=thresholds, **more)

    with patch.dict(os.environ, REVIEWQUEUE_JUDGE=JUDGE), patch.object(judges, "load", load):
        yield
