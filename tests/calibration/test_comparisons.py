"""Importing and exporting labelled pairs, and trying judges on them."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from citations.verdicts import Support
from reviewqueue.actions import blind_audits
from reviewqueue.actions.exports import export
from reviewqueue.models import Entry, Sample
from reviewqueue.models.calibration import PairSet
from reviewqueue.queries.calibration import pair_of
from tests.app.offline import run
from tests.calibration.scoring import NAME, measured
from tests.judges.endpoint import BAD_KEY
from tests.making import (
    accept,
    answer,
    failure,
    lines,
    make_surface,
    make_user,
    queued,
    repair,
    run_jobs,
)

PAIR = {"claim": "The shop opens at nine.", "passage": "Open from nine.", "label": "yes"}
AWKWARD = ["=1+1", '退款, "30天"\nand more', "a\x00b \ud83d", "'quoted"]


@pytest.fixture
def upload(client, admin):
    client.force_login(admin)

    def upload(rows, file="pairs.jsonl", **fields):
        content = rows if isinstance(rows, bytes) else lines(*rows)
        sent = {"file": SimpleUploadedFile(file, content), **fields}
        return client.post("/calibration/import/", sent).text

    return upload


def scored(shop, *citations):
    return [PAIR | {"claim": shop.claim(score, None), "label": it} for score, it in citations]


def compare(client, query, judges=None):
    url = f"/calibration/compare/?{query}"
    if judges:
        assert client.post(url, {"judges": judges}).status_code == 302
        run_jobs()
    return client.get(url)


def test_good_rows_are_stored_once_and_a_bad_one_is_named(upload):
    rows = [PAIR, PAIR | {"claim": "It never closes.", "label": "banana"}, PAIR | {"passage": " "}]
    page = upload(rows)
    assert "1 added, 0 already in the set, 2 refused" in page
    assert all(part in page for part in ("Line 2: ", "banana", "Line 3: "))
    rows[1]["label"] = False
    assert "1 added, 1 already in the set, 0 refused" in upload(rows[:2])
    assert list(Sample.objects.order_by("pk").values_list("label", flat=True)) == ["yes", "no"]
    assert (PairSet.objects.count(), Entry.objects.count()) == (1, 0)


def test_unknown_headers_are_listed_beside_those_needed(upload):
    page = upload(b"text,source,grade\r\na,b,yes\r\n", "pairs.csv")
    assert all(part in page for part in ("grade", "Needed: claim, passage and label"))
    assert not PairSet.objects.exists()


@pytest.mark.parametrize("kind", ["jsonl", "csv", "xlsx"])
def test_exported_samples_import_again(upload, shop, reviewer, kind):
    for entry in queued(*(failure(claim=text, passage=f"{text}!") for text in AWKWARD)):
        repair(entry, reviewer)
    shop.log([(0.9, True)])
    shop.audit(reviewer)

    def held(samples):
        return [(pair_of(it), it.label, it.gate) for it in samples.order_by("pk")]

    before = held(Sample.objects.all())
    page = upload(b"".join(export("samples", kind, None)), f"samples.{kind}")
    assert "5 added, 0 already in the set, 0 refused" in page
    assert held(Sample.objects.filter(source="import")) == before


def test_an_export_gives_the_same_comparison_anywhere(
    client, upload, shop, reviewer, owner, capsys, tmp_path, monkeypatch
):
    """An audit outranks a decision; second opinions and other checks' samples are left out."""
    monkeypatch.setattr(blind_audits, "SECOND_OPINION_SHARE", 1)
    accept(shop.log([(0.3, False), (0.9, True)])[0], reviewer)
    accept(queued(failure(reason="number_mismatch"))[0], reviewer)
    accept(queued(failure(reason="uncited_claim", passage=None, chunk_id=None))[0], reviewer)
    shop.audit(reviewer)
    shop.audit(owner)
    (tmp_path / "samples.jsonl").write_bytes(exported := b"".join(export("samples", "jsonl", None)))
    assert "0 refused" in upload(exported)

    done = run(capsys, "evaluate", tmp_path / "samples.jsonl", "--json")
    assert (done.status, "Left out 4 exported samples" in done.err) == (0, True)
    [offline] = json.loads(done.out)
    assert (offline["n"], offline["balanced_accuracy"]) == (2, 1)
    for query in ("surface=shop", f"set={PairSet.objects.get().pk}"):
        [card] = compare(client, query, NAME).context["comparison"].cards
        assert (card.n, card.balanced_accuracy) == (2, 1)


def test_only_pairs_declared_random_count_in_error_rates(client, upload, shop):
    shop.log([(0.9, True)] * 8 + [(0.05, False)] * 2)
    surface = make_surface().pk
    rows = scored(shop, (0.9, "yes"), (0.9, "partial"), (0.05, "no"))
    upload(rows, name="picked", surface=surface)
    compare(client, "surface=shop", NAME)
    assert measured().estimate.false_pass is None
    assert "needs the surface" in upload(rows, name="drawn", is_random="on")
    assert "was not declared random" in upload(rows, name="picked", surface=surface, is_random="on")
    upload(rows, name="drawn", surface=surface, is_random="on")
    run_jobs()
    assert measured().estimate.false_pass.value == pytest.approx(0.4 / 0.6)
    assert compare(client, "surface=shop").context["comparison"].samples == 3
    client.post(f"/calibration/import/{PairSet.objects.get(is_random=True).pk}/remove/")
    assert measured().estimate.false_pass is None


def test_random_pairs_are_judged_over_http_and_move_the_error_rates(client, upload, judge):
    judge.script = lambda pair: "no" if "never" in pair.claim else "yes"
    queued(answer(), answer("Refunds are never paid [1]."))
    surface, address = make_surface().pk, "/calibration/?surface=shop"

    def false_pass_after(*labelled):
        rows = [PAIR | {"claim": claim, "label": label} for claim, label in labelled]
        upload(rows, name="drawn", surface=surface, is_random="on")
        run_jobs()
        assert {claim for claim, _ in labelled} <= {asked.pair.claim for asked in judge.requests}
        return client.get(address).context["measured"].estimate.false_pass.value

    assert false_pass_after(("It opens.", "yes"), ("It never shuts.", "no")) == 0
    assert false_pass_after(("It opens at noon.", "no")) == pytest.approx(1 / 2)


def test_exported_decisions_cannot_pose_as_a_random_sample(upload, reviewer):
    accept(queued(failure())[0], reviewer)
    exported = b"".join(export("samples", "jsonl", None))
    assert "no random draw gave" in upload(exported, surface=make_surface().pk, is_random="on")
    assert not PairSet.objects.exists()


def test_judges_are_compared_on_the_same_pairs(client, upload, shop, judge):
    rows = scored(shop, (0.9, "yes"), (0.3, "yes"), (0.6, "partial"), (0.05, "no"))
    upload(rows)
    query = f"set={PairSet.objects.get().pk}"
    page = compare(client, query, f"{NAME}, openai:scripted")
    found = page.context["comparison"]
    cards = {it.name: card for it, card in zip(found.versions, found.cards, strict=True)}
    assert (cards[NAME].false_pass_rate.value, cards[NAME].auc) == (0.5, 0.75)
    chat = cards["openai:scripted"]
    assert (chat.false_pass_rate.value, chat.auc, chat.tokens_per_pair > 0) == (1, None, True)
    assert [it.sample.claim for it in found.differences] == [rows[1]["claim"], rows[3]["claim"]]
    assert "Pairs on which they differ: 2" in page.text
    compare(client, query, "openai:scripted")
    assert (len(judge.requests), Entry.objects.count()) == (4, 0)


def test_an_unusable_reply_is_counted_and_asked_about_again(client, upload, judge):
    upload([PAIR])
    judge.script = ["Not sure"]
    assert compare(client, "", "openai:scripted").context["comparison"].cards[0].errors == 1
    judge.script = [Support.YES]
    assert compare(client, "", "openai:scripted").context["comparison"].cards[0].errors == 0


def test_a_judge_that_stops_says_why_and_can_be_tried_again(client, upload, judge):
    upload([PAIR])
    judge.script = [BAD_KEY]
    assert "openai:other has stopped" in compare(client, "", "openai:other, openai:typo").text
    judge.script = ["yes"]
    page = compare(client, "", "openai:other")
    assert (page.context["comparison"].shared, page.context["owed"]) == (1, [])


def test_only_an_admin_sends_samples_to_a_judge_that_exists(client, upload, owner, judge):
    upload([PAIR])
    assert "no judge called" in client.post("/calibration/compare/", {"judges": "banana"}).text
    client.force_login(owner)
    assert client.post("/calibration/compare/", {"judges": "openai:a"}).status_code == 403
    run_jobs()
    assert judge.requests == []


def test_a_limited_user_keeps_to_the_sets_of_their_surfaces(client, upload):
    hidden = make_surface("payroll").pk
    upload([PAIR], name="salaries", surface=hidden)
    theirs = PairSet.objects.get().pk
    client.force_login(make_user("owner", limited_to=["shop"]))
    assert "Choose one of your surfaces" in upload([PAIR])
    assert "Select a valid choice" in upload([PAIR], surface=hidden)
    assert "salaries" not in upload([PAIR], surface=make_surface().pk)
    assert compare(client, f"set={theirs}").status_code == 404
    assert client.post(f"/calibration/import/{theirs}/remove/").status_code == 404
