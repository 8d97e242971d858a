"""The data files: a surface's documents, the questions it is asked, and how it goes wrong.

A sentence cites a chunk as `[returns-2]`, the second of that document, or with a quote as
`[returns-2 «the words»]`. A topic's `sentences` are sound. Its `slips` are written mistakes, each
taking the place of one sentence, and a surface's `faults` are made by code. Days count back from
the day of loading. Where the weekly report must see a change whole, its day is "last Monday", the
first of the last full week.
"""

import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo

from citations.verdicts import Support

DATA = Path(__file__).parent / "data"
SURFACES = ("support-bot", "hr-assistant", "docs-assistant")
CHECKED_OUTSIDE = "contract-search"

_CITATION = re.compile(r" ?\[([a-z]+-\d+)(?: «(.+?)»)?\]")

FaultKind = Literal[
    "invented_id",
    "copied_example",
    "doubled",
    "old_version",
    "wrong_page",
    "swapped_id",
    "blank_quote",
    "dropped_chunk",
    "cut_log",
    "no_chunks_logged",
    "runaway",
]


def _day(value: object, info: ValidationInfo) -> object:
    return info.context if value == "last Monday" else value


Day = Annotated[int, BeforeValidator(_day)]


class Cites(NamedTuple):
    chunk_id: str
    quote: str


class Chunk(NamedTuple):
    chunk_id: str
    source_id: str
    title: str
    document_version: str
    locator: str
    position: int
    text: str


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Sentence(_Strict):
    """A claim with what is true of it, and so what a careful reviewer would do if it failed."""

    text: str
    truth: Support = Support.YES  # Whether each cited chunk, alone, says it.
    narrow: str = ""
    replace: str = ""  # The chunk that it should have cited.
    cause: str = ""
    note: str = ""

    @property
    def claim(self) -> str:
        return _CITATION.sub("", self.text)

    @property
    def citations(self) -> list[Cites]:
        return [Cites(*found) for found in _CITATION.findall(self.text)]


class Slip(Sentence):
    truth: Support = Support.NO
    days: list[int]
    replaces: int  # Counted from 1.
    question: str = ""


class Topic(_Strict):
    questions: list[str]
    retrieved: list[str]
    sentences: list[str]
    slips: list[Slip] = []
    chunking_strategy: str = ""


class Document(_Strict):
    title: str
    version: str
    chunks: dict[str, str]  # By locator.


class Release(_Strict):
    """A version of the code that assembles prompts."""

    day: Day
    version: str
    cuts_at: int | None = None  # The most characters of a chunk that it lets through.
    worked_example: str = ""
    copied_in: float = 0  # The share of answers that take every label from the worked example.


class Fault(_Strict):
    kind: FaultKind
    days: list[int]


class Assistant(_Strict):
    name: str
    style: Literal["chat", "text", "structured"]
    instructions: str
    answers_a_day: float
    models: list[str]
    chunking_strategy: str
    site: str
    closings: list[str] = [""]
    releases: list[Release]
    faults: list[Fault]
    documents: dict[str, Document]
    topics: list[Topic]

    @cached_property
    def chunks(self) -> dict[str, Chunk]:
        found = (
            Chunk(f"{source}-{n}", source, document.title, document.version, locator, n, text)
            for source, document in self.documents.items()
            for n, (locator, text) in enumerate(document.chunks.items(), 1)
        )
        return {chunk.chunk_id: chunk for chunk in found}

    def release_on(self, day: int) -> Release:
        return [release for release in self.releases if release.day >= day][-1]


class Failure(Sentence):
    truth: Support = Support.NO
    days: list[int]
    question: str
    chunk_id: str
    passage: str = ""
    reason: str
    reply: str = ""


class OutsideChecker(_Strict):
    judge: str
    model: str
    failures: list[Failure]


class CausePlot(_Strict):
    title: str
    kind: str
    notes: str
    ticket_url: str = ""
    rule: dict[str, str] = {}
    opened: int
    started: int | None = None
    fixed: Day | None = None
    version: str = ""  # That fixed it.


def cause_plots(last_monday: int) -> dict[str, CausePlot]:
    plots = _read("causes").items()
    return {key: CausePlot.model_validate(plot, context=last_monday) for key, plot in plots}


def assistants(last_monday: int) -> list[Assistant]:
    return [
        Assistant.model_validate({"name": name, **_read(name)}, context=last_monday)
        for name in SURFACES
    ]


def outside_checker() -> OutsideChecker:
    return OutsideChecker.model_validate(_read(CHECKED_OUTSIDE))


def _read(name: str) -> dict[str, object]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))
