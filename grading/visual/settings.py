"""The judge, from the environment. There is no default: with none named, no call goes anywhere."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, HttpUrl, Json, JsonValue, ValidationError

from grading.records.errors import BadInputError
from grading.records.secrets import without_secrets
from grading.records.visual import JudgeConfig
from grading.visual.prompting import prompts_digest

_PREFIX = "SIMREPAIR_JUDGE_"
_OUR_FIELDS = {"model", "messages", "stream", "n"}


@dataclass(frozen=True)
class Judge:
    config: JudgeConfig
    timeout_s: float
    url: str = field(repr=False)
    api_key: str = field(repr=False)

    def is_model(self, name: str | None) -> bool:
        """Routers put the provider in front, so `openai/gpt-5` is `gpt-5`."""
        return name is not None and _bare(name) == _bare(self.config.model)


class _Settings(BaseModel, defer_build=True):
    URL: HttpUrl
    MODEL: str = Field(max_length=200)
    API_KEY: str = Field(default="", pattern=r"^[!-~]*$")
    OPTIONS: Json[dict[str, JsonValue]] = Field(default_factory=dict)
    REPEATS: int = Field(default=1, ge=1, le=15)
    TIMEOUT_SECONDS: float = Field(default=120, gt=0, le=3600)


def current_judge() -> Judge | None:
    values = {name: os.environ.get(_PREFIX + name, "").strip() for name in _Settings.model_fields}
    if not (values["URL"] and values["MODEL"]):
        return None
    try:
        settings = _Settings.model_validate({name: value for name, value in values.items() if value})
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInputError(f"{_PREFIX}{fault['loc'][0]}: {fault['msg']}.") from None  # It may quote the key.
    if taken := _OUR_FIELDS & settings.OPTIONS.keys():
        raise BadInputError(f"{_PREFIX}OPTIONS cannot set {min(taken)!r}.")
    if without_secrets(settings.OPTIONS) != settings.OPTIONS:
        raise BadInputError(
            f"{_PREFIX}OPTIONS seems to hold a key, and reports publish it. Use {_PREFIX}API_KEY."
        )
    url = urlsplit(str(settings.URL))
    config = JudgeConfig(
        endpoint=f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}",
        model=settings.MODEL,
        options=settings.OPTIONS,
        repeats=settings.REPEATS,
        prompts=prompts_digest(),
    )
    return Judge(config, settings.TIMEOUT_SECONDS, url.geturl(), settings.API_KEY)


def _bare(model: str) -> str:
    return model.rpartition("/")[2].strip().casefold()
