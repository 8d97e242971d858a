"""Perplexity: a chat completion whose [n] markers count into a list of search results."""

import re

from citations.formats.providers.calls import Body, Call, at, items, objects, string, texts
from citations.records import Chunk

_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.DOTALL)


def matches(response: Body) -> bool:
    has_sources = response.get("citations") or response.get("search_results")
    return bool(has_sources and objects(response.get("choices")))


def read(request: Body, response: Body, call: Call) -> None:
    call.messages += items(request.get("messages"))
    call.no_passage_because = "No snippet came back for this page. Log search_results too."
    content = at(objects(response["choices"])[0], "message", "content")
    call.say(_THINKING.sub("", "".join(texts(content))))
    results = objects(response.get("search_results"))
    by_url = {string(result.get("url")): result for result in results}
    urls = items(response.get("citations")) or [result.get("url") for result in results]
    for number, url in enumerate(map(string, urls), 1):
        result = by_url.get(url, {})
        chunk = Chunk(
            string(result.get("snippet")),
            chunk_id=url if url and url not in call.chunks else f"source-{number}",
            marker=str(number),
            title=string(result.get("title")),
            url=url,
        )
        call.returned(chunk)
