from typing import Any

from django import forms
from django.urls import reverse

from reviewqueue.forms.fields import Text
from reviewqueue.models import User

STACKS = {
    "otel": "OpenTelemetry, already set up",
    "langchain": "LangChain or LangGraph",
    "llamaindex": "LlamaIndex",
    "haystack": "Haystack",
    "openai": "The OpenAI client alone",
    "openllmetry": "OpenLLMetry",
    "langfuse": "Langfuse",
    "langsmith": "LangSmith",
    "collector": "An OpenTelemetry Collector",
}


class ConnectForm(forms.Form):
    stack = forms.ChoiceField(label="Your app uses", choices=STACKS)
    surface = Text(
        required=False,
        max_length=100,
        help_text="The token then sends only to it. Leave it empty to use each service's name.",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.is_bound:  # Otherwise the snippet holds a token that cannot be shown again.
            swap = {"hx-get": reverse("connect"), "hx-target": "#snippet", "hx-swap": "outerHTML"}
            self.fields["stack"].widget.attrs |= swap
        if user.surface_ids is not None:
            self.fields["surface"].help_text = "One of yours. The token then sends only to it."
