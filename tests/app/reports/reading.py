"""The report, as its readers get it."""

import csv
import html
import io
import json
import re

from django.core.management import call_command


def report(*arguments):
    call_command("report", "--json", *arguments, stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


def body(response):
    return b"".join(response.streaming_content)


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def words(response):
    """What a page says, without its markup."""
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())


def links(response):
    """The text and address of each link on the page."""
    found = re.findall(r'<a [^>]*href="(/[^"]*)"[^>]*>(.*?)</a>', response.text, re.DOTALL)
    return [(re.sub("<[^>]*>", "", text), html.unescape(address)) for address, text in found]
