"""Phrases that notes and messages share."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: object, longest: int = 60) -> str:
    shown = str(text)
    return f"'{shown}'" if len(shown) <= longest else f"'{shown[:longest]}…'"


def listed(items: Sequence[object], max_count: int = 5) -> str:
    """The first few items, with text in quotes."""
    shown = ", ".join(
        quoted(item) if isinstance(item, str) else str(item) for item in items[:max_count]
    )
    return shown if len(items) <= max_count else f"{shown} and {len(items) - max_count:,} more"


def percent(rate: float) -> str:
    """A rate as its user chose it, such as 2.5%."""
    return f"{100 * rate:.3g}%"


def share_text(share: float, decimals: int = 1) -> str:
    """A measured share, never rounded to all or none."""
    step = 10 ** -(decimals + 2)
    if 0 < share < step:
        return f"under {step:.{decimals}%}"
    return f"over {1 - step:.{decimals}%}" if 1 - step < share < 1 else f"{share:.{decimals}%}"


def joined(names: Sequence[str]) -> str:
    """Every name, with "and" before the last."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
