"""Every row of an install as the models see it: `python -m tests.app.contents`."""

import json
import os

import django


def contents():
    from django.apps import apps

    def spelled(row):
        return ascii([bytes(value) if isinstance(value, memoryview) else value for value in row])

    return {
        model._meta.label: list(map(spelled, model._base_manager.order_by("pk").values_list()))
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label not in ("auth.Permission", "contenttypes.ContentType")
    }


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewqueue.settings"
    django.setup()
    print(json.dumps(contents()))
