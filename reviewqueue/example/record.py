"""Record the real local judge on every pair that the example asks about.

    python -m reviewqueue.example.record

It needs the `local` extra. Verdicts of the same judge version are kept; delete
data/verdicts.jsonl to have them all made again.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from tempfile import TemporaryDirectory

import django

from judges.base import Judgement, Pair
from reviewqueue.example import replay


def main() -> None:
    judge = replay.real_judge()
    earlier = replay.Recording.read() if replay.RECORDING.exists() else None
    known = earlier.said if earlier and earlier.version == judge.version else {}
    recording = replay.Recording(judge.version)

    def ask(pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        known.update(judge.judge([pair for pair in pairs if pair not in known]))
        recording.said |= {pair: known[pair] for pair in pairs}
        return ((pair, known[pair]) for pair in pairs)

    with TemporaryDirectory() as home, replay.replaying(recording, ask):
        _play_in(home)
    recording.write()
    print(f"Recorded {len(recording.said)} pairs in {replay.RECORDING}", file=sys.stderr)


def _play_in(home: str) -> None:
    os.environ.update(
        REVIEWQUEUE_HOME=home,
        DATABASE_URL="",
        CELERY_BROKER_URL="",
        DJANGO_SETTINGS_MODULE="reviewqueue.settings",
    )
    django.setup()
    from reviewqueue.example import story
    from reviewqueue.management import database

    database.prepare()
    story.play().try_open_entries()


if __name__ == "__main__":
    main()
