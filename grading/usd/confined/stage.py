"""The one way to open a stage: scan, check the size, then compose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pxr import Tf, Usd

from grading.records.errors import PackageError
from grading.records.limits import current_limits
from grading.scene.model import Problem, ProblemKind
from grading.usd.confined.boundary import Boundary, as_authored
from grading.usd.confined.expansion import check_expansion
from grading.usd.confined.parsing import commentary
from grading.usd.confined.scan import Scan

_MISSING = re.compile(r"Could not (?:open asset|load sublayer) @([^@]*)@")


@dataclass(frozen=True)
class OpenStage:
    stage: Usd.Stage
    problems: tuple[Problem, ...]
    scan: Scan
    """Holds the checked layers. Were one dropped, selecting another variant would reload it unchecked."""

    @property
    def boundary(self) -> Boundary:
        return self.scan.boundary

    @property
    def altered(self) -> set[str]:
        """Identifiers of the layers whose outside paths are blocked in memory. Saving one keeps that."""
        return self.scan.altered


def open_stage(folder: Path, root: str) -> OpenStage:
    """With every payload loaded. Raises `PackageError`."""
    scan = Scan(folder, root)
    check_expansion(scan, current_limits())
    try:
        stage = Usd.Stage.Open(scan.root.layer, scan.context)
    except Tf.ErrorException as error:
        raise PackageError(
            f"USD cannot compose {root}: {scan.boundary.relative(commentary(error))}"
        ) from None
    used = {layer.identifier for layer in stage.GetUsedLayers(includeClipLayers=False) if not layer.anonymous}
    if not used <= scan.layers.keys():
        raise PackageError(f"{root} reaches a layer in a way that cannot be checked, so it was not read.")
    return OpenStage(stage, (*scan.problems, *_composition_problems(stage, scan.boundary)), scan)


def _composition_problems(stage: Usd.Stage, boundary: Boundary) -> Iterator[Problem]:
    session = f",@{stage.GetSessionLayer().identifier}@"
    for error in stage.GetCompositionErrors():
        message = " ".join(boundary.relative(str(error)).replace(session, "").split())
        if as_authored(message) != message:  # The scan has said why it blocked that path.
            continue
        if missing := _MISSING.match(message):
            message = f"{message} The file {boundary.why_missing(missing[1])}"
        yield Problem(ProblemKind.COMPOSITION, str(error.rootSite.path), message)
