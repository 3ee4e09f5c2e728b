"""Talking to Hugging Face. Its own settings apply: HF_TOKEN, and HF_ENDPOINT for another host."""

from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError

from httpx2 import HTTPError
from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from grading.records.errors import BadInputError, HostError


@contextmanager
def hub(repository: str) -> Iterator[HfApi]:
    try:
        yield HfApi(library_name="simrepair")
    except HFValidationError as error:
        raise BadInputError(f"{repository!r} is not a repository's name, such as owner/name.") from error
    except HfHubHTTPError as error:
        status, said = error.response.status_code, error.server_message or error.response.reason_phrase
        advice = " Check the name and the revision, and that HF_TOKEN has access." * (
            status in (401, 403, 404)
        )
        blame = BadInputError if status < 500 else HostError
        raise blame(
            f"Hugging Face answered {status} for {repository}: {said.rstrip('.')}.{advice}"
        ) from error
    except JSONDecodeError as error:
        raise HostError("The answer is not Hugging Face's. Check HF_ENDPOINT and any proxy.") from error
    except HTTPError as error:
        raise HostError(f"Hugging Face could not be reached: {error}") from error
