"""Sending a page's form as a browser would, and reading what the next page says."""

import re
from html import unescape


def token_on(client, address):
    """The field that makes one showing of a page differ from the next."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(address).text)[1]
    return {"csrfmiddlewaretoken": token}


def said(page):
    """The page's messages, each as its tone and its text."""
    found = re.findall(r'<p class="notice (\w*)" role="status">(.*?)</p>', page.text, re.DOTALL)
    return [(tone, unescape(text)) for tone, text in found]
