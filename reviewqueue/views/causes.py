from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("causes/", lambda request, **_: HttpResponse(status=501), name="causes"),
    path("causes/<int:pk>/", lambda request, **_: HttpResponse(status=501), name="cause"),
    path("owner/", lambda request, **_: HttpResponse(status=501), name="owner-home"),
]
