"""What the visual grader reports."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from grading.records.base import Artifact, Digest, Record, Share
from grading.records.digests import canonical_hash
from grading.records.mechanisms import Component, Condition, Rubric
from grading.records.reports import Method, Report

Mark = Annotated[float, Field(ge=0, le=10)]


class Frame(Record):
    image: Artifact
    """A PNG: exactly the bytes that a judge is sent."""
    caption: str
    """Where in the sweep it is, or which submitted file it comes from. A judge is not told."""


class Filmstrip(Record):
    """Frames in time order."""

    frames: tuple[Frame, ...]
    """With several views, all of one view's frames come before the next one's."""
    views: int = Field(default=1, ge=1)
    """How many cameras it took to show every moving part, close-ups of small damaged ones included."""
    rendered_by_us: bool
    """False for a mechanism task's frames, which nothing ties to the program that came with them."""
    sampled_from: int | None = None
    """How many frames were submitted. Null for frames that we rendered."""


class Still(Record):
    """Reference and candidate as authored, from one camera. The differences never enter a score."""

    view: str
    """Such as `front`."""
    reference: Artifact
    """A PNG."""
    candidate: Artifact
    """A PNG."""
    silhouette_difference: Share
    """Of the pixels that either covers, the share that only one does."""
    colour_difference: Share | None
    """The mean difference in sRGB over the pixels that both cover. Null if there are none."""


class JudgeConfig(Record):
    """All that decides a judge's answers. It never holds a secret."""

    endpoint: str
    """The base URL, without any user name, password or query."""
    model: str
    """The model's name at that endpoint."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields of each request, such as `temperature`."""
    repeats: int = Field(default=1, ge=1)
    """How many valid replies are averaged."""
    prompts: Digest
    """The digest of all the prompt files."""

    @property
    def config_id(self) -> str:
        return canonical_hash(self.model_dump(mode="json"))


class JudgeReply(Record):
    """One call's outcome."""

    repeat: int = Field(ge=1)
    """Which of the repeats the call was for."""
    text: str | None = None
    """The raw reply. Null if none came."""
    fault: str | None = None
    """Why it does not count. Null for a valid reply."""
    input_tokens: int | None = None
    """Null if the endpoint did not say."""
    output_tokens: int | None = None
    """Null if the endpoint did not say."""


class Judging(Record):
    """Who judged, what they saw and what they said."""

    config: JudgeConfig
    """The judge."""
    config_id: Digest
    """The canonical hash of `config`."""
    prompt_version: str
    """The prompt file, such as `mechanism-1`."""
    frame_digests: tuple[Digest, ...]
    """Every image in the request, in order."""
    replies: tuple[JudgeReply, ...]
    """Every call, retries included."""
    same_model_as_actor: bool
    """Models favour their own work, so such a score deserves doubt."""


class Segment(Component):
    score: Mark | None = None
    """For the hand-over into this component and its action. Null unless judged."""


class ConditionOutcome(Condition):
    met: Share | None = None
    """1 if fully and visibly met, otherwise 0, averaged over the repeats. Null unless judged."""


class VisualReport(Report):
    """The score runs from 0 to 10. It is mechanical motion, or for a chain or a goal the causal score."""

    method: Literal[Method.VISUAL] = Method.VISUAL
    """Always `visual`."""
    rubric: Rubric | None = None
    """Says what the score is. Null if grading did not get as far as the task."""
    visual_structure: Mark | None = None
    """Parts, connections and assembly. It has its own column and is never averaged with the score."""
    goal_satisfaction: Share | None = None
    """The share of a goal's conditions that were met. Null for the other rubrics."""
    segments: tuple[Segment, ...] = ()
    """A chain's components in order. The score is their mean."""
    broken_at: str | None = None
    """The id of the component at which the chain broke, after which every segment is 0."""
    goal: str | None = None
    """A goal task's goal."""
    conditions: tuple[ConditionOutcome, ...] = ()
    """A goal task's conditions."""
    reference_film: Filmstrip | None = None
    """Null for a chain or a goal, which have no reference."""
    candidate_film: Filmstrip | None = None
    """Null if the candidate could not be read or drawn."""
    stills: tuple[Still, ...] = ()
    """A repair from several sides."""
    thumbnail: Artifact | None = None
    """A repair's broken input, candidate and reference, from left to right."""
    program: tuple[str, ...] = ()
    """The files of a mechanism candidate that are not images. They are kept as source and never run."""
    judging: Judging | None = None
    """Null if no judge was asked."""

    @property
    def executed(self) -> bool:
        """Whether the candidate gave anything to look at, which is what an execution rate counts."""
        return self.candidate_film is not None
