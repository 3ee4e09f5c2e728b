"""The images and sounds that ATIF allows, told by their first bytes and never by what a file claims."""

import re

_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "audio/wav": rb"RIFF....WAVE",
    "audio/aiff": rb"FORM....AIF",
    "audio/aac": rb"\xff[\xf0\xf1\xf8\xf9]",
    "audio/mpeg": rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "audio/mp4": rb"....ftyp",
    "audio/ogg": rb"OggS",
    "audio/flac": rb"fLaC",
    "audio/webm": rb"\x1a\x45\xdf\xa3",
}


def media_type_of(data: bytes) -> str | None:
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), None)
