"""How splitting an answer grows with its size. Run with `python -m tests.benchmarks.reading`."""

from functools import partial

from citations.claims import split_claims
from citations.records import Chunk, Message, Prompt, Reading
from tests.benchmarks.gates import cpu_seconds

# Each is repeated to make an answer.
UNITS = {
    "cited sentences": "The mill grinds {n} sacks a day [{n}]. ",
    "files and pages": "It opens at nine (file{n}.pdf, p. 2). ",
    "asides": "It opens (most days {n}) at nine [1]. ",
    "titles in asides": "It opens (Title Number {n}). It shuts (Other Name). ",
    "links": "See [the page](https://mill.example/{n}) for more. ",
    "uncited sentences": "The mill is open today. ",
    "one long sentence": "and flour [{n}] ",
    "quotations": 'It says "the wheel is made of oak [{n}]" there. ',
    "list items": "- Sacks of flour [{n}]\n",
    "a list of sources": "[{n}] Mill Handbook of 12 chapters\n",
    "table rows": "| {n} | flour | [1] |\n",
    "tags": '<p><cite id="{n}">It is old.</cite></p>',
    "brackets never closed": "[( <a {{ ",
}


def job(unit, count):
    """The chunks grow with the answer."""
    chunks = [
        Chunk(f"Passage {n} is about flour.", source_id=f"file{n}.pdf", title=f"Title Number {n}")
        for n in range(1, count // 10 + 1)
    ]
    shown = "\n\n".join(f"[{n}] {chunk.text}" for n, chunk in enumerate(chunks, 1))
    answer = "".join(unit.format(n=n % len(chunks) + 1) for n in range(count))
    prompt = Prompt(shown, (Message("", shown),))
    return partial(split_claims, answer, chunks, prompt=prompt, reading=Reading("paragraph"))


if __name__ == "__main__":
    for name, unit in UNITS.items():
        small, large = cpu_seconds(job(unit, 300), job(unit, 3000), rounds=2)
        print(f"{name:24}{small * 1e3:6.0f} ms {large * 1e3:6.0f} ms {large / small:5.1f}x")
