"""Forms that know what they were opened on, so that nobody saves over a colleague unawares."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any, Generic, TypeVar, cast

from django import forms
from django.core.exceptions import ObjectDoesNotExist
from django.db import models, transaction
from django.http import QueryDict
from django.utils.text import capfirst

from reviewqueue import keys
from reviewqueue.errors import ConflictError

Row = TypeVar("Row", bound=models.Model)

_OPENED_ON = "opened_on"


class OpenedOn(forms.Form):
    """Set `initial` to `stored()`, and save inside `unchanged()`.

    The page carries a hash of each value that it was opened on. A post without them is not
    checked. A template that lays out the fields itself includes `forms/opened_on.html`.
    """

    template_name = "forms/opened_on_form.html"
    theirs: tuple[tuple[str, str], ...] = ()  # Labels and values, after a conflict.

    def stored(self) -> dict[str, Any]:
        """Return what is saved, by field. Another key holds text that the save depends on."""
        raise NotImplementedError

    def lock(self) -> None:
        """Read again what `stored` tells of, and keep others from changing it."""
        raise NotImplementedError

    @property
    def opened_on(self) -> str:
        return self.data.get(_OPENED_ON) or _marks(self.initial)

    @property
    def was_open(self) -> bool:
        return _OPENED_ON in self.data

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Check that nobody saved meanwhile, in one transaction with the action."""
        with transaction.atomic():
            self.refuse_if_changed()
            yield

    def refuse_if_changed(self) -> None:
        """Call inside the transaction that saves. Sending the refused form again does save."""
        self.lock()
        if not (opened := self.data.get(_OPENED_ON, "").split()):
            return
        now = self.stored()
        typed = {name: _mark(name, value) for name, value in self.cleaned_data.items()}
        lost = {
            name: value
            for name, value in now.items()
            if _mark(name, value) not in (*opened, typed.get(name))
        }
        if not lost:
            return
        self.theirs = tuple(self._described(name, value) for name, value in lost.items())
        self.data = data = cast(QueryDict, self.data).copy()
        data[_OPENED_ON] = _marks(now)
        for name, value in lost.items():
            if typed.get(name) in opened:  # This user left it alone, so theirs takes its place.
                data.setlist(name, self._as_posted(name, value))
        raise ConflictError("Not saved: this was changed after you opened the page.")

    def _as_posted(self, name: str, value: Any) -> list[str]:
        if isinstance(value, bool):
            return ["on"] if value else []
        field = self.fields[name]
        shown = field.widget.format_value(field.prepare_value(value))
        return shown if isinstance(shown, list) else [shown or ""]

    def _described(self, name: str, value: Any) -> tuple[str, str]:
        if name not in self.fields:
            return capfirst(name), value
        if isinstance(value, bool):
            return str(self[name].label), "Yes" if value else "No"
        labels = {str(key): label for key, label in getattr(self.fields[name], "choices", ())}
        values = (str(labels.get(one, one)) for one in self._as_posted(name, value) or [""])
        return str(self[name].label), ", ".join(values)


class RowForm(OpenedOn, Generic[Row]):
    """Edits one row, whose attributes have the names of the fields."""

    def __init__(self, row: Row, data: Any = None) -> None:
        super().__init__(data)
        self.row = row
        self.initial = self.stored()

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self.row, name) for name in self.fields}

    def lock(self) -> None:
        rows = type(self.row)._default_manager.select_for_update(no_key=True)
        try:
            self.row.refresh_from_db(from_queryset=rows)
        except ObjectDoesNotExist:
            raise ConflictError("Not saved: this has just been removed.") from None


def _marks(values: Mapping[str, Any]) -> str:
    return " ".join(_mark(name, value) for name, value in values.items())


def _mark(name: str, value: Any) -> str:
    return keys.digest(name, _comparable(value))[:12]


def _comparable(value: Any) -> str:
    """Spell a value so that it equals what comes back when its field is left alone."""
    match value:
        case None:
            return ""
        case models.Model():
            return str(value.pk)
        case list() | models.QuerySet():
            return " ".join(sorted(map(_comparable, value)))
        case datetime():
            return str(int(value.timestamp()) // 60)
        case float():
            return f"{value:.10g}"
    return "\n".join(str(value).strip().splitlines())
