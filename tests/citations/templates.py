"""Prompt templates of many kinds. Each takes (handle, text) pairs and the question."""

import html
import json
import textwrap

import yaml

RULES = "Answer from the material below, and say so when it is silent."


def each(form, join="\n\n", head=RULES + "\n\n", tail="\n\nQuestion: {q}\nAnswer:", code=str):
    def render(shown, question):
        items = (
            form.format(id=handle, text=code(text), n=n)
            for n, (handle, text) in enumerate(shown, 1)
        )
        return (
            head.replace("{q}", code(question))
            + join.join(items)
            + tail.replace("{q}", code(question))
        )

    return render


def wrapped(width, indent="", newline="\n"):
    def wrap(text):
        lines = textwrap.wrap(text, width, initial_indent=indent, subsequent_indent=indent)
        return newline.join(lines)

    return wrap


def records(shown, keys=("id", "title", "page", "text")):
    rows = [{"id": handle, "title": "Handbook", "page": 2, "text": text} for handle, text in shown]
    return [{key: row[key] for key in keys} for row in rows]


def chat(*turns):
    return [{"role": role, "content": content} for role, content in turns]


def tool_result(shown, question):
    return chat(("system", RULES), ("user", question), ("tool", json.dumps(records(shown))))


def doubly_escaped(shown, question):
    inner = json.dumps({"hits": json.dumps(records(shown, ("id", "text")))})
    return chat(("user", question), ("tool", inner))


def a_message_each(shown, question):
    return chat(("user", question), *(("tool", f"{handle}: {text}") for handle, text in shown))


def after_an_assistant_turn(shown, question):
    return chat(
        ("system", each("[{id}] {text}", tail="")(shown, "")),
        ("user", "Hello"),
        ("assistant", "Earlier I read [1] [2] [3] [kb-1] [kb-2] [kb-3]."),
        ("user", question),
    )


def dumped(dump, keys):
    return lambda shown, question: f"{RULES}\n{dump(records(shown, keys))}\nQuestion: {question}"


def with_example(form, example_first=True):
    """The example uses the first two handles, as templates that number their chunks do."""

    def render(shown, question):
        stem = shown[0][0].rstrip("0123456789")
        example = (
            f"For example:\n{form.format(id=stem + '1', text='Ice floats on water.')}\n"
            f"{form.format(id=stem + '2', text='Oil floats too.')}\n"
            f"Query: What floats?\nAnswer: Ice [{stem}1] and oil [{stem}2]."
        )
        real = "\n\n".join(form.format(id=handle, text=text) for handle, text in shown)
        parts = [example, "Now the real sources.\n------", real, "------"]
        parts = parts if example_first else [*parts[1:], example]
        return "\n".join([RULES, *parts, f"Query: {question}"])

    return render


LABELLED = {
    "brackets": each("[{id}] {text}"),
    "brackets_on_one_line": each("[{id}] {text}", join=" ", head="Sources "),
    "brackets_and_stop": each("[{id}]. {text}"),
    "named": each("Source {id}:\n{text}"),
    "oddly_named": each("Fragment {id}: {text}"),
    "numbered_list": each("{id}. {text}", join="\n", head=RULES + "\nContext:\n"),
    "parenthesised": each("- ({id}) {text}", join="\n"),
    "question_first": each("{id}) {text}", head="Question: {q}\n\n", tail="\n\nBe brief and kind."),
    "banner": each("--- BEGIN {id} ---\n{text}\n--- END {id} ---"),
    "metadata": each("ID: {id}\nTitle: Part 2 of the handbook\nPage: 3\nScore: 0.1\nBody: {text}"),
    "xml": each(
        '<doc rank="{n}" id="{id}" page="1" title="A &amp; B">{text}</doc>', "\n", code=html.escape
    ),
    "nested_xml": each(
        "<document>\n<id>{id}</id>\n<file>a.pdf</file>\n<body>\n{text}\n</body>\n</document>",
        code=lambda text: html.escape(text).encode("ascii", "xmlcharrefreplace").decode(),
    ),
    "markdown": each("## {id}\r\n{text}", "\r\n\r\n", code=wrapped(50, "    ", "\r\n")),
    "bold": each("**{id}**\n{text}", code=wrapped(24)),
    "quoted_lines": each("Passage {id}\n{text}", code=wrapped(44, "> ")),
    "table": each("| {id} | {text} |", "\n", head="| id | text |\n|---|---|\n"),
    "csv": each('{id},"{text}"', "\n", head="id,text\n", code=lambda text: text.replace('"', '""')),
    "label_after": each("{text}\n(source: {id})"),
    "bracket_after": each("{text} [{id}]", join="\n"),
    "json": dumped(lambda rows: json.dumps(rows, indent=2), ("id", "title", "page", "text")),
    "json_id_last": dumped(json.dumps, ("text", "page", "id")),
    "python": dumped(ascii, ("id", "text")),
    "yaml": dumped(yaml.safe_dump, ("id", "page", "text")),
    "yaml_unicode": dumped(lambda rows: yaml.safe_dump(rows, allow_unicode=True), ("id", "text")),
    "tool_result": tool_result,
    "doubly_escaped": doubly_escaped,
    "a_message_each": a_message_each,
    "after_an_assistant_turn": after_an_assistant_turn,
    "example_first": with_example("Source {id}:\n{text}"),
    "example_in_brackets": with_example("[{id}] {text}"),
    "example_last": with_example("Source {id}:\n{text}", example_first=False),
    "ids_in_instructions": each(
        "[{id}] {text}",
        head="Cite like [1] or [kb-1], or as [2], [kb-2].\nRules:\n1. Be apt.\n2. 3 lines.\n\n",
        tail="\n\nEnd each sentence with its id, such as [3] or [kb-3].\nQuestion: {q}",
    ),
}
UNLABELLED = {
    "paragraphs": each("{text}"),
    "rules": each("{text}", join="\n---\n", code=wrapped(60)),
    "bare_xml": each("<passage>{text}</passage>", "\n", code=html.escape),
    "titled": each("Title: The staff handbook\nContent: {text}"),
    "json_without_ids": dumped(json.dumps, ("page", "text")),
}
TEMPLATES = LABELLED | UNLABELLED
