"""What `doctor` looks at. It changes nothing, and sends nothing to a judge."""

import os
import shutil
from collections.abc import Iterator
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

import judges
from judges.base import JudgeError
from reviewqueue import checks, lanes
from reviewqueue.errors import RefusedError
from reviewqueue.management import database
from reviewqueue.models import Job, JudgeState
from reviewqueue.queries import jobs
from reviewqueue.queries.accounts import admins, operator
from reviewqueue.queries.judges import JudgeStatus, judge_statuses

_LOW_SPACE, _NO_SPACE = 1024**3, 20 * 1024**2
_LATE = timedelta(minutes=5)
_REPLY_SECONDS = 3


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


class Finding(NamedTuple):
    level: Level
    topic: str
    message: str


def examine() -> Iterator[Finding]:
    if problems := checks.in_words():
        yield Finding(Level.FAILED, "settings", problems)
        return  # Anything further would be about the defaults.
    yield from _settings()
    if connection.vendor == "sqlite":
        yield _disk()
    try:
        yield from _database()
    except RefusedError as error:
        yield Finding(Level.FAILED, "database", str(error))
    except DatabaseError as error:
        yield Finding(Level.FAILED, "database", database.trouble(error))
    if settings.OIDC_ISSUER:
        yield from _single_sign_on()
    if settings.CELERY_BROKER_URL:
        yield _workers()


def _settings() -> Iterator[Finding]:
    on_postgresql = connection.vendor == "postgresql"
    concerns = {
        "REVIEWQUEUE_DEBUG is on, so error pages show evidence and settings.": settings.DEBUG,
        "REVIEWQUEUE_URL is not https, so passwords and evidence travel in the clear.": (
            settings.SITE_URL.startswith("http:")
        ),
        "Set REVIEWQUEUE_SECRET_KEY, or each machine makes its own and signs people out.": (
            on_postgresql and not os.environ.get("REVIEWQUEUE_SECRET_KEY")
        ),
        "Celery workers need the web server's database. Set DATABASE_URL.": (
            settings.CELERY_BROKER_URL and not on_postgresql
        ),
    }
    found = [Finding(Level.WARNING, "settings", text) for text, holds in concerns.items() if holds]
    yield from found or [Finding(Level.OK, "settings", f"Time zone {settings.TIME_ZONE}.")]


def _single_sign_on() -> Iterator[Finding]:
    from reviewqueue import openid  # Loaded only where single sign-on is on.

    try:
        openid.check_provider()
        yield Finding(Level.OK, "sign-on", f"{settings.OIDC_ISSUER} answers as that issuer.")
    except RefusedError as error:
        yield Finding(Level.FAILED, "sign-on", f"{settings.OIDC_ISSUER}: {error}")
    back = reverse("sign-on-return")
    if settings.SITE_URL:
        message = f"The provider must have the redirect address {settings.SITE_URL}{back}"
        yield Finding(Level.OK, "sign-on", message)
    else:
        message = f"Set REVIEWQUEUE_URL, or the redirect address is each visitor's host with {back}"
        yield Finding(Level.WARNING, "sign-on", message)


def _disk() -> Finding:
    home = settings.HOME.absolute()
    folder = next(folder for folder in (home, *home.parents) if folder.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        return Finding(Level.FAILED, "disk", f"Cannot write in {folder}. Check REVIEWQUEUE_HOME.")
    free = shutil.disk_usage(folder).free
    level = Level.FAILED if free < _NO_SPACE else Level.WARNING if free < _LOW_SPACE else Level.OK
    return Finding(level, "disk", f"{filesizeformat(free)} free in {folder}.")


def _database() -> Iterator[Finding]:
    database.require_recent_sqlite()
    name = database.describe()
    if not database.is_set_up():
        yield Finding(Level.WARNING, "database", f"{name} is empty. The first start sets it up.")
    elif fault := _fault_in_database():
        yield Finding(Level.FAILED, "database", f"{name} {fault}")
    elif database.pending_migrations():
        message = f"{name} is from an earlier release. Back it up; the next start upgrades it."
        yield Finding(Level.WARNING, "database", message)
    else:
        yield Finding(Level.OK, "database", f"{name}.")
        if not admins().exists():
            message = "There is no admin. Run `reviewqueue user add NAME --role admin`."
            yield Finding(Level.WARNING, "users", message)
        yield from _jobs()
        yield from map(_judge, judge_statuses(operator()))


def _fault_in_database() -> str:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA quick_check(1)")
            return "" if cursor.fetchone()[0] == "ok" else "is damaged. Restore a backup."
        cursor.execute("SHOW server_encoding")
        return "" if cursor.fetchone()[0] == "UTF8" else "must have the encoding UTF8."


def _jobs() -> Iterator[Finding]:
    lanes, found = jobs.lanes(Job.objects.all()), []
    runners = "the workers and beat" if settings.CELERY_BROKER_URL else "`serve` or `work`"
    for lane in lanes:
        if lane.due_since and timezone.now() - lane.due_since > _LATE:
            delay = f"The {lane.name} lane is {timesince(lane.due_since)} behind"
            if lane.counts["running"]:
                found.append(Finding(Level.WARNING, "jobs", f"{delay}. Add workers."))
            else:
                found.append(Finding(Level.FAILED, "jobs", f"{delay}, and idle. Start {runners}."))
    if failed := sum(lane.counts["failed"] for lane in lanes):
        message = f"Jobs that kept failing: {failed:,}. See the log, then restart them in Settings."
        found.append(Finding(Level.FAILED, "jobs", message))
    due, running = (sum(lane.counts[state] for lane in lanes) for state in ("due", "running"))
    yield from found or [Finding(Level.OK, "jobs", f"{due:,} due, {running:,} running.")]


def _judge(judge: JudgeStatus) -> Finding:
    waiting = f"Answers waiting: {judge.backlog:,}."
    if judge.state and judge.state.status != JudgeState.Status.WORKING:
        return Finding(Level.FAILED, "judge", f"{judge.state}: {judge.state.message} {waiting}")
    try:
        if judges.load(judge.name) is None:
            message = f"None, so support is not checked. Set REVIEWQUEUE_JUDGE. {waiting}"
            return Finding(Level.WARNING, "judge", message)
    except JudgeError as error:
        # With Celery, only the workers' machines need the keys and the model.
        level = Level.WARNING if settings.CELERY_BROKER_URL else Level.FAILED
        return Finding(level, "judge", f"{judge.name} cannot run on this machine: {error}")
    state = "answered when last asked" if judge.state else "is set, and has not been asked yet"
    return Finding(Level.OK, "judge", f"{judge.name} {state}. {waiting}")


def _workers() -> Finding:
    # Imported here, so that an embedded install never loads Celery.
    from kombu.exceptions import OperationalError

    from reviewqueue.celery import app

    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            inspector = app.control.inspect(timeout=_REPLY_SECONDS, connection=broker)
            workers = inspector.active_queues() or {}
    except (OperationalError, OSError) as error:
        return Finding(Level.FAILED, "broker", f"It does not answer: {error}")
    served = {queue["name"] for queues in workers.values() for queue in queues}
    if unserved := [name for name in map(lanes.queue_of, lanes.LANES) if name not in served]:
        return Finding(Level.FAILED, "workers", f"No worker takes from {', '.join(unserved)}.")
    return Finding(Level.OK, "workers", f"{len(workers)} running, and every queue has one.")
