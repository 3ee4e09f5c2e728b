"""Long arrays in USD text, folded into markers that unfold again in an edit.

`<<ab12cd34 3:5000>>` stands for items 3 to 4999 of one array. An actor can keep, move, reorder or splice any
range of a mesh's points by writing markers, without ever holding the numbers.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from grading.records.digests import sha256_of
from grading.records.errors import BadInputError
from grading.records.limits import current_limits

_LONG_ARRAY = re.compile(r"\[([-+0-9eE.,()\sinfa]{400,}+)\]", re.ASCII)
_MARKER = re.compile(r"<<([0-9a-f]{8}) (\d{1,12}):(\d{1,12})>>")
_ITEMS_SHOWN = 3


class _Array:
    def __init__(self, body: str) -> None:
        characters = np.frombuffer(body.encode(), np.uint8)
        depth = np.cumsum((characters == ord("(")).astype(np.int8) - (characters == ord(")")), dtype=np.int8)
        commas = np.flatnonzero((characters == ord(",")) & (depth == 0))
        self.body = body
        self.cuts = np.concatenate([[-1], commas, [len(body)]])
        self.count = len(commas) + 1

    def items(self, start: int, stop: int) -> str:
        return self.body[self.cuts[start] + 1 : self.cuts[stop]].strip()


@dataclass
class FoldedArrays:
    """Every array that has been folded so far, by the digest of its text."""

    _arrays: dict[str, _Array] = field(default_factory=dict)

    def fold(self, text: str) -> str:
        return _LONG_ARRAY.sub(self._fold, text)

    def unfold(self, text: str) -> str:
        room = current_limits().record_bytes

        def items(marker: re.Match[str]) -> str:
            nonlocal room
            array, start, stop = self._arrays.get(marker[1]), int(marker[2]), int(marker[3])
            if array is None:
                raise BadInputError(f"{marker[0]} names no array that `read` has shown.")
            if not start < stop <= array.count:
                raise BadInputError(f"{marker[0]} is not a range within that array's 0:{array.count}.")
            unfolded = array.items(start, stop)
            room -= len(unfolded)
            if room < 0:
                raise BadInputError("The markers unfold to more text than a file may hold.")
            return unfolded

        return _MARKER.sub(items, text)

    def _fold(self, found: re.Match[str]) -> str:
        name = sha256_of(found[1].encode())[:8]
        array = self._arrays[name] = self._arrays.get(name) or _Array(found[1])
        hidden = array.items(_ITEMS_SHOWN, array.count) if array.count > _ITEMS_SHOWN else ""
        if not hidden:
            return found[0]
        before, _, after = found[0].rpartition(hidden)
        return f"{before}<<{name} {_ITEMS_SHOWN}:{array.count}>>{after}"
