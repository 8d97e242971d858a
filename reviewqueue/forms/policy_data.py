"""Checking settings that come as data with the forms that check them on the pages."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from reviewqueue.errors import RefusedError
from reviewqueue.forms.answer_audits import AuditForm
from reviewqueue.forms.reading import CitationsForm
from reviewqueue.forms.surfaces import PolicyForm
from reviewqueue.models import Surface


def checked_policy(surface: Surface, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the given settings as they are stored. A refusal names each field that is at fault."""
    policy: dict[str, Any] = {}
    faults = []
    for form in (PolicyForm(surface, {}), AuditForm(surface, {}), CitationsForm({})):
        named = [name for name in form.fields if name in given]
        form.data = {name: form.fields[name].prepare_value(given[name]) for name in named}
        form.full_clean()
        faults += [f"{name}: {error}" for name in named for error in form.errors.get(name, ())]
        if not faults:
            cleaned = asdict(form.reading) if isinstance(form, CitationsForm) else form.cleaned_data
            policy |= {name: cleaned[name] for name in named}
    if faults:
        raise RefusedError(" ".join(faults))
    return policy
