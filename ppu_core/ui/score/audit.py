"""The audit: stored decisions against the labels that arrived later. Nothing is fitted."""

from typing import Any

import pandas as pd
import streamlit as st

from ppu_core.base.wording import percent, share_text
from ppu_core.scoring.auditing.audit import Audit, audit
from ppu_core.scoring.auditing.stored import Decisions, StoredTable
from ppu_core.scoring.job import Job
from ppu_core.tables.names import match_names
from ppu_core.tables.schema.labels import UNSEEN_LABEL, Labels
from ppu_core.ui.downloads import download
from ppu_core.ui.score.choices import Choices
from ppu_core.ui.score.limits import Tolerance, draw_class_limits, last_limits
from ppu_core.ui.score.overview import key_figures
from ppu_core.ui.score.views import PERCENT
from ppu_core.ui.text import heading, plain, reading_note
from ppu_core.ui.uploads import Upload, file_uploader, remember, table_uploader

_GUESSING_ROWS = 1000
_RATES = ("error", "missed", "low", "high", "limit")


def show_audit() -> None:
    with st.sidebar.container(gap="xsmall"):
        read_scored = table_uploader("Scored rows", "audit:scored", "As scoring wrote them.")
        read_labels = table_uploader(
            "Later labels (optional)", "audit:labels", "If the scored rows do not have them."
        )
        options_area = st.container(gap="xsmall")
        with st.expander("Saved settings"):
            saved = file_uploader("Settings file", "audit:settings", "Gives the target and limits.")
    scored, labels = read_scored(), read_labels()
    if scored is None:
        heading("Was the promise kept?")
        st.info(
            "Upload scored rows in the sidebar, with the true labels as a column or as a second "
            "table. The verdict is held, broken or inconclusive."
        )
        return
    start = Job.from_json(saved.getvalue()) if saved else last_limits(_classes(scored))
    choices = Choices(f"audit:{scored.key}:{saved.file_id if saved else ''}", start)
    tolerance = Tolerance("audit")
    tolerance.start_from(start, saved.file_id if saved else None)
    with options_area:
        options = _draw_options(scored, labels, choices, tolerance)
    if options["target"] is None:
        st.info("Choose the column of true labels in the sidebar, or upload the later labels.")
    elif labels and options["key"] is None:
        st.info("Choose the key in the sidebar. Both tables need a column that identifies a row.")
    else:
        key = scored.key, labels and labels.key, repr(options)
        later = labels.frame if labels else None
        result = remember("audit", key, lambda: audit(scored.frame, labels=later, **options))
        _draw_result(result, scored.stem)


def _classes(scored: Upload) -> Labels:
    return remember(
        "audit:classes",
        scored.key,
        lambda: Decisions.of(StoredTable.of(scored.frame, "the scored rows")).classes,
    )


def _draw_options(
    scored: Upload, labels: Upload | None, choices: Choices, tolerance: Tolerance
) -> dict[str, Any]:
    """Gives the keywords of `audit`."""
    classes = _classes(scored)
    source, names, start = labels or scored, list(scored.frame.columns), choices.start
    theirs = [name for name in source.frame.columns if not name.startswith("ppu_")]
    found = remember(
        "audit:target", (scored.key, source.key), lambda: _guess_target(source, theirs, classes)
    )
    first = match_names([start.target], theirs).get(start.target, found)
    target = choices.pick_or_none("Column of true labels", f"target:{source.key}", theirs, first)
    key = None
    if labels:
        shared = [name for name in match_names(theirs, names) if name != target]
        unique = next((name for name in shared if labels.frame[name].is_unique), None)
        key = choices.pick_or_none("Key in both tables", f"key:{labels.key}", shared, unique)
    rate = tolerance.draw_rate("Error rate that was promised")
    with st.expander("Limits on classes"):
        max_missed = draw_class_limits(choices, classes, rate)
    with st.expander("Groups"):
        by = choices.pick_several("Also judge by", "by", names, ())
        named = [start.group] if isinstance(start.group, str) else []
        group = choices.pick_or_none(
            "Group",
            "group",
            names,
            next(iter(match_names(named, names).values()), None),
            help="Rows that share its value, such as one customer's, count as less evidence.",
        )
    limits = {"max_error": rate, "max_missed": max_missed}
    return {"target": target, "key": key, "by": by, "group": group, **limits}


def _guess_target(source: Upload, names: list[str], classes: Labels) -> str | None:
    """Only where there is no doubt, since a feature taken for the labels would read as broken."""
    columns = source.frame.columns
    if "ppu_prediction" in columns and "ppu_label_doubt" not in columns:
        return None  # These rows were scored without their target.
    codes = {name: classes.match(source.frame[name].head(_GUESSING_ROWS)) for name in names}
    fitting = [n for n, found in codes.items() if (found >= 0).any() and UNSEEN_LABEL not in found]
    return fitting[0] if len(fitting) == 1 else None


def _draw_result(result: Audit, stem: str) -> None:
    [overall] = result.overall.itertuples()
    error = "unknown" if pd.isna(overall.error) else share_text(overall.error)
    with key_figures(
        ("Verdict", result.verdict, f"at {percent(overall.limit)} error"),
        ("Error measured", error, f"{overall.wrong:,} wrong"),
        ("With a label", f"{overall.labelled:,}", f"of {overall.accepted:,} accepted"),
    ):
        download("Audit (JSON)", result.to_json, f"{stem}_audit.json")
    alert = {"held": st.success, "broken": st.error, "inconclusive": st.info}[result.verdict]
    alert(plain(result.findings[0]))
    if result.cautions:
        st.warning("  \n".join(map(plain, result.cautions)))
    st.markdown(plain(" ".join(result.findings[1:])))
    tables = {"Classes": result.classes, "Overall": result.overall}
    if len(result.groups):
        tables["Groups"] = result.groups
    for tab, table in zip(st.tabs(list(tables)), tables.values(), strict=True):
        rounded = table.round(dict.fromkeys(_RATES, 3))
        tab.dataframe(rounded, hide_index=True, column_config=dict.fromkeys(_RATES, PERCENT))
    reading_note(
        "A rate is broken if even its low bound is above the limit, and held if its high bound is "
        "not. A scored file does not record its limits, so give those that you scored with."
    )
    for note in result.notes:
        st.caption(plain(note))
