"""Phrases that notes and messages share."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: object, longest: int = 60) -> str:
    shown = str(text)
    return f"'{shown}'" if len(shown) <= longest else f"'{shown[:longest]}…'"


def listed(items: Sequence[object], most: int = 5) -> str:
    """The first few items, with text in quotes."""
    shown = ", ".join(quoted(item) if isinstance(item, str) else str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
