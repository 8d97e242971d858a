"""A template engine whose pages can always be sent, whatever text they show."""

import re
from typing import Any

from django.conf import settings
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.template.backends.django import DjangoTemplates, Template
from django.utils.safestring import SafeString

_UNPRINTABLE = re.compile("[\x00\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out NUL, which browsers drop, and lone surrogates, which UTF-8 cannot hold."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _PrintableTemplate(Template):
    def render(self, context: Any = None, request: HttpRequest | None = None) -> SafeString:
        return SafeString(printable(super().render(context, request)))


class PrintableTemplates(DjangoTemplates):
    def get_template(self, template_name: str) -> Template:
        return _PrintableTemplate(super().get_template(template_name).template, self)


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "is_example": settings.IS_EXAMPLE,
        "has_single_sign_on": bool(settings.OIDC_ISSUER),
        "has_passwords": settings.PASSWORDS,
    }
