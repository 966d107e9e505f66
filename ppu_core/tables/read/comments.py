"""What a comment looks like.

A `#` also starts column names (`#channel`) and data (`#77`, `#fail`). So how much it takes to call
a row a comment depends on the harm that a mistake would do at that place in the file.
"""

import re

_OTHER_MARKERS = "//|% "

# Among and under the data, a mistake would drop a row, so only `#` and a space will do.
COMMENT_AMONG_ROWS = "#+ "

# At the top, whole lines are dropped unparsed, so `#` needs a space, `#`, `!` or `key=` after it.
_TOP_LINE = rf"[ \t]*(?:#(?=[ #!\r\n]|[^\W\d]\w*[ :=])|{_OTHER_MARKERS})[^\r\n]*[\r\n]+"
COMMENTS_AT_TOP = re.compile(f"(?:{_TOP_LINE})*+".encode())

_NEAR_HEADER = re.compile(rf"#(?!\d|$)|{_OTHER_MARKERS}")


def may_be_comment(row: list[str]) -> bool:
    """Say whether a row near the header starts like a comment. The rows below then decide."""
    return bool(_NEAR_HEADER.match(row[0]))


def is_plain_comment(line: str) -> bool:
    """Say whether a line is clearly a comment, whose commas say nothing of the separator."""
    return line.startswith("# ")
