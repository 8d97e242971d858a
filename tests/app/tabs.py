"""A page left open: its form is sent as a browser would send it, however much later."""

from html.parser import HTMLParser

from django.test import Client


class Tab:
    def __init__(self, user, address):
        self.client, self.address = Client(), address
        self.client.force_login(user)
        self.page = self.client.get(address)

    @property
    def fields(self):
        """Of the first form in the page's content that posts."""
        reader = _FormReader()
        reader.feed(self.page.text.partition("<main")[2])
        return reader.fields

    def save(self, to=None, **typed):
        """Returns the text of the page that follows. A field set to None is not sent."""
        sent = {name: value for name, value in (self.fields | typed).items() if value is not None}
        self.page = self.client.post(to or self.address, sent, follow=True)
        return self.page.text


class _FormReader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.fields, self._place, self._name = {}, "before", None

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "form" and self._place == "before" and attrs.get("method") == "post":
            self._place = "inside"
        if self._place != "inside":
            return
        if tag == "input" and (
            "checked" in attrs or attrs.get("type") not in ("checkbox", "radio")
        ):
            value = attrs.get("value", "on" if "checked" in attrs else "")
            self.fields.setdefault(attrs["name"], []).append(value)
        elif tag in ("select", "textarea"):
            self._name = attrs["name"]
        elif tag == "option" and ("selected" in attrs or self._name not in self.fields):
            self.fields[self._name] = [attrs["value"]]

    def handle_data(self, data):
        if self.lasttag == "textarea" and self._name:
            self.fields[self._name] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag == "textarea":
            self._name = None
        elif tag == "form" and self._place == "inside":
            self._place = "after"
