"""Settings for `gunicorn -c python:reviewqueue.gunicorn`. Its flags override them."""

import os
import sys
from typing import Any

import django
from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from citations import numbers
from reviewqueue import garbage, logs

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewqueue.settings")

wsgi_app = "reviewqueue.wsgi"
workers = int(os.environ.get("WEB_CONCURRENCY") or 2)
worker_class = "gthread"  # The default kind is killed in a long import, export or `?wait=`.
threads = settings.WEB_THREADS
control_socket_disable = True


def on_starting(server: Any) -> None:
    """Check the settings and set the database up, once, as `serve` does."""
    logs.keep_private(server.log.error_log)
    django.setup()
    from reviewqueue.management import base

    try:
        base.Command().get_ready()
    except CommandError as error:
        print(error, file=sys.stderr)
        sys.exit(error.returncode)
    str(settings.SECRET_KEY)  # Made now, or each worker would make its own.
    numbers.load_tables()  # The workers share them, and no reviewer waits for them.
    garbage.collect_less()
    connection.close()  # Workers are forked from here, and must not share it.
