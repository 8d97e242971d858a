"""The support question, put to a chat model."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from citations.verdicts import Support
from judges import prompt
from judges.base import JudgeError, Judgement, JudgeUnavailableError, Pair, Thresholds, Version
from judges.chat.client import Client
from judges.chat.connection import Connection
from judges.chat.messages import Reply, Request, Stop
from judges.chat.scores import chance_of_yes
from judges.replies import read_verdict
from judges.text import blank_part
from judges.thresholds import verdict_under

# The limit counts against some rate limits, so it is small until a model shows that it reasons.
BRIEF_TOKENS = 256
REASONING_TOKENS = 4096
BETWEEN_REPLIES = "\n\n--- asked again ---\n\n"


class ChatJudge:
    def __init__(
        self, name: str, model: str, connection: Connection, thresholds: Thresholds | None = None
    ) -> None:
        self.version = Version(name, model, prompt.PROMPT_VERSION, thresholds)
        self._client = Client(model, connection)
        self._concurrency = connection.settings.concurrency
        self._max_tokens = BRIEF_TOKENS

    def chat(
        self,
        system: str,
        user: str,
        *,
        schema: Mapping[str, Any] | None = None,
        max_tokens: int = REASONING_TOKENS,
    ) -> Reply:
        """Make one call, with a verdict's retries.

        Read the text only if `stop` says it finished.

        The caller validates the reply against `schema`, which not every server enforces. Strict
        servers want every property required and `additionalProperties: false` on each object.
        """
        return self._client.ask(Request(system, user, max_tokens, schema))

    def judge(self, pairs: Sequence[Pair]) -> Iterator[tuple[Pair, Judgement]]:
        """Judge the pairs. After a `JudgeError` no call starts, but those under way are yielded."""
        waiting = iter(pairs)
        running: dict[Future[Judgement], Pair] = {}
        errors: list[JudgeError] = []
        with ThreadPoolExecutor(self._concurrency, thread_name_prefix="judge") as pool:
            while True:
                for pair in islice(waiting, 0 if errors else self._concurrency - len(running)):
                    running[pool.submit(self._judge_one, pair)] = pair
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    pair = running.pop(future)
                    if isinstance(error := future.exception(), JudgeError):
                        errors.append(error)
                    else:
                        yield pair, future.result()
        if errors:
            raise max(errors, key=_wait_needed)

    def _judge_one(self, pair: Pair) -> Judgement:
        if blank := blank_part(pair):
            return Judgement(Support.ERROR, reply="", detail=blank)
        started = time.monotonic()
        replies = self._ask(prompt.question(pair))
        last, verdict = replies[-1], _verdict(replies[-1])
        score = chance_of_yes(last.tokens, verdict) if verdict else None
        return Judgement(
            verdict_under(self.version.thresholds, verdict or Support.ERROR, score),
            score=score,
            reply=BETWEEN_REPLIES.join(reply.text for reply in replies),
            sent=last.sent,
            detail=""
            if verdict
            else last.problem or "The reply is not a clear yes, partial or no.",
            seconds=time.monotonic() - started,
            input_tokens=_total(reply.input_tokens for reply in replies),
            output_tokens=_total(reply.output_tokens for reply in replies),
            may_recover=last.may_recover,
        )

    def _ask(self, question: str) -> list[Reply]:
        first = self._ask_once(question, self._max_tokens)
        if _verdict(first) or first.stop is Stop.REJECTED:
            return [first]
        needs_room = first.stop is Stop.LENGTH
        limit = REASONING_TOKENS if needs_room else self._max_tokens
        second = self._ask_once(question, limit)
        if needs_room and _verdict(second):
            self._max_tokens = REASONING_TOKENS
        return [first, second]

    def _ask_once(self, question: str, max_tokens: int) -> Reply:
        return self._client.ask(Request(prompt.INSTRUCTIONS, question, max_tokens, logprobs=True))


def _verdict(reply: Reply) -> Support | None:
    return read_verdict(reply.text) if reply.stop is Stop.FINISHED else None


def _total(counts: Iterable[int | None]) -> int | None:
    known = [count for count in counts if count is not None]
    return sum(known) if known else None


def _wait_needed(error: JudgeError) -> float:
    return (error.retry_after or 0) if isinstance(error, JudgeUnavailableError) else float("inf")
