from django.apps import AppConfig
from django.core.checks import register

from reviewqueue import checks


class ReviewQueueConfig(AppConfig):
    name = "reviewqueue"

    def ready(self) -> None:
        register(checks.check_environment, checks.TAG)
