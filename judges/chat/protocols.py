"""The two wire formats: OpenAI chat completions and Anthropic Messages."""

from collections.abc import Set
from math import exp
from typing import Any, Protocol

from judges.chat.messages import Reply, Request, Stop, Token

Json = dict[str, Any]
OUT_OF_TOKENS = (Stop.LENGTH, "The reply was cut off at its token limit.")
LOGPROBS = "logprobs"
_ALTERNATIVES = 5


class ChatProtocol(Protocol):
    name: str
    default_url: str

    def address(self, url: str) -> str: ...

    def headers(self, key: str) -> dict[str, str]: ...

    def optional(self, request: Request) -> list[str]:
        """Return the parameters that `body` can do without, in the order to give them up."""

    def body(self, model: str, request: Request, refused: Set[str]) -> Json: ...

    def read(self, body: Json) -> Reply | None:
        """Parse the body, or return None if it is not a reply in this format."""


class OpenAI:
    name = "openai"
    default_url = "https://api.openai.com/v1"

    def address(self, url: str) -> str:
        return url.removesuffix("/chat/completions") + "/chat/completions"

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    def optional(self, request: Request) -> list[str]:
        always = ["temperature", "max_tokens", "max_completion_tokens", "system"]
        asked = {LOGPROBS: request.logprobs, "response_format": request.schema}
        return [name for name, is_asked in asked.items() if is_asked] + always

    def body(self, model: str, request: Request, refused: Set[str]) -> Json:
        messages = [
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.user},
        ]
        if "system" in refused:
            messages = [{"role": "user", "content": f"{request.system}\n\n{request.user}"}]
        # The old name goes first: servers that lack the new one ignore it and run without a limit.
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        body = {"model": model, "messages": messages, "temperature": 0, limit: request.max_tokens}
        if request.schema:
            schema = {"name": "reply", "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.logprobs and LOGPROBS not in refused:
            body |= {LOGPROBS: True, "top_logprobs": _ALTERNATIVES}
        return {name: value for name, value in body.items() if name not in refused}

    def read(self, body: Json) -> Reply | None:
        choices = body.get("choices")
        if not isinstance(choices, list):
            return None
        choice = as_object(choices[0]) if choices else {}
        message, usage = as_object(choice.get("message")), as_object(body.get("usage"))
        refusal = _text(message.get("refusal"))
        return Reply(
            refusal or _text(message.get("content")),
            *_ending("refusal" if refusal else choice.get("finish_reason")),
            input_tokens=_tokens(usage, "prompt_tokens"),
            output_tokens=_tokens(usage, "completion_tokens"),
            tokens=_with_choices(as_object(choice.get(LOGPROBS)).get("content")),
        )


class Azure(OpenAI):
    """A deployment of Azure OpenAI, which takes a bearer token only from Entra."""

    def __init__(self, api_version: str) -> None:
        self.api_version = api_version

    def address(self, url: str) -> str:
        return f"{super().address(url)}?api-version={self.api_version}"

    def headers(self, key: str) -> dict[str, str]:
        return {"api-key": key} if key else {}


class Anthropic:
    name = "anthropic"
    default_url = "https://api.anthropic.com"

    def address(self, url: str) -> str:
        return url.removesuffix("/messages").removesuffix("/v1") + "/v1/messages"

    def headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def optional(self, request: Request) -> list[str]:
        return ["output_config"] if request.schema else []

    def body(self, model: str, request: Request, refused: Set[str]) -> Json:
        # No temperature: newer models refuse any.
        body = {
            "model": model,
            "system": request.system,
            "messages": [{"role": "user", "content": request.user}],
            "max_tokens": request.max_tokens,
        }
        if request.schema and "output_config" not in refused:
            body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        return body

    def read(self, body: Json) -> Reply | None:
        if not isinstance(body.get("content"), list):
            return None
        usage = as_object(body.get("usage"))
        return Reply(
            _text(body["content"]),
            *_ending(body.get("stop_reason")),
            input_tokens=_tokens(
                usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
            ),
            output_tokens=_tokens(usage, "output_tokens"),
        )


PROTOCOLS: dict[str, ChatProtocol] = {"openai": OpenAI(), "anthropic": Anthropic()}


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _text(content: Any) -> str:
    """Return a string, or the text blocks of a list. Reasoning blocks are never read."""
    if isinstance(content, list):
        blocks = map(as_object, content)
        return "".join(_text(block.get("text")) for block in blocks if block.get("type") == "text")
    return content if isinstance(content, str) else ""


def _with_choices(content: Any) -> tuple[Token, ...]:
    tokens = []
    for token in map(as_object, content if isinstance(content, list) else ()):
        others = token.get("top_logprobs")
        choices = {
            one["token"]: exp(min(one["logprob"], 0))
            for one in map(as_object, [token, *(others if isinstance(others, list) else ())])
            if isinstance(one.get("token"), str) and _is_number(one.get("logprob"))
        }
        tokens.append(Token(_text(token.get("token")), choices))
    return tuple(tokens)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _tokens(usage: Json, *names: str) -> int | None:
    counts = [usage[name] for name in names if type(usage.get(name)) is int]
    return sum(counts) if counts and all(0 <= count < 10**8 for count in counts) else None


def _ending(reason: Any) -> tuple[Stop, str]:
    match reason:
        case None | "" | "stop" | "eos" | "eos_token" | "end_turn" | "stop_sequence":
            return Stop.FINISHED, ""
        case "length" | "max_tokens":
            return OUT_OF_TOKENS
        case "refusal":
            return Stop.UNFINISHED, "The model refused to answer."
        case "content_filter":
            return Stop.REJECTED, "The endpoint's content filter blocked the reply."
        case "model_context_window_exceeded":
            return Stop.REJECTED, "The text is too long for the model's context window."
    return Stop.UNFINISHED, f"The reply ended early, with the stop reason {reason!r}."
