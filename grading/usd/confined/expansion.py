"""Refusing a package that would take too long to compose, from its outlines alone.

A kilobyte of references that double at each level composes to millions of prims. Counting them with each
prim of each layer stack visited once takes time in proportion to the text instead.
"""

import sys
from typing import NamedTuple

from grading.records.errors import PackageError
from grading.records.limits import Limits
from grading.usd.confined.parsing import MAX_NESTING, too_deep
from grading.usd.confined.scan import Scan, ScannedLayer
from grading.usd.confined.traversal import too_many_prims

# Real assets chain a dozen arcs, and compose a prim from a few dozen sources at most.
MAX_CHAIN = 250
MAX_SOURCES = 10_000
MAX_OPINIONS_PER_PRIM = 20


class Size(NamedTuple):
    """Of a prim and all below it, once composed."""

    descendants: int = 0
    """A lower bound, since children that come by several arcs may share names."""
    opinions: int = 0
    sources: int = 0
    """Of the prim alone."""
    chain: int = 0
    depth: int = 0


def check_expansion(scan: Scan, limits: Limits) -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 10 * (MAX_NESTING + MAX_CHAIN)))
    try:
        _Expansion(limits).size(scan.root, "/")
    except RecursionError:
        raise PackageError(
            f"The package chains over {MAX_CHAIN} references or sublayers, or nests prims too deep."
        ) from None


class _Expansion:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._sizes: dict[tuple[ScannedLayer, str], Size] = {}
        self._stacks: dict[ScannedLayer, list[ScannedLayer]] = {}

    def size(self, top: ScannedLayer, path: str) -> Size:
        """`top` is the root of a layer stack."""
        if (top, path) not in self._sizes:
            self._sizes[top, path] = Size()  # What a cycle sees. USD reports those itself.
            self._sizes[top, path] = self._checked(top, path, self._measure(top, path))
        return self._sizes[top, path]

    def _measure(self, top: ScannedLayer, path: str) -> Size:
        children: set[str] = set()
        targets: set[tuple[ScannedLayer, str]] = set()
        sizes = []
        opinions = 0
        for source in self._stack(top):
            if prim := source.outline.prims.get(path):
                opinions += 1
                children.update(prim.children)
                for asset_path, target_path in prim.arcs:
                    if target := source.uses.get(asset_path) if asset_path else top:
                        targets.add((target, target_path or f"/{target.layer.defaultPrim.lstrip('/')}"))
                for variants in prim.variant_sets.values():
                    sizes.append(max([self.size(top, variant) for variant in variants], default=Size()))
        sizes += [self.size(target, target_path) for target, target_path in targets]
        descendants = depth = chain = 0
        for child in children:
            size = self.size(top, child)
            descendants += 1 + size.descendants
            opinions += size.opinions
            depth = max(depth, 1 + size.depth)
        sources = 1
        for size in sizes:
            descendants, depth = max(descendants, size.descendants), max(depth, size.depth)
            opinions += size.opinions
            sources += size.sources
            chain = max(chain, 1 + size.chain)
        return Size(descendants, opinions, sources, chain, depth)

    def _checked(self, top: ScannedLayer, path: str, size: Size) -> Size:
        if size.depth > MAX_NESTING:
            raise too_deep(top.name)
        if size.chain > MAX_CHAIN:
            raise PackageError(f"{path} in {top.name} starts a chain of over {MAX_CHAIN} references.")
        if size.sources > MAX_SOURCES:
            raise PackageError(f"{path} in {top.name} is composed from over {MAX_SOURCES:,} references.")
        if (
            size.descendants > self._limits.prims
            or size.opinions > MAX_OPINIONS_PER_PRIM * self._limits.prims
        ):
            raise too_many_prims(self._limits)
        return size

    def _stack(self, top: ScannedLayer, depth: int = 0) -> list[ScannedLayer]:
        """With repeats, as USD builds it: sublayers can double at each level too."""
        if depth > MAX_CHAIN:
            raise PackageError(f"{top.name} lies at the end of a chain of over {MAX_CHAIN} sublayers.")
        if top not in self._stacks:
            self._stacks[top] = []
            stack = [top]
            for path in top.layer.subLayerPaths:
                stack += self._stack(top.uses[path], depth + 1) if path in top.uses else []
                if len(stack) > MAX_SOURCES:
                    raise PackageError(f"{top.name} is composed from over {MAX_SOURCES:,} sublayers.")
            self._stacks[top] = stack
        return self._stacks[top]
