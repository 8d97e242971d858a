"""Form fields that take any text, and a way to show an action's refusal on its form."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator

from reviewqueue.errors import RefusedError


class Text(forms.CharField):
    """For `ExactText` columns, which hold NUL too. Browsers send every line break as CRLF."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.validators = [
            check
            for check in self.validators
            if not isinstance(check, ProhibitNullCharactersValidator)
        ]

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def lines(rows: int, **attrs: str) -> forms.Textarea:
    return forms.Textarea({"rows": rows, **attrs})


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Go on after the block with the error on the form, so that what was typed is kept."""
    try:
        yield
    except RefusedError as error:
        form.add_error(None, str(error))
