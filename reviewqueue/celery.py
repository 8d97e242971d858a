"""The Celery app: `celery -A reviewqueue.celery worker` and `… beat`."""

import logging
import os
import sys
from typing import Any

from celery import Celery, signals
from django.conf import settings

from reviewqueue import broker, checks, lanes, logs

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewqueue.settings")

app = Celery("reviewqueue", include=["reviewqueue.jobs.tasks"])


@app.add_defaults
def _configuration() -> dict[str, Any]:
    queues = [lanes.queue_of(lane) for lane in lanes.LANES]
    return {
        **_broker(),
        "broker_connection_max_retries": None,
        "task_queues": {name: {"exchange": name, "routing_key": name} for name in queues},
        "task_default_queue": lanes.queue_of("quick"),
        "task_ignore_result": True,
        "worker_prefetch_multiplier": 1,
        "beat_schedule": {
            "sweep": {"task": "reviewqueue.sweep", "schedule": 5, "options": {"expires": 30}}
        },
        "beat_scheduler": "reviewqueue.beat:Scheduler",
    }


def _broker() -> dict[str, Any]:
    try:
        return broker.configuration(settings.CELERY_BROKER_URL)
    except broker.AddressError:
        # Beat would crash on the address in its banner, before `refuse_bad_settings` explains.
        return {"broker_read_url": "memory://", "broker_write_url": "memory://"}


@signals.after_setup_logger.connect
@signals.after_setup_task_logger.connect
def keep_logs_private(logger: logging.Logger, **kwargs: Any) -> None:
    logs.keep_private(logger)


@signals.celeryd_init.connect
@signals.beat_init.connect
def refuse_bad_settings(**kwargs: Any) -> None:
    """Stop a worker whose settings are wrong.

    Celery would carry on with defaults: another broker, and an empty SQLite file.
    """
    problems = checks.in_words()
    if not problems and not settings.CELERY_BROKER_URL:
        problems = "Set CELERY_BROKER_URL, or run jobs without Celery: `reviewqueue work`."
    if problems:
        print(problems, file=sys.__stderr__)
        sys.exit(2)
