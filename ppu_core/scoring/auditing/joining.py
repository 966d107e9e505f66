"""Finding each scored row's label in another table, by a key that both have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppu_core.base.arrays import Ints
from ppu_core.base.errors import InputError
from ppu_core.base.wording import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Join:
    """An id for the key of each row of the two tables, which is -1 for a blank key."""

    scored: Ints
    arrived: Ints
    keys: pd.Series
    notes: list[str]

    @classmethod
    def of(cls, scored: pd.Series, arrived: pd.Series) -> "Join":
        """Both columns are text. Spelling is ignored, unless it tells two keys of a table apart."""
        ours, theirs, notes = _loose(scored), _loose(arrived), []
        if ours.nunique() < scored.nunique() or theirs.nunique() < arrived.nunique():
            ours, theirs = scored, arrived
        elif len(respelled := scored[ours.isin(theirs) & ~scored.isin(arrived)]):
            other = arrived[theirs == ours[respelled.index[0]]].iloc[0]
            notes.append(
                f"{counted(len(respelled), 'key')} matched in another spelling, as "
                f"{quoted(respelled.iloc[0])} did {quoted(other)}."
            )
        both = pd.concat([ours, theirs])
        ids = pd.factorize(both.where(both != ""))[0]
        first, second = ids[: len(scored)], ids[len(scored) :]
        unmatched = arrived[(second < 0) | ~np.isin(second, first)]
        if len(unmatched) == len(arrived):
            raise InputError(
                f"No {quoted(scored.name)} is in both tables: the scored rows have "
                f"{listed(scored[:2].tolist())}, and the labels have "
                f"{listed(arrived[:2].tolist())}. Check the key and the files."
            )
        if len(unmatched):
            notes.append(
                f"Left out {counted(len(unmatched), 'row')} of the labels whose key no scored row "
                f"has, such as {quoted(unmatched.iloc[0])}."
            )
        if shared := int(pd.Index(first[first >= 0]).duplicated(keep=False).sum()):
            notes.append(
                f"{shared:,} scored rows share their key with another. Rows with one key get the "
                "same label, and count as one piece of evidence."
            )
        return cls(first, second, arrived, notes)

    @property
    def used(self) -> Ints:
        """The rows of the labels whose key was scored."""
        return np.flatnonzero((self.arrived >= 0) & np.isin(self.arrived, self.scored))

    def to_scored(self, codes: Ints, blank: int) -> Ints:
        """From a label for each `used` row to one for each scored row."""
        found = pd.DataFrame({"id": self.arrived[self.used], "code": codes}, index=self.used)
        found = found[found.code != blank].drop_duplicates()
        if len(clashes := found.index[found.id.duplicated()]):
            raise InputError(
                f"The labels disagree about {quoted(self.keys.name)} "
                f"{listed(self.keys.iloc[clashes].unique().tolist(), 3)}. Keep one label for each "
                "key, or choose a key that identifies a row."
            )
        return found.set_index("id").code.reindex(self.scored, fill_value=blank).to_numpy()


def _loose(keys: pd.Series) -> pd.Series:
    """Without what a spreadsheet changes: 007 and 7.0 are 7. No digit is lost to rounding."""
    return keys.str.lower().str.replace(r"^0*(\d+?)(?:[.,]0{1,2})?$", r"\1", regex=True)
