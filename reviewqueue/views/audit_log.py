from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from reviewqueue.forms.audit_log import LogFilterForm
from reviewqueue.queries.audit_log import LogFilter, rows_of
from reviewqueue.roles import Right
from reviewqueue.views.access import Request, requires
from reviewqueue.views.responses import page_of


@requires(Right.ADMINISTER)  # An admin is never limited to surfaces.
def audit_log(request: Request) -> HttpResponse:
    form = LogFilterForm(request.GET)
    if not form.is_valid():
        return render(request, "settings/log.html", {"form": form}, status=422)
    page = page_of(request, LogFilter(**form.cleaned_data).keys(request.user))
    return render(request, "settings/log.html", {"form": form, "page": page, "rows": rows_of(page)})


urlpatterns = [path("settings/log/", audit_log, name="audit-log")]
