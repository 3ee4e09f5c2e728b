"""What every response gets: the content policy, the robots header, compression, and a page for a refusal."""

import logging
import secrets
from collections.abc import Callable
from typing import cast

from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from grading.records.errors import IntegrityError
from grading.records.limits import current_limits

logger = logging.getLogger(__name__)

UNINDEXED = ("/results/", "/api/results/", "/admin/")

# The nonce is for the import map. three.js hands a GLB's textures to the browser as blobs.
_CONTENT_POLICY = (
    "default-src 'none'; script-src 'self' 'nonce-{nonce}'; style-src 'self'; font-src 'self'; "
    "img-src 'self' blob: data:; connect-src 'self' blob:; media-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_LARGEST_FORM_BYTES = 1024**2

View = Callable[[HttpRequest], HttpResponseBase]


def policy_headers(get_response: View) -> View:
    def add_headers(request: HttpRequest) -> HttpResponseBase:
        nonce = request.META["CSP_NONCE"] = secrets.token_urlsafe(16)
        response = get_response(request)
        if response.status_code != 304:  # The page in the browser's cache keeps the nonce that it came with.
            response.setdefault("Content-Security-Policy", _CONTENT_POLICY.format(nonce=nonce))
        response["Permissions-Policy"] = "camera=(), microphone=(), geolocation=()"
        if f"{request.path}/".startswith(UNINDEXED):
            response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return add_headers


def refuse_large_bodies(get_response: View) -> View:
    """Django would spool any upload to disk before asking who sent it. Only staff have anything to upload."""

    def check_length(request: HttpRequest) -> HttpResponseBase:
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > _LARGEST_FORM_BYTES:
            limit = 2 * current_limits().unpacked_bytes if request.user.is_staff else _LARGEST_FORM_BYTES
            if int(length) > limit:
                return HttpResponse(
                    f"The request is over {limit:,} bytes.", status=413, content_type="text/plain"
                )
        return get_response(request)

    return check_length


class CompressPages(GZipMiddleware):
    """Files are left alone: they keep their length and byte ranges, and models are stored compressed."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        return response if isinstance(response, FileResponse) else super().process_response(request, response)


class ExplainRefusals(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, ValidationError):
            return render(request, "400.html", {"errors": exception.detail}, status=400)
        if not isinstance(exception, IntegrityError):
            return None
        logger.error("Refused to serve %s", exception)
        return render(request, "409.html", status=409)


def client_address(request: HttpRequest) -> str:
    """For login throttling, the address that the API's uses: it believes only our own proxies' headers."""
    return BaseThrottle().get_ident(cast(Request, request))
