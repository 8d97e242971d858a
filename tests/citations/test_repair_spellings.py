"""Repairs in every spelling of a marker: the new text must read back as the new claims."""

import random
from dataclasses import replace

import pytest

from citations.claims import split_claims
from citations.records import Chunk, Message, Prompt, Reading
from citations.repairs import Cite, Drop, Narrow, Replace, Uncite, apply_edits

TOPICS = ("weir", "quay", "mill", "barn")
BARE = tuple(Chunk(f"All that is known about the old {topic}.") for topic in TOPICS)
CHUNKS = tuple(
    Chunk(
        chunk.text,
        f"kb-{n + 1}7",
        source_id=f"{topic}.pdf",
        title=f"{topic.title()} Handbook",
        url=f"https://{topic}.example/facts",
        locator=f"page {n + 5}",
    )
    for n, (topic, chunk) in enumerate(zip(TOPICS, BARE, strict=True))
)
PAGES = tuple(replace(chunk, chunk_id=f"plan.pdf#page={n + 3}") for n, chunk in enumerate(BARE))
PARAGRAPH = Reading(citation_scope="paragraph")


def showing(*labels):
    text = "\n\n".join(f"{label} {chunk.text}" for label, chunk in zip(labels, BARE, strict=True))
    return Prompt(text, (Message("", text),))


class Style:
    """`form` is filled with a chunk's fields, with `n` from 1, `zero` from 0, and `own` names."""

    def __init__(self, form, chunks=CHUNKS, prompt=None, own=TOPICS, **settings):
        self.form, self.chunks, self.prompt, self.own = form, chunks, prompt, own
        self.reading = Reading(**settings)

    def marker(self, at):
        chunk = self.chunks[at]
        return self.form.format(
            c=chunk, n=at + 1, zero=at, page=at + 5, own=self.own[at], raised="¹²³⁴"[at]
        )

    def sentence(self, words, cited):
        if "…" in self.form and cited:
            return self.marker(cited[0]).replace("…", f"{words}.")
        return " ".join([words, *map(self.marker, cited)]) + "."

    def read(self, text, reading=None):
        return split_claims(text, self.chunks, "", self.prompt, reading or self.reading)

    def repaired(self, text, *edits, reading=None):
        reading = reading or self.reading
        claims = self.read(text, reading)
        return apply_edits(text, claims, edits, self.chunks, prompt=self.prompt, reading=reading)


STYLES = [
    *map(Style, ["[{n}]", "[^{n}]", "【{n}】", "\\[{n}\\]", "<sup>{n}</sup>", "[doc{n}]"]),
    *map(Style, ["[Bron {n}]", "[источник {n}]", "[资料{n}]", "(Source {n})", "[[{n}]]"]),
    *map(Style, ["[{c.chunk_id}]", "({c.chunk_id})", "{{{{source:{c.chunk_id}}}}}"]),
    *map(Style, ["[Source: {c.source_id}]", "({c.source_id}, S. {page})", "[{c.title}]"]),
    *map(Style, ["[{c.title}]({c.url})", "([{own}.example]({c.url}))", "[[{n}]]({c.url})"]),
    *map(Style, ['<a href="{c.url}">{c.title}</a>', "[Data: Sources ({n})]", "##{n}$$"]),
    Style("\ue200cite\ue202{c.chunk_id}\ue201"),
    Style("【{c.chunk_id}†{c.source_id}】"),
    Style('<cite id="{n}">…</cite>'),
    Style('<ref doc="{c.chunk_id}" title="{c.title}"/>'),
    Style('<cite source="{c.source_id}" page="{page}">…</cite>'),
    Style("[{c.chunk_id}]", PAGES),
    Style("[{zero}]", BARE, markers_from=0),
    Style("[ID:{zero}]", BARE, markers_from=0),
    Style("<<see {c.chunk_id}>>", marker_form="<<see ID>>"),
    Style("~v2/{n}~", BARE, marker_form="~v2/ID~"),
    Style("[{own}]", BARE, showing("[4]", "[2]", "[9]", "[1]"), own="4291"),
    Style("[{own}]", CHUNKS, showing("[A1]", "[B1]", "[A2]", "[C1]"), own=["A1", "B1", "A2", "C1"]),
]
each_style = pytest.mark.parametrize("style", STYLES, ids=lambda style: ascii(style.form))
PLAIN = Style("[{n}]")


@each_style
def test_a_new_marker_is_spelled_like_the_answers_own(style):
    def answer(*cited):
        return " ".join(
            style.sentence(f"The hall has {n}0 seats", it) for n, it in enumerate(cited)
        )

    assert style.repaired(answer([0], [1]), Replace(0, 0, "x", 2)).text == answer([2], [1])
    assert style.repaired(answer([0], [1]), Uncite(1, 0)).text == answer([0], [])
    assert style.repaired(answer([0], []), Cite(1, "x", 3)).text == answer([0], [3])


def _edit(dice, index, claim, cited):
    """An edit, with the words and the chunks that it should leave. None for a dropped claim."""
    new = dice.randrange(len(TOPICS))
    at = dice.randrange(len(cited)) if cited else None
    rest = set(cited) - {cited[at]} if cited else set()
    shorter = claim.text.replace(" in all", "")
    return dice.choice(
        [
            (Drop(index), None),
            (Narrow(index, shorter), (shorter, set(cited))),
            (Uncite(index, at), (claim.text, rest)) if cited else (Drop(index), None),
            (
                Replace(index, at, "x", new) if cited else Cite(index, "x", new),
                (claim.text, {*rest, new}),
            ),
        ]
    )


@each_style
@pytest.mark.parametrize("scope", ["sentence", "paragraph"])
def test_any_edits_read_back_as_intended_and_leave_the_other_claims_alone(style, scope):
    dice, reading = (
        random.Random(f"{style.form} {scope}"),
        replace(style.reading, citation_scope=scope),
    )
    for _ in range(10):
        cited = [dice.sample(range(4), dice.choice([0, 0, 1, 1, 2])) for _ in range(6)]
        text = "".join(
            style.sentence(f"Room {n} has 80 seats in all", it) + dice.choice([" "] * 4 + ["\n\n"])
            for n, it in enumerate(cited)
        )
        edits, wanted = [], []
        for index, claim in enumerate(style.read(text, reading)):
            chunks = [citation.named_chunks[0] for citation in claim.citations]
            edit, result = _edit(dice, index, claim, chunks)
            if dice.random() < 0.4:
                edits.append(edit)
            else:
                result = claim.text, set(chunks)
            wanted += filter(None, [result])
        repaired = style.repaired(text, *edits, reading=reading)
        found = [
            (claim.text, {at for it in claim.citations for at in it.named_chunks or [None]})
            for claim in style.read(repaired.text, reading)
        ]
        assert (found, repaired.unplaced) == (wanted, ()), (text, edits, repaired.text)
        assert not any(untidy in repaired.text for untidy in ("  ", " .", "\n\n\n"))


WEIR, MILL = CHUNKS[0].url, CHUNKS[2].url
LINKED = f"Boats pass [the upper weir]({WEIR}) in 9 minutes."
WRAPPED = '<cite id="1">It is 4 m high. It is 9 m wide. It has 2 gates.</cite>'


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        (LINKED, Uncite(0, 0), "Boats pass the upper weir in 9 minutes."),
        (LINKED, Replace(0, 0, "x", 2), LINKED.replace(WEIR, MILL)),
        (LINKED, Replace(0, 0, "memo"), "Boats pass the upper weir [memo] in 9 minutes."),
        (LINKED, Replace(0, 0, "https://b.example/a"), LINKED.replace(WEIR, "https://b.example/a")),
        (LINKED, Narrow(0, "Boats pass the upper weir."), f"Boats pass [the upper weir]({WEIR})."),
        (LINKED, Narrow(0, "Boats pass."), f"Boats pass ([the upper weir]({WEIR}))."),
        (
            WRAPPED,
            Drop(0),
            '<cite id="1">It is 9 m wide.</cite> <cite id="1">It has 2 gates.</cite>',
        ),
        (
            WRAPPED,
            Replace(1, 0, "x", 2),
            '<cite id="1">It is 4 m high.</cite> <cite id="3">It is 9 m wide.</cite> '
            '<cite id="1">It has 2 gates.</cite>',
        ),
        ('It <cite id="1">is 4 m</cite> high.', Uncite(0, 0), "It is 4 m high."),
        ('It <cite id="1">is 4 m</cite> high.', Replace(0, 0, 'a "b"'), 'It is 4 m [a "b"] high.'),
        ("<out>It is 4 m [1]. It is old [2].</out>", Drop(1), "<out>It is 4 m [1].</out>"),
        ("<out>It is 4 m high [1].</out>", Narrow(0, "It is high."), "<out>It is high [1].</out>"),
        ("It is 4 m high¹,².", Replace(0, 1, "x", 3), "It is 4 m high¹,⁴."),
        ("It is 4 m [1, p. 5; 2, p. 6].", Uncite(0, 1), "It is 4 m [1, p. 5]."),
        ("It is 4 m [1, p. 5].", Replace(0, 0, "x", 2), "It is 4 m [3]."),
        ("It is 4 m [Bron 1, Bron 2].", Replace(0, 1, "x", 2), "It is 4 m [Bron 1, Bron 3]."),
        ("It is 4 m [kb-99].", Replace(0, 0, "x", 2), "It is 4 m [kb-37]."),
        ("It is 4 m [9].", Replace(0, 0, "x", 2), "It is 4 m [3]."),
        ("It is 4 m [dam.pdf, p. 2].", Replace(0, 0, "x", 2), "It is 4 m [mill.pdf, p. 7]."),
        ("It is 4 m [1][2].", Replace(0, 0, "kb-27", 1), "It is 4 m [2]."),
        ("Passage 1 says it is 4 m.", Replace(0, 0, "x", 2), "Passage 3 says it is 4 m."),
    ],
)
def test_a_repair_keeps_the_sentence_whole(before, edit, after):
    assert PLAIN.repaired(before, edit).text == after


@pytest.mark.parametrize(
    ("edit", "after"),
    [
        (Drop(2), "It is 4 m high. It is 9 m wide. [1]"),
        (Drop(0), "It is 9 m wide. It has 2 gates. [1]"),
        (Narrow(0, "It is 4 m."), "It is 4 m. It is 9 m wide. It has 2 gates. [1]"),
        (Uncite(2, 0), "It is 4 m high. It is 9 m wide. [1] It has 2 gates."),
        (Uncite(0, 0), "It is 4 m high.\n\nIt is 9 m wide. It has 2 gates. [1]"),
        (Replace(2, 0, "x", 1), "It is 4 m high. It is 9 m wide. [1] It has 2 gates. [2]"),
        (Replace(1, 0, "x", 1), "It is 4 m high. [1] It is 9 m wide. [2] It has 2 gates. [1]"),
    ],
)
def test_a_paragraphs_marker_is_left_to_the_other_sentences(edit, after):
    text = "It is 4 m high. It is 9 m wide. It has 2 gates. [1]"
    assert PLAIN.repaired(text, edit, reading=PARAGRAPH).text == after


def test_a_list_item_that_cannot_lose_its_lists_marker_is_reported():
    text = "- It is 4 m high.\n- It is 9 m wide [1]."
    assert PLAIN.repaired(text, Drop(1), reading=PARAGRAPH).text == "- It is 4 m high [1]."
    uncited = PLAIN.repaired(text, Uncite(0, 0), reading=PARAGRAPH)
    assert (uncited.text, uncited.unplaced, uncited.claims[0].handles) == (text, (0,), ())


@pytest.mark.parametrize(
    ("edit", "after"),
    [
        (Drop(1), "The dam measures [1]:\n- It is 9 m wide."),
        (Replace(1, 0, "x", 1), "The dam measures [1]:\n- It is 4 m high [2].\n- It is 9 m wide."),
        (Drop(0), "- It is 4 m high.\n- It is 9 m wide [1]."),
    ],
)
def test_a_list_keeps_the_marker_of_its_lead_in(edit, after):
    text = "The dam measures [1]:\n- It is 4 m high.\n- It is 9 m wide."
    repaired = PLAIN.repaired(text, edit, reading=PARAGRAPH)
    assert (repaired.text, repaired.unplaced) == (after, ())


def test_an_item_that_cannot_lose_its_lead_ins_marker_is_reported():
    text = "The dam measures [1]:\n- It is 4 m high.\n- It is 9 m wide."
    uncited = PLAIN.repaired(text, Uncite(1, 0), reading=PARAGRAPH)
    assert (uncited.text, uncited.unplaced) == (text, (1,))


def test_a_chunk_of_a_split_page_is_named_by_the_page():
    split = Style("[{c.chunk_id}]", (*PAGES, replace(PAGES[1], text="More of it.")))
    repaired = split.repaired("It is 4 m [plan.pdf#page=3].", Replace(0, 0, "x", 4))
    assert repaired.text == "It is 4 m [plan.pdf#page=4]."


def test_the_first_marker_of_an_answer_takes_the_teams_form():
    style = Style("", marker_form="<<see ID>>")
    assert style.repaired("It is 4 m.", Cite(0, "x", 1)).text == "It is 4 m. <<see kb-27>>"
