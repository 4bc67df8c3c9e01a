"""Reading values out of parsed JSON, so that a mistake is named with its place, as in `shapes[2].radii[0]`."""

import difflib
import json
import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, cast

import numpy as np

from lshsk.errors import InputError

LARGEST = 1e30


@dataclass(frozen=True)
class Field:
    value: Any
    place: str = ""

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{self.place or 'the spec'}: {problem}")

    def expected(self, what: str) -> NoReturn:
        found = json.dumps(self.value, default=str, ensure_ascii=False)
        self.fail(f"expected {what}, not {found if len(found) <= 40 else found[:37] + '...'}")

    def keys(self) -> list[str]:
        if not isinstance(self.value, Mapping):
            self.expected("an object")
        return list(self.value)

    def allow_keys(self, known: Collection[str]) -> None:
        for key in self.keys():
            if key not in known:
                self.fail(f'unknown key "{key}"{_suggestion(str(key), known)}')

    def __getitem__(self, key: str) -> "Field":
        if key not in self.keys():
            self.fail(f'"{key}" is missing')
        return self.get(key, None)

    def get(self, key: str, default: object) -> "Field":
        return Field(self.value.get(key, default), f"{self.place}.{key}" if self.place else key)

    def items(self, what: str, least: int = 0, most: int | None = None) -> list["Field"]:
        is_list = isinstance(self.value, list | tuple | np.ndarray)
        if not is_list or not least <= len(self.value) <= (most or len(self.value)):
            self.expected(what)
        return [Field(item, f"{self.place}[{index}]") for index, item in enumerate(self.value)]

    def choice(self, known: Collection[str]) -> str:
        if not isinstance(self.value, str):
            self.expected("a name in quotes")
        if self.value not in known:
            self.fail(f'unknown type "{self.value}"{_suggestion(self.value, known)}')
        return self.value

    def flag(self) -> bool:
        return self.value if isinstance(self.value, bool) else self.expected("true or false")

    def number(self) -> float:
        if isinstance(self.value, bool) or not isinstance(self.value, numbers.Real):
            self.expected("a number")
        if not abs(cast(float, self.value)) < LARGEST:
            self.expected(f"a number under {LARGEST:.0e}")
        return float(self.value)

    def length(self) -> float:
        return self.number() if self.number() > 1 / LARGEST else self.expected("a number above 0")

    def point(self) -> list[float]:
        return [item.number() for item in self.items("[x, y]", 2, 2)]

    def lengths(self) -> list[float]:
        return [item.length() for item in self.items("two lengths", 2, 2)]


def _suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower(), known, 1)
    return f'; did you mean "{close[0]}"?' if close else f"; use {', '.join(known)}"
