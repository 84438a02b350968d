"""A demographic group, as it appears in every table."""

import re
from functools import cached_property

MISSING = "(missing)"
EVERYONE_NAME = "everyone"
_CODE = re.compile(r"-?\d+(\.\d+)?|\w")


class Group(dict[str, str]):
    """Column to value, such as `{"sex": "f"}`; empty for everyone.

    It equals the plain dict, and is hashable and ordered so that pandas can group and merge on it.
    """

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type[Group], tuple[dict[str, str]]]:
        """Without the hash, which another process would work out differently."""
        return Group, (dict(self),)

    def __lt__(self, other: Group) -> bool:
        return (len(self), list(self.items())) < (len(other), list(other.items()))

    @property
    def attribute(self) -> str:
        """The columns that define it: `sex`, or `sex × age`."""
        return " × ".join(self)

    @property
    def label(self) -> str:
        """For an axis, where the attribute is named elsewhere: `f · 60+`."""
        return " · ".join(self.values()) or EVERYONE_NAME

    @property
    def mention(self) -> str:
        """For a sentence that has named the attribute: `UK`, but `group 3` and `group f`."""
        return f"group {self.label}" if _CODE.fullmatch(self.label) else self.label

    @property
    def name(self) -> str:
        """For a sentence or a table: `sex = f, age = 60+`."""
        return ", ".join(f"{column} = {value}" for column, value in self.items()) or EVERYONE_NAME


EVERYONE = Group()
