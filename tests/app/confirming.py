"""Reading and answering the page that asks for a confirmation."""

import re
from html import unescape


def counts_on(page):
    return {
        label: int(count.replace(",", ""))
        for label, count in re.findall(r"<dt>(.*?)</dt><dd>([\d,]+)</dd>", page.text)
    }


def confirm(client, page):
    """Press the page's button, which sends what its form holds."""
    form = page.text[page.text.index("<main") :]
    posted = {}
    for name, value in re.findall(r'name="([^"]+)" value="([^"]*)"', form):
        posted.setdefault(name, []).append(unescape(value))
    return client.post(page.wsgi_request.get_full_path(), posted, follow=True)
