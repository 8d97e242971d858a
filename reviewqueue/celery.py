"""The Celery app: `celery -A reviewqueue.celery worker` and `… beat`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reviewqueue.settings")

app = Celery("reviewqueue", include=["reviewqueue.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
