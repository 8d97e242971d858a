"""Asking for an audit, with one more try after a broken reply."""

from dataclasses import dataclass

from judges.audit import prompt
from judges.audit.report import SCHEMA, BrokenReplyError, Report, read_report
from judges.base import Judge, JudgeSetupError
from judges.chat import ChatJudge, Reply, Stop
from judges.chat.judge import BETWEEN_REPLIES, REASONING_TOKENS
from judges.prompt import as_data

_TOKENS_PER_FINDING = 120
_MOST_TOKENS = 16_000  # Many models refuse a higher limit.


@dataclass(frozen=True, slots=True)
class Audit:
    report: Report | None  # None when no reply could be used.
    problem: str
    replies: tuple[Reply, ...]

    @property
    def raw(self) -> str:
        return BETWEEN_REPLIES.join(reply.text for reply in self.replies)

    @property
    def tokens(self) -> int:
        return sum((r.input_tokens or 0) + (r.output_tokens or 0) for r in self.replies)


def chat_judge(judge: Judge | None) -> ChatJudge:
    if not isinstance(judge, ChatJudge):
        raise JudgeSetupError("The audit needs a chat judge: openai:MODEL or anthropic:MODEL.")
    return judge


def audit(judge: ChatJudge, brief: prompt.Brief) -> Audit:
    """Raises `JudgeError` when the judge cannot be asked."""
    question = prompt.question(brief)
    room = REASONING_TOKENS + _TOKENS_PER_FINDING * (len(brief.citation_ids) + len(brief.claims))
    replies: list[Reply] = []
    for _ in range(2):
        limit = min(room, _MOST_TOKENS)
        reply = judge.chat(prompt.INSTRUCTIONS, question, schema=SCHEMA, max_tokens=limit)
        replies.append(reply)
        try:
            return Audit(_read(reply, brief), "", tuple(replies))
        except BrokenReplyError as error:
            problem = str(error)
        if reply.stop is Stop.REJECTED:
            break
        # At temperature 0 the same question would only get the same reply.
        question += f"\n\nYour last reply was unusable. Mend this:\n{as_data('problem', problem)}"
        room *= 2 if reply.stop is Stop.LENGTH else 1
    return Audit(None, problem, tuple(replies))


def _read(reply: Reply, brief: prompt.Brief) -> Report:
    if reply.stop is not Stop.FINISHED:
        raise BrokenReplyError(reply.problem)
    return read_report(reply.text, brief.citation_ids, brief.claim_ids)
