"""Invented provider calls. Each says LEAD, then OPENING uncited, then CLAIM citing PASSAGE."""

QUESTION = "How long do refunds take?"
PASSAGE = "Card refunds arrive within ten days."
DOCUMENT = f"Returns are free. {PASSAGE} Vouchers never expire."
OPENING = "The shop opened in 2019. "
CLAIM = "A card refund takes ten days."
CLOSING = " Vouchers last for 2 years."
URL = "https://shop.example/help_(refunds)"
ASKED = {"role": "user", "content": QUESTION}


def code_points(text):
    return len(text)


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def utf8(text):
    return len(text.encode())


def anthropic(lead="", unit=code_points):
    document = {"type": "document", "source": {"type": "text", "data": lead + DOCUMENT}}
    start = unit(lead + "Returns are free. ")
    cited = {"type": "char_location", "document_index": 0, "cited_text": PASSAGE + " "}
    cited |= {"start_char_index": start, "end_char_index": start + len(PASSAGE) + 1}
    content = [
        {"type": "text", "text": lead + OPENING + "A card refund "},
        {"type": "text", "text": "takes ten days", "citations": [cited]},
        {"type": "text", "text": "." + CLOSING},
    ]
    asked = {"role": "user", "content": [document, {"type": "text", "text": QUESTION}]}
    return {"request": {"messages": [asked]}, "response": {"id": "msg_a", "content": content}}


def converse(lead="", unit=code_points):
    document = {"document": {"name": "help", "source": {"text": DOCUMENT}}}
    cited = {
        "location": {"documentChar": {"documentIndex": 0}},
        "sourceContent": [{"text": PASSAGE}],
    }
    content = [
        {"text": lead + OPENING},
        {"citationsContent": {"content": [{"text": CLAIM}], "citations": [cited]}},
    ]
    return {
        "request": {"messages": [{"role": "user", "content": [{"text": QUESTION}, document]}]},
        "response": {"output": {"message": {"content": content}}},
    }


def knowledge_base(lead="", unit=code_points):
    start = unit(lead + OPENING)
    part = {"text": CLAIM, "span": {"start": start, "end": start + len(CLAIM) - 1}}
    reference = {"content": {"text": PASSAGE}, "location": {"s3Location": {"uri": "s3://help/a"}}}
    cited = {
        "generatedResponsePart": {"textResponsePart": part},
        "retrievedReferences": [reference],
    }
    return {
        "request": {"input": {"text": QUESTION}},
        "response": {"output": {"text": lead + OPENING + CLAIM + CLOSING}, "citations": [cited]},
    }


def cohere(lead="", unit=code_points):
    text = lead + OPENING + CLAIM + CLOSING
    source = {"type": "document", "id": "doc:0", "document": {"id": "doc:0", "body": DOCUMENT}}
    cited = [
        {
            "start": unit(text[: text.index(words)]),
            "text": words,
            "sources": [source],
            "content_index": 1,
        }
        for words in ("card refund", "ten days.")
    ]
    content = [{"type": "thinking", "thinking": "Ten."}, {"type": "text", "text": text}]
    return {
        "request": {"messages": [ASKED], "documents": [{"data": {"body": DOCUMENT}}]},
        "response": {"message": {"content": content, "citations": cited}},
    }


def gemini(lead="", unit=utf8):
    start = utf8(lead + OPENING)
    grounding = {
        "groundingChunks": [{"retrievedContext": {"text": PASSAGE}}],
        "groundingSupports": [
            {
                "segment": {"startIndex": start + 3, "endIndex": start + 20},
                "groundingChunkIndices": [0],
            }
        ],
    }
    parts = [{"text": "Look it up.", "thought": True}, {"text": lead + OPENING + CLAIM + CLOSING}]
    return {
        "request": {"contents": [{"parts": [{"text": QUESTION}]}]},
        "response": {"candidates": [{"content": {"parts": parts}, "groundingMetadata": grounding}]},
    }


def file_search(lead="", unit=code_points):
    cited = {
        "type": "file_citation",
        "file_id": "file-a",
        "index": unit(lead + OPENING + CLAIM) - 1,
    }
    part = {"type": "output_text", "text": lead + OPENING + CLAIM + CLOSING, "annotations": [cited]}
    search = {"type": "file_search_call", "results": [{"file_id": "file-a", "text": PASSAGE}]}
    return {
        "request": {"input": QUESTION},
        "response": {"output": [search, {"type": "message", "content": [part]}]},
    }


def chat(text, **message):
    choices = [{"message": {"role": "assistant", "content": text, **message}}]
    return {"request": {"messages": [ASKED]}, "response": {"choices": choices}}


def web_search(lead="", unit=code_points):
    before, link = f"{lead}{OPENING}{CLAIM} ", f"([shop.example]({URL}))"
    cited = {"url": URL, "start_index": unit(before), "end_index": unit(before + link)}
    return chat(before + link + CLOSING, annotations=[{"url_citation": cited}])


def azure(lead="", unit=code_points):
    sources = [{"content": "Returns are free."}, {"content": PASSAGE}]
    return chat(f"{lead}{OPENING}{CLAIM}[doc2]", context={"citations": sources})


def perplexity(lead="", unit=code_points):
    call = chat(f"{lead}{OPENING}{CLAIM}[2]{CLOSING}")
    call["response"]["citations"] = ["https://shop.example/", URL]
    call["response"]["search_results"] = [{"url": URL, "snippet": PASSAGE}]
    return call


IN_REQUEST = [anthropic, converse, cohere]
ALL = [*IN_REQUEST, knowledge_base, gemini, file_search, web_search, azure, perplexity]
