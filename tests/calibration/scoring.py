"""A judge whose scores a test decides, and the traffic and audits to measure it on."""

import itertools
import random

import pytest

from citations.verdicts import Support
from judges import loading
from judges.local.model import Reading
from reviewqueue.actions import blind_audits
from reviewqueue.models import Surface
from reviewqueue.queries.blind_audits import pair_to_label
from reviewqueue.queries.judge_error import measure, version_in_use
from tests.making import answer, queued

NAME = "local:stand-in"  # It passes scores from 0.5, and calls them partial from 0.1.
_WORDS = ("amber", "brass", "coral", "denim", "ebony", "flint", "hazel", "ivory", "khaki", "lilac")


class Shop:
    """Stands in for the network behind the real local judge, and knows each claim's truth."""

    name = "stand-in"

    def __init__(self):
        self.scores, self.sound, self.asked = {}, {}, []
        self._colours = itertools.product(_WORDS, repeat=4)  # No digits for the number check.

    def room(self):
        return 500

    def count(self, text):
        return len(text.split())

    def read(self, pairs):
        self.asked += pairs
        return {pair: Reading(self.scores[pair.claim.strip()], 0.0, 20) for pair in pairs}

    def claim(self, score, sound):
        text = f"The frame comes in {' '.join(next(self._colours))}."
        self.scores[text], self.sound[text] = score, sound
        return text

    def answer(self, *citations, **fields):
        """Each citation is a score, and whether people would call it supported."""
        text = " ".join(f"{self.claim(*one)[:-1]} [1]." for one in citations)
        return answer(text, ["The frame comes in many colours."], **fields)

    def log(self, citations, **fields):
        """Send them ten to an answer, have them judged, and return the entries opened."""
        starts = range(0, len(citations), 10)
        return queued(*(self.answer(*citations[at : at + 10], **fields) for at in starts))

    def audit(self, auditor, most=1_000, surface="shop"):
        """Label truthfully, and return the samples."""
        surface, samples = Surface.objects.get(name=surface), []
        while len(samples) < most and (draw := blind_audits.take_next(surface, auditor)):
            said = Support.YES if self.sound[pair_to_label(draw).claim] else Support.NO
            samples.append(blind_audits.label(draw, auditor, said))
        return samples


def measured(surface="shop"):
    surface = Surface.objects.get(name=surface)
    return measure(surface, version_in_use(surface))


@pytest.fixture
def shop(monkeypatch, first_ids):
    """The default judge is `NAME`, and audits are drawn the same way each time."""
    model, state = Shop(), random.getstate()
    monkeypatch.setenv("REVIEWQUEUE_JUDGE", NAME)
    monkeypatch.setattr(loading, "_has_local", lambda: True)
    monkeypatch.setattr(loading, "_model", lambda name: model)
    random.seed(1)
    yield model
    random.setstate(state)
