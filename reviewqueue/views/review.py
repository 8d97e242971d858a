from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("review/", lambda request, **_: HttpResponse(status=501), name="review"),
    path("entries/<int:pk>/", lambda request, **_: HttpResponse(status=501), name="entry"),
]
