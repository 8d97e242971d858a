"""Importing files, and downloading exports."""

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from citations.formats import CONTENT_TYPES, Read
from reviewqueue.actions import uploads
from reviewqueue.actions.exports import export
from reviewqueue.exports import EXPORTS
from reviewqueue.forms.fields import refusals_on
from reviewqueue.forms.intake import ReadingForm, RecordsForm
from reviewqueue.misreadings import SurfaceSigns
from reviewqueue.models import Upload
from reviewqueue.queries.intake import (
    corrected_by,
    hints_with_surfaces,
    in_shadow_mode,
    lacks_a_judge,
    preview_of,
    refused_lines,
    upload_for,
    uploads_of,
    waiting_for_judge,
)
from reviewqueue.queries.surfaces import differing_in_case
from reviewqueue.roles import Right
from reviewqueue.views.access import FORM, POST, Request, requires
from reviewqueue.views.responses import download, part

_RECENT_UPLOADS = 20
_SHOWN_REFUSALS = 50


@requires(Right.IMPORT, FORM)
def import_page(request: Request) -> HttpResponse:
    form = RecordsForm(request.POST, request.FILES) if request.method == "POST" else RecordsForm()
    if form.is_valid():
        if len(files := request.FILES.getlist("file")) == 1:
            return redirect(uploads.receive(files[0], request.user))
        with refusals_on(form):
            return redirect(uploads.receive_together(files, request.user))
    recent = uploads_of(request.user)[:_RECENT_UPLOADS]
    return render(request, "intake/import.html", {"form": form, "uploads": recent})


@requires(Right.IMPORT, FORM)
def upload_page(request: Request, pk: int) -> HttpResponse:
    upload = upload_for(request.user, pk)
    if upload.state == Upload.State.PREVIEW:
        return _preview(request, upload)
    signs = SurfaceSigns.from_json(upload.signs)
    context = {
        "upload": upload,
        "signs": signs,
        "hints": hints_with_surfaces(signs),
        "in_shadow_mode": in_shadow_mode(upload.surfaces),
        "alike": differing_in_case(request.user, upload.surfaces),
        "waiting_for_judge": waiting_for_judge(upload.surfaces),
        "lacks_a_judge": lacks_a_judge(upload.surfaces),
        "refusals": upload.refusals.defer("line").order_by("pk")[:_SHOWN_REFUSALS],
    }
    return render(request, part(request, "intake/upload.html", "progress"), context)


def _preview(request: Request, upload: Upload) -> HttpResponse:
    encoding = ReadingForm.encoding_in(request.POST or upload.options)
    understood = preview_of(upload, encoding=encoding)
    earlier = None if request.POST or upload.options else corrected_by(upload, understood.headers)
    form = (
        ReadingForm(understood, request.POST)
        if request.POST
        else ReadingForm.filled_in(understood, (earlier or upload).options)
    )
    is_as_understood = not any(form.options.values()) and form.options["day_first"] is None
    preview = understood if is_as_understood else preview_of(upload, **form.options)
    if preview.ask_day_order:
        form.ask_order(preview.ambiguous_date)
    if request.POST and form.is_valid():
        uploads.keep_choices(upload, request.user, form.options, understood.headers)
        if "start" in request.POST and preview.ask_day_order:
            form.add_error("order", "Say which comes first, so that no date is guessed.")
        elif "start" in request.POST and preview.records:
            uploads.start(upload, request.user, form.options)
            return redirect(upload)
    signs = SurfaceSigns()
    for record in preview.records:
        if isinstance(record, Read):
            signs.add(record.answer)
    context = {"upload": upload, "form": form, "preview": preview, "signs": signs}
    return render(request, "intake/preview.html", context | {"earlier": earlier})


@requires(Right.IMPORT, POST)
def discard_upload(request: Request, pk: int) -> HttpResponse:
    uploads.discard(upload_for(request.user, pk), request.user)
    return redirect("import")


@requires(Right.IMPORT)
def refused_records(request: Request, pk: int) -> StreamingHttpResponse:
    return download(refused_lines(upload_for(request.user, pk)), "refused", "jsonl")


@requires(Right.EXPORT)
def export_page(request: Request) -> HttpResponse:
    return render(request, "intake/export.html", {"exports": EXPORTS, "formats": CONTENT_TYPES})


@requires(Right.EXPORT)
def export_file(request: Request, what: str, file_format: str) -> StreamingHttpResponse:
    if what not in EXPORTS or file_format not in CONTENT_TYPES:
        raise Http404
    return download(export(what, file_format, request.user), what, file_format)


urlpatterns = [
    path("import/", import_page, name="import"),
    path("import/<int:pk>/", upload_page, name="upload"),
    path("import/<int:pk>/discard/", discard_upload, name="discard-upload"),
    path("import/<int:pk>/refused/", refused_records, name="refused-records"),
    path("export/", export_page, name="exports"),
    path("export/<slug:what>.<slug:file_format>", export_file, name="export"),
]
