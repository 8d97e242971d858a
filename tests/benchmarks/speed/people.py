"""Run inside an install. Prints a token and a session for the admin and for each reviewer."""

import json
import os

import django

REVIEWERS = 8


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewqueue.settings"
    django.setup()
    from django.conf import settings
    from django.test import Client

    from reviewqueue.actions import accounts
    from reviewqueue.management import database
    from reviewqueue.models import User

    database.prepare()
    roles = {"admin": "admin"} | {f"reviewer-{n}": "reviewer" for n in range(REVIEWERS)}
    people = []
    for name, role in roles.items():
        user = User.objects.filter(username=name).first() or accounts.add_user(name, role, None)
        client = Client()
        client.force_login(user)
        cookies = {
            settings.SESSION_COOKIE_NAME: client.cookies[settings.SESSION_COOKIE_NAME].value,
            settings.CSRF_COOKIE_NAME: "x" * 32,
        }
        people.append({"token": accounts.add_token(user, None), "cookies": cookies})
    print(json.dumps(people))


if __name__ == "__main__":
    main()
