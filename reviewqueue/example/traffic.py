"""Nine weeks of questions and answers, the same at each load on the same day of the week."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from citations.verdicts import Support
from reviewqueue.example.content import Assistant, FaultKind, Release, Sentence, Slip, Topic

_REPEATS = 600
DAYS = 62


@dataclass(frozen=True)
class Exchange:
    """One question and its answer. Most faults strike only the first sentence."""

    assistant: Assistant
    request_id: str
    day: int
    hours_earlier: float  # Than that day's import.
    model: str
    chunking_strategy: str
    question: str
    retrieved: list[str]
    sentences: list[Sentence]
    closing: str
    fault: FaultKind | None = None

    @property
    def release(self) -> Release:
        return self.assistant.release_on(self.day)


def exchanges_on(assistant: Assistant, day: int) -> Iterator[Exchange]:
    # A seed for each answer, so that editing one part of the data leaves the rest as it was.
    def chance(*key: object) -> Random:
        return Random(str((assistant.name, day, *key)))

    copied_in = assistant.release_on(day).copied_in
    for number in range(int(assistant.answers_a_day + chance().random())):
        is_copied = chance(number, "copied").random() < copied_in
        exchange = _sound(assistant, day, chance(number))
        yield replace(exchange, fault="copied_example") if is_copied else exchange
    for fault in assistant.faults:
        if day in fault.days:
            exchange = replace(_sound(assistant, day, chance(fault.kind)), fault=fault.kind)
            yield _run_away(exchange) if fault.kind == "runaway" else exchange
    for topic in assistant.topics:
        for number, slip in enumerate(topic.slips):
            if day in slip.days:
                yield _slipped(assistant, day, chance(topic.retrieved, number), topic, slip)


def _sound(assistant: Assistant, day: int, chance: Random) -> Exchange:
    topic = chance.choice(assistant.topics)
    sentences = [Sentence(text=text) for text in topic.sentences]
    if len(sentences) > 3 and chance.random() < 0.6:
        del sentences[chance.randrange(1, len(sentences))]
    return _exchange(assistant, day, chance, topic, sentences)


def _run_away(exchange: Exchange) -> Exchange:
    """Have the model repeat itself to its token limit, in a claim too long for the local judge."""
    *sound, last = exchange.sentences
    text = last.text.replace(" [", f"{', and so on' * _REPEATS} [", 1)
    return replace(exchange, sentences=[*sound, Sentence(text=text, truth=Support.NO)])


def _slipped(assistant: Assistant, day: int, chance: Random, topic: Topic, slip: Slip) -> Exchange:
    sentences = [Sentence(text=text) for text in topic.sentences]
    sentences[slip.replaces - 1] = slip
    exchange = _exchange(assistant, day, chance, topic, sentences)
    return replace(exchange, question=slip.question or exchange.question)


def _exchange(
    assistant: Assistant, day: int, chance: Random, topic: Topic, sentences: list[Sentence]
) -> Exchange:
    retrieved = list(topic.retrieved)
    if chance.random() < 0.4:  # The best chunk is not always ranked first.
        retrieved.insert(chance.randrange(1, len(retrieved)), retrieved.pop(0))
    return Exchange(
        assistant=assistant,
        request_id=f"req_{chance.getrandbits(40):010x}",
        day=day,
        hours_earlier=chance.uniform(0, 22),
        model=chance.choice(assistant.models),
        chunking_strategy=topic.chunking_strategy or assistant.chunking_strategy,
        question=chance.choice(topic.questions),
        retrieved=retrieved,
        sentences=sentences,
        closing=chance.choice(assistant.closings),
    )
