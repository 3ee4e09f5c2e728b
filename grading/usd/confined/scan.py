"""The first line of defence, and the only one without Landlock: check every path before USD follows any.

Layers are opened one at a time, which follows nothing. A path that must not be followed is replaced in
memory, and the stage is composed from these same layers, so it never learns the original.
"""

import glob
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf

from grading.records.errors import PackageError
from grading.scene.model import Problem, ProblemKind
from grading.usd.confined.boundary import Boundary, blocked, climbs_out, is_absolute, is_blocked, outer_file
from grading.usd.confined.outlines import Outline, outline_of
from grading.usd.confined.parsing import open_layer
from grading.usd.confined.rewriting import rewrite_paths
from grading.usd.formats import is_layer

_OUTSIDE = ProblemKind.OUTSIDE_PATH
_ESCAPE = "lies outside the package, so it was not followed. A package must hold all that it uses."
_TILES = re.compile(r"#+|<UDIM>")


@dataclass(eq=False)
class ScannedLayer:
    layer: Sdf.Layer
    name: str
    """Its path within the package."""
    variables: dict[str, Any]
    outline: Outline = field(default_factory=Outline)
    uses: dict[str, "ScannedLayer"] = field(default_factory=dict)
    """The layers that it names, by asset path."""


class Scan:
    """All that a root layer can reach, in any variant. Keep it until the stage has been opened."""

    def __init__(self, folder: Path, root: str) -> None:
        self.boundary = Boundary(folder)
        self.problems: list[Problem] = []
        self.files = {root}
        self.altered: set[str] = set()
        """Identifiers of the layers that now differ from their files."""
        self.layers: dict[str, ScannedLayer] = {}
        self._root_folder = posixpath.dirname(root)
        self._pending: list[ScannedLayer] = []
        identifier = f"{self.boundary.folder}/{root}"
        if not self.boundary.holds(identifier):
            raise PackageError(f"The root layer {root} is not a plain file of the package.")
        self.context = Ar.GetResolver().CreateDefaultContextForAsset(identifier)
        with Ar.ResolverContextBinder(self.context):
            self.root = self._open(identifier, {})
            while self._pending:
                self._scan(self._pending.pop())

    def _open(self, identifier: str, variables: dict[str, Any]) -> ScannedLayer:
        layer = open_layer(identifier, self.boundary)
        if layer.identifier not in self.layers:
            name = self.boundary.relative(layer.identifier)
            self.layers[layer.identifier] = ScannedLayer(layer, name, layer.expressionVariables | variables)
            self._pending.append(self.layers[layer.identifier])
        return self.layers[layer.identifier]

    def _scan(self, source: ScannedLayer) -> None:
        source.outline = outline_of(source.layer, source.name)
        verdicts: dict[str, str] = {}

        def checked(path: str, is_arc: bool) -> str:
            if path not in verdicts:
                verdicts[path] = self._checked(source, path, is_arc)
            return verdicts[path]

        rewrite_paths(source.layer, source.outline, checked)
        if any(path != verdict for path, verdict in verdicts.items()):
            self.altered.add(source.layer.identifier)

    def _checked(self, source: ScannedLayer, authored: str, is_arc: bool) -> str:
        """The path that USD may see in place of an authored one."""
        path = _evaluated(authored, source.variables)
        if not path or is_blocked(path):
            return path
        file = outer_file(Sdf.Layer.SplitIdentifier(path)[0])
        if climbs_out(file) and not file.startswith("."):
            path = f"./{path}"  # As a search path, `a/../../b` would be tried against other folders too.
        fault = self._fault(source, file)
        if fault is None and _TILES.search(file):
            fault = self._follow_tiles(source, file)
        fault = fault or self._follow(source, authored, path, is_arc)
        if fault is None:
            return path
        self.problems.append(Problem(fault[0], source.name, f"{path} {fault[1]}"))
        return blocked(path)

    def _fault(self, source: ScannedLayer, file: str) -> tuple[ProblemKind, str] | None:
        """Judged from the text and the package's own folder, before the resolver touches anything."""
        if is_absolute(file):
            return _OUTSIDE, "is an absolute path or URL, so it was not followed. Make it relative."
        anchors = [] if file.startswith(("./", "../")) else [self._root_folder]
        if not _is_packaged(source):
            anchors.insert(0, posixpath.dirname(source.name))
        places = [posixpath.normpath(posixpath.join(anchor, file)) for anchor in anchors]
        if places and climbs_out(places[0]):
            return _OUTSIDE, _ESCAPE
        for place in (place for place in places if not climbs_out(place)):
            if self.boundary.is_linked(place):
                return _OUTSIDE, "is, or lies behind, a symbolic link, so it was not followed."
            if self.boundary.is_special(place):
                return ProblemKind.COMPOSITION, "is a folder, pipe or device, not a file."
        return None

    def _follow(
        self, source: ScannedLayer, authored: str, path: str, is_arc: bool
    ) -> tuple[ProblemKind, str] | None:
        identifier = Sdf.ComputeAssetPathRelativeToLayer(source.layer, path)
        location = Sdf.Layer.SplitIdentifier(identifier)[0]
        resolved = Ar.GetResolver().Resolve(location).GetPathString()
        if not resolved:
            if climbs_out(Ar.SplitPackageRelativePathInner(location)[1]):
                return _OUTSIDE, "lies outside its usdz, so it was not followed."
            return None
        if not self.boundary.holds(resolved):
            return _OUTSIDE, _ESCAPE
        self.files.add(self.boundary.relative(outer_file(resolved)))
        if is_arc or is_layer(resolved.rstrip("]")):
            try:
                source.uses[authored] = source.uses[path] = self._open(identifier, source.variables)
            except PackageError as error:
                return ProblemKind.COMPOSITION, f"was left out. {error}"
        return None

    def _follow_tiles(self, source: ScannedLayer, file: str) -> tuple[ProblemKind, str] | None:
        """Each file that a clip template or a UDIM texture could stand for."""
        folder = self.boundary.folder / posixpath.dirname(source.name)
        for match in sorted(glob.glob(_TILES.sub("*", glob.escape(file)), root_dir=folder)):  # noqa: PTH207
            if fault := self._fault(source, f"./{match}") or self._follow(source, match, f"./{match}", False):
                return fault
        return None


def dependencies(folder: Path, root: str) -> list[str]:
    """The files that a root layer needs, itself included."""
    return sorted(Scan(folder, root).files)


def _is_packaged(source: ScannedLayer) -> bool:
    return source.name.endswith("]") or bool(source.layer.GetFileFormat().IsPackage())


def _evaluated(path: str, variables: dict[str, Any]) -> str:
    """An expression is pinned to the value that was checked, so no other layer's variables can change it."""
    if not Sdf.VariableExpression.IsExpression(path):
        return path
    value = Sdf.VariableExpression(path).Evaluate(variables).value
    return value if isinstance(value, str) and not Sdf.VariableExpression.IsExpression(value) else ""
