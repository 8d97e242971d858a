"""The Celery app: `celery -A reviewqueue.celery worker` and `… beat`."""

import logging
import os
import sys
from typing import Any

from celery import Celery, signals
from django.conf import settings

from reviewqueue import checks, logs

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewqueue.settings")

app = Celery("reviewqueue", include=["reviewqueue.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.after_setup_logger.connect
@signals.after_setup_task_logger.connect
def keep_logs_private(logger: logging.Logger, **kwargs: Any) -> None:
    logs.keep_private(logger)


@signals.celeryd_init.connect
@signals.beat_init.connect
def refuse_bad_settings(**kwargs: Any) -> None:
    """Celery would carry on with defaults: another broker, and an empty SQLite file."""
    problems = [f"{problem.msg} {problem.hint}" for problem in checks.check_environment()]
    if not settings.CELERY_BROKER_URL:
        problems.append("Set CELERY_BROKER_URL, or run jobs without Celery: `reviewqueue work`.")
    if problems:
        print(*problems, sep="\n", file=sys.__stderr__)
        sys.exit(2)
