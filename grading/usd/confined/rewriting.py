"""Every path that a layer can make USD follow, and replacing it in memory.

`UsdUtils.ModifyAssetPaths` will not do. It cannot edit a layer in a usdz, it lists a clip template's folder
before asking, and it hides an expression behind the value that the layer's own variables give it.
"""

from collections.abc import Callable
from typing import Any

from pxr import Sdf

from grading.usd.confined.outlines import Outline
from grading.usd.confined.parsing import is_text, layer_source

Rewrite = Callable[[str, bool], str]
"""From a path, and whether it is a sublayer, reference or payload, to the path to keep."""

_ASSET_TYPES = (Sdf.ValueTypeNames.Asset, Sdf.ValueTypeNames.AssetArray)


def rewrite_paths(layer: Sdf.Layer, outline: Outline, rewrite: Rewrite) -> None:
    for path in layer.GetCompositionAssetDependencies():
        if path and (kept := rewrite(path, True)) != path:
            # Each call stops at the first sublayer that matches, and only the last goes on to the prims.
            for _ in range(list(layer.subLayerPaths).count(path) + 1):
                layer.UpdateCompositionAssetDependency(path, kept)
    for spec in outline.with_clips:
        _rewrite_field(spec, "clips", rewrite)
    source = layer_source(layer.identifier)
    if is_text(source) and source.count(b"asset") == source.count(b"assetInfo"):
        return  # Declaring an asset attribute takes that word.
    for path in outline.properties:
        attribute = layer.GetAttributeAtPath(path)
        if attribute and attribute.typeName in _ASSET_TYPES:
            _rewrite_field(attribute, "default", rewrite)
            for time in layer.ListTimeSamplesForPath(path):
                sample = layer.QueryTimeSample(path, time)
                if (kept := _rewritten(sample, rewrite)) != sample:
                    layer.SetTimeSample(path, time, kept)


def _rewrite_field(spec: Sdf.Spec, name: str, rewrite: Rewrite) -> None:
    value = spec.GetInfo(name)
    if (kept := _rewritten(value, rewrite)) != value:
        spec.SetInfo(name, kept)


def _rewritten(value: Any, rewrite: Rewrite, key: str = "") -> Any:
    if isinstance(value, Sdf.AssetPath):
        return Sdf.AssetPath(rewrite(value.path, False))
    if isinstance(value, Sdf.AssetPathArray):
        return Sdf.AssetPathArray([_rewritten(item, rewrite) for item in value])
    if isinstance(value, dict):
        return {name: _rewritten(item, rewrite, name) for name, item in value.items()}
    if key == "templateAssetPath" and isinstance(value, str):  # A plain string, not an asset path.
        return rewrite(value, False)
    return value
