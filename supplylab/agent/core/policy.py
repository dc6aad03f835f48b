"""A written policy, split into clauses that a routine can cite."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Self

_NUMBER = r"\d+(?:\.\d+)+\.?|\d+[.)]"
_BLOCK_SEPARATOR = re.compile(rf"\n\s*\n|\n(?=[ \t]*(?:[-*+•]|\**(?:{_NUMBER})\**)\s)")
_NUMBERED_CLAUSE = re.compile(rf"(?:[-*+•] )?\**({_NUMBER})\** (.*)")


@dataclass(frozen=True)
class Policy:
    """`clauses` maps ids to clause texts. `text` is the whole policy, with each clause prefixed by its id."""

    clauses: dict[str, str]
    text: str

    @classmethod
    def read(cls, markdown: str) -> Self:
        """Parse `markdown`, in which each paragraph or list item is a clause.

        A clause's id is its own number if that is unique, and otherwise its position: p1, p2, ...
        """
        uncommented = re.sub(r"<!--.*?-->", "", "\n".join(markdown.splitlines()), flags=re.DOTALL)
        spaced = re.sub(r"^[ \t]*(#+ .*)$", r"\n\1\n", uncommented, flags=re.MULTILINE)
        blocks = [" ".join(block.split()) for block in _BLOCK_SEPARATOR.split(spaced) if re.search(r"\w", block)]
        matches = [_NUMBERED_CLAUSE.fullmatch(block) for block in blocks]
        number_counts = Counter(match[1].rstrip(".)") for match in matches if match)
        clauses: dict[str, str] = {}
        lines = []
        for block, match in zip(blocks, matches, strict=True):
            if block.startswith("#"):
                lines.append(block)
                continue
            if match and number_counts[id := match[1].rstrip(".)")] == 1:
                text = match[2]
            else:
                id, text = f"p{len(clauses) + 1}", block
            clauses[id] = text
            lines.append(f"[{id}] {text}")
        return cls(clauses, "\n".join(lines))
