"""Numbers as people write them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ppu_core.base.arrays import Bools, Floats
from ppu_core.tables.cells import matches, replace
from ppu_core.tables.parse.codes import SECTION

_NUMBER_PATTERNS = {
    ".": r"^[-+]?(((\d+|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf|infinity)$",
    ",": r"^[-+]?(((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)(e[-+]?\d+)?|inf|infinity)$",
}
_CURRENCY_CODE = (
    r"\b(?:usd|eur|gbp|chf|jpy|cad|aud|nzd|inr|cny|hkd|sgd|krw|sek|nok|dkk|pln|czk|huf|ron|rub|try"
    r"|mxn|brl|zar|aed|ils|thb)\b"
)
_CURRENCY_SIGN = r"\b(?:us|r|c|a|hk)\$|\p{Sc}|\bzł|\bkr\b\.?"
_CURRENCY = rf" ?(?:{_CURRENCY_SIGN}|{_CURRENCY_CODE}) ?"
_CURRENCY_SIGNS = {
    "us$": "$",
    "usd": "$",
    "eur": "€",
    "gbp": "£",
    "jpy": "¥",
    "inr": "₹",
    "pln": "zł",
}
_WITH_UNIT = r"^[-+(]?[\d.,' ]*\d\)?(?P<unit> ?%| ?°[cf]?| \pL[\pL/23]*|[kcm]?[gm])$"
_MIN_WHOLE_NUMBERS = 3
_SAMPLE_ROWS = 100


@dataclass(frozen=True)
class Numerals:
    """A column's distinct values, prepared for reading as numbers.

    `bare` is the text without currency signs and units of measurement. `fits` says, for each
    decimal separator, which values are valid numbers with it. `clash` holds two values in different
    currencies, or a percentage and a fraction, if the column has such a pair.
    """

    bare: pa.Array
    fits: dict[str, Bools]
    unit: str
    clash: tuple[str, str] | None

    @classmethod
    def of(cls, text: pa.Array, settled_unit: str | None = None) -> "Numerals":
        unit, fits, written = "", _fits(text), text
        decorated = ~(fits["."] | fits[","])
        decorated[decorated] = matches(text.filter(decorated), r"\d|∞")
        if decorated.any():
            stripped, unit = _strip(text.filter(decorated), settled_unit)
            text = pc.replace_with_mask(text, pa.array(decorated), stripped)
            for separator, fit in _fits(stripped).items():
                fits[separator][decorated] = fit
        clash = _mixed_units(written.filter(fits["."] | fits[","]), unit) if unit else None
        return cls(text, fits, unit, clash)

    def readable(self) -> Bools:
        return self.fits["."] | self.fits[","]

    def decimal_separator(self) -> str | None:
        """Return the decimal separator that more values fit, or None for a tie, as in `1.234`."""
        lead = int(self.fits["."].sum()) - int(self.fits[","].sum())
        return "." if lead > 0 else "," if lead < 0 else None

    def ambiguous(self) -> str | None:
        """Return a value that reads differently with a decimal point and a decimal comma."""
        either = self.bare.filter(self.fits["."] & self.fits[","])
        separated = either.filter(matches(either, "[.,]"))
        return separated[0].as_py() if len(separated) else None

    def grouped_example(self) -> str | None:
        """Return an ambiguous value that seems to have thousands, as `1.200` does beside `950`.

        Read as decimals, such values would be far smaller than the others, or would keep trailing
        zeros that the others lack. One whole number, such as a cap, is not enough evidence.
        """
        whole = self.bare.filter(matches(self.bare, r"^-?[1-9]\d+$"))
        separated = self.bare.filter(self.readable() & matches(self.bare, "[.,]"))
        if len(whole) < min(_MIN_WHOLE_NUMBERS, len(separated)) or matches(whole, r"\d{4}").any():
            return None
        if len(padded := separated.filter(matches(separated, "0$"))):
            return str(padded[0].as_py())
        smaller = matches(whole, r"\d{3}").mean() > 0.5 > matches(separated, r"\d{3}[.,]").mean()
        return str(separated[0].as_py()) if smaller else None

    def values(self, decimal: str) -> Floats:
        """Return the numbers, or NaN. The other separator is used where only it fits."""
        values = np.full(len(self.bare), np.nan)
        other = "," if decimal == "." else "."
        for separator, thousands, chosen in (
            (decimal, other, self.fits[decimal]),
            (other, decimal, self.fits[other] & ~self.fits[decimal]),
        ):
            text = pc.replace_substring(self.bare.filter(chosen), thousands, "")
            values[chosen] = np.asarray(
                pc.replace_substring(text, separator, ".").cast(pa.float64())
            )
        return values


def plain_decimals(text: pa.Array) -> Floats | None:
    """Read a column of plain numbers like 0.25 quickly, or return None if it is not one."""
    first = text[:_SAMPLE_ROWS].fill_null("")
    if Numerals.of(first).decimal_separator() != "." or matches(first, f"{SECTION}|^$").all():
        return None
    try:
        numbers = pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False)


def _currencies(text: pa.Array) -> dict[str, str]:
    """Each currency that the values have, with the first value in it."""
    # A code is more exact than a sign, as in `$5 CAD`.
    codes, signs = (
        pc.extract_regex(text, f"(?P<currency>{p})") for p in (_CURRENCY_CODE, _CURRENCY_SIGN)
    )
    found = pc.coalesce(codes, signs)
    text, signs = text.filter(found.is_valid()), found.drop_null().field("currency")
    return {
        _CURRENCY_SIGNS.get(sign, sign): text[pc.index(signs, sign).as_py()].as_py()
        for sign in pc.unique(signs).to_pylist()
    }


def _mixed_units(text: pa.Array, unit: str) -> tuple[str, str] | None:
    examples = list(_currencies(text).values())
    if unit == "%":
        signed = matches(text, "%")
        bare = text.filter(~signed & matches(text, "[1-9]"))
        fractions = bare.filter(matches(bare, r"^-?0?[.,]\d+$"))
        if signed.any() and len(fractions) >= max(1, len(bare) / 2):
            examples += [text.filter(signed)[0].as_py(), fractions[0].as_py()]
    return (examples[0], examples[1]) if len(examples) > 1 else None


def _fits(text: pa.Array) -> dict[str, Bools]:
    return {
        separator: matches(text, pattern).copy() for separator, pattern in _NUMBER_PATTERNS.items()
    }


def _strip(text: pa.Array, settled_unit: str | None) -> tuple[pa.Array, str]:
    currency = next(iter(_currencies(text)), "")
    text = replace(replace(replace(text, "^'|" + _CURRENCY, ""), "[−–]", "-"), "∞", "inf")
    units = pc.extract_regex(text, _WITH_UNIT).drop_null().field("unit")
    distinct = pc.unique(pc.utf8_trim_whitespace(units)).to_pylist()
    # Values in different units cannot be compared.
    unit = distinct[0] if len(distinct) == 1 else "%" if "%" in distinct else ""
    unit = unit if settled_unit is None else settled_unit
    if unit:
        text = replace(text, rf" ?\Q{unit}\E$", "")
    text = replace(text, r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2")
    grouped = matches(text, r"^[-+]?\d{1,3}([ '’]\d{3})+([.,]\d*)?$")
    return pc.if_else(grouped, replace(text, "[ '’]", ""), text), unit or currency
