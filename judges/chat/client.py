"""One chat call, adapted to what the model accepts."""

import json
import re
from dataclasses import replace

from judges.base import JudgeSetupError
from judges.chat.connection import Connection
from judges.chat.failures import Failure, Fault
from judges.chat.messages import Reply, Request, Stop
from judges.chat.protocols import LOGPROBS
from judges.text import sendable

_REJECTIONS = {
    Fault.TOO_LONG: "The text is too long for the model.",
    Fault.FILTERED: "The endpoint's content filter blocked the text.",
    Fault.UNKNOWN: "The endpoint rejected this text, though it takes others.",
    Fault.CHOKED: "The endpoint fails or times out on this text, though it answers others.",
}
_HARMLESS = "Hello."
# Each match costs a token or more. Scripts without spaces count one for every two characters.
_TOKEN = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|\d{1,3}|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+"
)
_FITS_ANY_WINDOW = 1000


class Client:
    def __init__(self, model: str, connection: Connection) -> None:
        self.model = model
        self.connection = connection
        self._refused: frozenset[str] = frozenset()

    def ask(self, request: Request) -> Reply:
        system = request.system
        if request.schema:  # Said in words too, since some servers ignore the parameter.
            system += f"\n\nReply with JSON alone, in this schema:\n{json.dumps(request.schema)}"
        request = replace(request, system=sendable(system), user=sendable(request.user))
        sent = f"{request.system}\n\n{request.user}"
        result = self._send(request)
        if isinstance(result, Failure):
            result = self._rejection(request, result)
        elif problem := _truncation(sent, result.input_tokens):
            result = replace(result, stop=Stop.REJECTED, problem=problem)
        return replace(result, sent=sent)

    def _send(self, request: Request) -> Reply | Failure:
        """Give up each optional parameter that the endpoint blames, and remember what worked."""
        protocol, refused = self.connection.protocol, self._refused
        while True:
            body = protocol.body(self.model, request, refused)
            harmless = protocol.body(self.model, replace(request, user=_HARMLESS), refused)
            result = self.connection.post(body, harmless)
            if isinstance(result, Reply):
                self._refused |= refused
                return result
            left = [name for name in protocol.optional(request) if name not in refused]
            blamed = next(filter(result.names, left), None)
            # Endpoints refuse these in many ways, some of which name nothing.
            if blamed is None and LOGPROBS in left and result.may_be_a_parameter:
                blamed = LOGPROBS
            if blamed is None:
                return result
            refused |= {blamed}

    def _rejection(self, request: Request, failure: Failure) -> Reply:
        """Return an error for this text alone.

        A fault that every text would meet is raised instead.
        """
        if failure.fault is Fault.UNKNOWN:
            # Only a harmless text can tell: one odd passage must not pause the judge,
            # and one wrong setting must not fill the queue with errors.
            trial = self._send(replace(request, user=_HARMLESS))
            if isinstance(trial, Failure):
                raise self._setup_error(trial)
        elif failure.fault not in _REJECTIONS:
            raise self._setup_error(failure)
        problem, may_recover = _REJECTIONS[failure.fault], failure.fault is Fault.CHOKED
        return Reply(failure.message, Stop.REJECTED, problem, may_recover=may_recover)

    def _setup_error(self, failure: Failure) -> JudgeSetupError:
        variable = self.connection.settings.variable
        advice = {
            Fault.QUOTA: "says that the quota or credit is spent. Check the account's billing",
            Fault.KEY: f"refused the key. Check {variable('KEY')}",
            Fault.ADDRESS: f"is no chat endpoint for {self.model!r}. Check {variable('URL')} "
            "and the model's name",
        }.get(failure.fault, f"rejects every request for {self.model!r}")
        return JudgeSetupError(f"{self.connection.address} {advice}. {failure.message}")


def _truncation(sent: str, counted: int | None) -> str:
    """Say how the endpoint cut the text, if it did.

    Ollama and others drop what overflows their window, and only the token count shows it.
    """
    fewest = len(_TOKEN.findall(sent))
    if not counted or fewest < _FITS_ANY_WINDOW or counted >= 0.8 * fewest:
        return ""
    return (
        f"The endpoint read {counted:,} tokens of about {fewest:,} or more, so it cut the text. "
        "Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama)."
    )
