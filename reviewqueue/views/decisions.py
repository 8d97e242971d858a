from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("decisions/", lambda request, **_: HttpResponse(status=501), name="decisions"),
    path("entries/bulk/", lambda request, **_: HttpResponse(status=501), name="bulk"),
]
