from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("calibration/", lambda request, **_: HttpResponse(status=501), name="calibration"),
]
