"""Judges that ask a chat model over HTTP."""

from judges.chat.judge import ChatJudge
from judges.chat.messages import Reply, Stop

__all__ = ["ChatJudge", "Reply", "Stop"]
