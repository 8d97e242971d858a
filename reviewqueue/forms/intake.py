from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat

from citations.formats import FIELDS, Preview
from citations.formats.settings import SETTINGS
from reviewqueue.forms.fields import Text
from reviewqueue.forms.reading import CitationsForm

_AS_METADATA = "-"
_ORDERS = {"": None, "day": True, "month": False}
_ENCODINGS = {
    "": "Detect it",
    "utf-8": "UTF-8",
    "windows-1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "windows-1250": "Central European (Windows-1250)",
    "iso-8859-2": "Central European (ISO 8859-2)",
    "windows-1257": "Baltic (Windows-1257)",
    "windows-1254": "Turkish (Windows-1254)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "windows-1253": "Greek (Windows-1253)",
    "windows-1255": "Hebrew (Windows-1255)",
    "windows-1256": "Arabic (Windows-1256)",
    "windows-1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "euc-jp": "Japanese (EUC-JP)",
    "gb18030": "Chinese, simplified (GB 18030)",
    "big5": "Chinese, traditional (Big5)",
    "cp949": "Korean (Windows-949)",
}


class UploadForm(forms.Form):
    file = forms.FileField(help_text="JSON Lines, JSON, CSV, TSV or xlsx, gzipped or not.")

    def clean_file(self) -> "UploadedFile[bytes]":
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > settings.LIMITS.upload_bytes:
            limit = filesizeformat(settings.LIMITS.upload_bytes)
            raise forms.ValidationError(f"The file is over the limit of {limit} (upload_bytes).")
        return file


class RecordsForm(UploadForm):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        field = self.fields["file"]
        field.widget.attrs["multiple"] = True
        field.help_text = (
            "JSON Lines, JSON, CSV, TSV, xlsx or OTLP, gzipped or not. "
            "Files of spans can be chosen together."
        )


class ReadingForm(CitationsForm):
    """How to read an upload: the user's corrections to what was understood."""

    surface = Text(required=False, max_length=100, help_text="For records that name none.")
    order = forms.ChoiceField(
        required=False,
        label="Order of dates",
        choices={"": "Choose…", "day": "Day first", "month": "Month first"},
    )

    encoding = forms.ChoiceField(
        required=False, choices=_ENCODINGS, help_text="Choose it if letters above look wrong."
    )

    def __init__(self, understood: Preview, *args: Any) -> None:
        super().__init__(*args)
        self.understood = understood.headers
        self.fields["surface"].widget.attrs["placeholder"] = "default"
        choices = {_AS_METADATA: "Keep as metadata"} | {
            f: f"{f}: {about}" for f, about in FIELDS.items()
        }
        for index, (header, field) in enumerate(self.understood.items()):
            self.fields[f"column-{index}"] = forms.ChoiceField(
                required=False,
                label=header or "No header",
                choices=choices,
                initial=field or _AS_METADATA,
            )

    @staticmethod
    def encoding_in(data: Mapping[str, Any]) -> str:
        """Return the chosen encoding.

        The headers depend on the encoding, so it is needed before the form can be built.
        """
        chosen: str = data.get("encoding", "")
        return chosen if chosen in _ENCODINGS else ""

    @classmethod
    def filled_in(cls, understood: Preview, options: Mapping[str, Any]) -> "ReadingForm":
        """Build the form as it would be posted to give these `options`."""
        chosen = understood.headers | options.get("columns", {})
        data = {
            "surface": options.get("surface", ""),
            "encoding": options.get("encoding", ""),
            "order": next(word for word, it in _ORDERS.items() if it == options.get("day_first")),
            **options.get("reading", {}),
        }
        for index, header in enumerate(understood.headers):
            data[f"column-{index}"] = chosen[header] or _AS_METADATA
        return cls(understood, data)

    def ask_order(self, ambiguous_date: str) -> None:
        """Ask whether days or months come first, which may be needed only once the columns are
        mapped.
        """
        self["order"].help_text = f"{ambiguous_date} could be read either way."

    @property
    def columns(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column-")]

    @property
    def options(self) -> dict[str, Any]:
        given = self.cleaned_data if self.is_valid() else {}
        chosen = {
            header: choice.replace(_AS_METADATA, "")
            for index, header in enumerate(self.understood)
            if (choice := given.get(f"column-{index}"))
        }
        return {
            "surface": given.get("surface", ""),
            "encoding": given.get("encoding", ""),
            "day_first": _ORDERS[given.get("order", "")],
            "columns": {header: f for header, f in chosen.items() if f != self.understood[header]},
            "reading": {name: given[name] for name in SETTINGS if given.get(name)},
        }
