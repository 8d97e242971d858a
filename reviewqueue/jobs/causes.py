from collections.abc import Callable

from reviewqueue.actions import cause_links, cause_returns
from reviewqueue.jobs.notices import mail_notice as mail_notice  # Also released from here.
from reviewqueue.queries.cause_rules import LINKING_JOB

HANDLERS: dict[str, Callable[..., None]] = {
    LINKING_JOB: cause_links.finish,
    "watch_cause": cause_returns.watch,
}
