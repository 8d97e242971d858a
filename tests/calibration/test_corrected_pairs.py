"""Importing a pair again with another label."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviewqueue.models import Event, Sample
from tests.making import lines


@pytest.fixture
def send(client, owner):
    """Imports pairs, each a claim and its label. Returns the result's tone and its words."""
    client.force_login(owner)

    def post(*pairs):
        rows = [{"claim": claim, "passage": "Open daily.", "label": it} for claim, it in pairs]
        file = SimpleUploadedFile("pairs.jsonl", lines(*rows))
        page = client.post("/calibration/import/", {"file": file}).text
        tone, text = re.search(r'notice stack (\w*)">(.*?)</p>', page, re.DOTALL).groups()
        return tone, " ".join(re.sub("<.*?>", "", text).split())

    return post


def labels():
    return list(Sample.objects.order_by("pk").values_list("label", "supported"))


def test_a_corrected_label_is_taken_and_told(send):
    send(("Open.", "yes"), ("Shut.", "yes"))
    tone, text = send(("Open.", "yes"), ("Shut.", "no"))
    assert labels() == [("yes", True), ("no", False)]
    assert tone == "good"
    assert text.startswith("0 added, 1 corrected, 1 already in the set")
    assert Event.objects.last().summary.endswith("corrected 1 from yes to no")


def test_a_file_that_contradicts_itself_says_so_and_changes_nothing_when_sent_again(send):
    pairs = [("Shut.", "no"), *((f"Claim {n}.", "yes") for n in range(200)), ("Shut.", "yes")]
    for start in ("201 added, 1 already", "0 added, 202 already"):
        tone, text = send(*pairs)
        assert (tone, labels()[0]) == ("warn", ("no", False))
        assert text.startswith(start)
        assert "whose label was kept: line 202." in text


def test_an_import_that_changed_nothing_is_not_green(send):
    assert [send(("Open.", "yes"))[0] for _ in range(2)] == ["good", ""]
