"""Record the real local judge on every pair that the example asks about.

    python -m reviewqueue.example.record

It needs the `local` extra. Verdicts of the same judge version are kept; delete
data/verdicts.jsonl to have them all made again.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from datetime import timedelta
from tempfile import TemporaryDirectory

import django
from django.db import transaction
from django.utils import timezone

from judges.base import Judgement, Pair
from reviewqueue.example import replay


def main() -> None:
    judge = replay.real_judge()
    known = replay.Recording(judge.version)
    if replay.RECORDING.exists() and (earlier := replay.Recording.read()).version == judge.version:
        known = earlier
    used = replay.Recording(judge.version)

    def ask(pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        if new := [pair for pair in pairs if pair not in known.said]:
            known.said.update(judge.judge(new))
            known.write()  # An interrupted run loses nothing.
        used.said |= {pair: known.said[pair] for pair in pairs}
        return ((pair, known.said[pair]) for pair in pairs)

    with TemporaryDirectory() as home, replay.replaying(used, ask):
        _play_on_each_weekday(home)
    used.write()
    print(f"Recorded {len(used.said)} pairs in {replay.RECORDING}", file=sys.stderr)


def _play_on_each_weekday(home: str) -> None:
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
    for days_ago in range(7):
        today = timezone.now() - timedelta(days=days_ago)
        print(f"Playing the example as if today were {today:%A}…", file=sys.stderr)
        with transaction.atomic():
            story.play(today).act_as_a_visitor()
            transaction.set_rollback(True)


if __name__ == "__main__":
    main()
