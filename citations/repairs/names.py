"""All that a marker could call a chunk, so that a new marker can speak like the old ones."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from citations.markers import Handles
from citations.provenance import naming


class Names:
    """One chunk's names, by their role. The most usual in a marker come first."""

    def __init__(self, handles: Handles, index: int) -> None:
        chunk, headers = handles.chunks[index], handles.headers
        shown = headers.fields.get(index, ()) if headers else ()
        source = chunk.source_id or chunk.url
        roles = {
            "marker": chunk.marker and naming.without_brackets(chunk.marker),
            "shown number": handles.number_of(index) if headers and headers.numbered else "",
            "id": chunk.chunk_id,
            "number": handles.number_of(index),
            **{f"shown {it.key or it.opener or at}": it.value for at, it in enumerate(shown)},
            "source": chunk.source_id,
            "file": naming.file_name(source),
            "file's stem": naming.file_name(source).rpartition(".")[0],
            "title": chunk.title,
            "url": next(filter(naming.is_url, (chunk.url, source, chunk.chunk_id)), chunk.url),
        }
        self.by_role = {role: name for role, name in roles.items() if name}
        pages = (
            naming.pages_of(chunk.locator),
            *(naming.split_place(name)[1] for name in self.by_role.values()),
            *(naming.pages_of(it.value) for it in shown if it.key.startswith("page")),
        )
        self.page = next((str(found[0]) for found in pages if found), "")

    @property
    def url(self) -> str:
        return self.by_role.get("url", "")

    @property
    def site(self) -> str:
        try:
            return (urlsplit(self.url).hostname or "").removeprefix("www.")
        except ValueError:
            return ""

    def role_of(self, written: str) -> str:
        """Return which kind of name `written` is, or blank if it is none of these."""
        for wanted in map(naming.fold, (written, naming.split_place(written)[0])):
            for role, name in self.by_role.items():
                if naming.fold(name) == wanted:
                    return role
        return ""

    def like(self, written: str, role: str) -> Iterator[str]:
        """Yield these names, starting with the one most like `written` and its `role`."""
        document, pages = naming.split_place(written)
        before_page = re.sub(r"\d.*", "", written[len(document) :]) if pages else ""
        kind = _kind(written) or None
        ranked = sorted(self.by_role.items(), key=lambda it: (it[0] != role, _kind(it[1]) != kind))
        for _, name in ranked:
            if before_page and self.page and not naming.split_place(name)[1] and not name.isdigit():
                yield f"{name}{before_page}{self.page}"
            yield name

    def in_place_of(self, old: "Names", text: str, written: str) -> str:
        """Replace the old chunk's names with these in some text, such as a tag's attributes."""
        swaps = {
            name: self.by_role.get(role, "")
            for role, name in reversed(old.by_role.items())
            if name == written or naming.is_distinctive(name) or role == "title"
        }
        if not swaps:
            return text
        listed = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
        return re.sub(
            rf"(?<![\w-])(?:{listed})(?![\w-])",
            lambda found: re.sub('["<>]', "", swaps[found[0]]),
            text,
        )


def _kind(name: str) -> str:
    return "number" if naming.is_number(name) else naming.kind_of(name)
