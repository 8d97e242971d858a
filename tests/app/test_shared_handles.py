"""Markers that name several chunks, count from 0 or cite a paragraph, from intake to export."""

import json

import pytest

from reviewqueue.actions.exports import export
from reviewqueue.models import Answer, Citation, Entry, Sample
from reviewqueue.queries.calibration import pair_of
from tests.app.offline import run
from tests.making import accept, answer, make_surface, queued, repair

pytestmark = pytest.mark.django_db

PAGE, OTHER_PAGE = "zoo.pdf#page=2", "zoo.pdf#page=6"
OTTERS = "Otters are fed at the lower pool by two keepers."
PENGUINS = "Penguins parade past the kiosk, 14 of them at a time."
LEFT_OUT = "The aviary holds 75 parrots."
LEMURS = "Lemurs roam freely on the island."
GOATS = "Goats may be petted in the farmyard."
CHUNKS = [
    *({"chunk_id": PAGE, "text": text} for text in (OTTERS, PENGUINS, LEFT_OUT)),
    *({"chunk_id": OTHER_PAGE, "text": text} for text in (LEMURS, GOATS)),
]


def zoo(text, **fields):
    shown = (f"{it['chunk_id']}: {it['text']}" for it in CHUNKS if it["text"] != LEFT_OUT)
    return answer(text, request_id="r", prompt="\n\n".join(shown), **fields) | {"chunks": CHUNKS}


def exported(kind):
    return [json.loads(line) for line in b"".join(export(kind, "jsonl", None)).splitlines()]


@pytest.fixture
def doubting(judge):
    judge.script = lambda pair: "no"
    return judge


@pytest.fixture
def regress(capsys, tmp_path):
    def regress(file_format="jsonl"):
        path = tmp_path / f"cases.{file_format}"
        path.write_bytes(b"".join(export("regressions", file_format, None)))
        return run(capsys, "regress", path).out.splitlines()[-1]

    return regress


def test_it_is_one_citation_and_everyone_gets_the_part_that_fits(doubting, admin, api, client):
    [entry] = queued(zoo(f"Penguins parade past the kiosk [{PAGE}]."))
    [citation] = api(admin).get("/answers/r").json()["claims"][0]["citations"]
    assert (citation["chunk_id"], citation["chunk_indexes"]) == (PAGE, [1, 0])
    assert [row["passage"] for row in exported("queue")] == [PENGUINS]
    client.force_login(admin)
    page = client.get(entry.get_absolute_url()).text
    assert "also names 1 other chunk" in page
    assert page.index("Penguins parade past the kiosk, 14") < page.index("Otters are fed")
    assert f"{OTHER_PAGE} · “Goats may be petted" in page
    accept(entry, admin)
    assert pair_of(Sample.objects.get()).passage == PENGUINS


def test_only_the_chunks_that_reached_the_prompt_count(judge, reviewer):
    [entry] = queued(zoo(f"Otters are fed 14 fish [{PAGE}]. There are 75 parrots [{PAGE}]."))
    assert (entry.excerpt, entry.reason) == ("There are 75 parrots.", "number_mismatch")
    assert repair(entry, reviewer, "narrow", claim="There are 75.").recheck == "number_mismatch"


def test_a_shared_name_given_as_the_replacement_means_the_chunk_that_fits(doubting, reviewer):
    [entry] = queued(zoo(f"Goats may be petted [{PAGE}]."))
    assert repair(entry, reviewer, "replace", chunk=OTHER_PAGE).new_chunk.text == GOATS
    assert exported("repairs")[0]["repaired_answer"] == f"Goats may be petted [{OTHER_PAGE}]."


@pytest.mark.parametrize(
    ("how", "more"),
    [("narrow", {"claim": "It opened in 2019."}), ("replace", {"chunk": "2"})],
)
def test_a_repair_may_take_a_number_from_the_heading_that_was_shown(judge, reviewer, how, more):
    claim = "It opened in 2019 with 8 otters" if how == "narrow" else "It opened in 2021"
    prompt = f"[1] Pool news, May 2019\n{OTTERS}\n\n[2] Island news, June 2021\n{LEMURS}"
    [entry] = queued(answer(f"{claim} [1].", [OTTERS, LEMURS], prompt=prompt))
    assert entry.reason == "number_mismatch"
    assert repair(entry, reviewer, how, **more).recheck == "unchecked"


def test_a_repair_follows_the_reading_that_the_answer_was_stored_with(doubting, admin, api, client):
    make_surface(citation_scope="paragraph", marker_form="<<see ID>>")
    first, last = queued(zoo(f"Otters are fed by keepers. Goats are petted <<see {PAGE}>>."))
    make_surface(citation_scope="", marker_form="")
    client.force_login(admin)
    assert "cited by its paragraph" in client.get(first.get_absolute_url()).text
    assert "cited by its paragraph" not in client.get(last.get_absolute_url()).text
    repair(last, admin, "replace", chunk=OTHER_PAGE)
    read = api(admin).get("/answers/r").json()
    assert read["claims"][0]["citations"][0]["by_paragraph"]
    assert read["repaired_answer"] == (
        f"Otters are fed by keepers <<see {PAGE}>>. Goats are petted <<see {OTHER_PAGE}>>."
    )


def test_the_stripped_answer_leaves_a_paragraphs_marker_to_its_sound_claims(judge, admin, api):
    text = f"Otters are fed by keepers. There are 99 goats. [{PAGE}]"
    queued(zoo(text, citation_scope="paragraph"))
    read = api(admin).get("/answers/r").json()
    assert read["stripped_answer"] == f"Otters are fed by keepers. [{PAGE}]"


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_a_case_is_replayed_with_its_answers_settings(judge, reviewer, regress, file_format):
    make_surface(markers_from=0, citation_scope="paragraph")
    text = "There are 99 otters. They are fed by keepers [0]."
    [entry] = queued({"surface": "shop", "answer": text, "chunks": [OTTERS, "It has 99 goats."]})
    repair(entry, reviewer)
    assert "claims" not in exported("regressions")[0]["record"]
    assert regress(file_format).startswith("1 case: 1 passed")


def test_a_case_keeps_the_chunks_that_were_named_when_its_text_reads_otherwise(
    judge, reviewer, regress
):
    chunks = [{"text": "It has 99 goats."}, {"text": OTTERS}]
    [entry] = queued({"answer": "There are 99 otters [1].", "chunks": chunks, "markers_from": 0})
    Answer.objects.update(settings={})
    repair(entry, reviewer)
    assert regress().startswith("1 case: 1 passed")


def test_a_case_on_a_cut_excerpt_is_not_failed_for_what_the_excerpt_lacks(
    doubting, reviewer, regress
):
    queued(answer())
    accept(Entry.objects.get(), reviewer)
    Citation.objects.update(excerpt_only=True)
    assert "1 skipped" in regress()
