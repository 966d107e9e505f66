"""The files that a report is taken away in. Each is made when its button is pressed."""

import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from ppu_core.base.errors import InputError
from ppu_core.scoring.job import EXPLAIN, Job
from ppu_core.scoring.output import summary
from ppu_core.scoring.output.export import guard_note, to_csv
from ppu_core.scoring.output.sheet import to_xlsx, unfit_for_a_sheet
from ppu_core.scoring.report import Report
from ppu_core.scoring.saved.saving import check_can_save, model_file, privacy_notice
from ppu_core.ui.downloads import download
from ppu_core.ui.score.choices import Choices
from ppu_core.ui.text import plain
from ppu_core.ui.uploads import remember


@dataclass(frozen=True)
class Files:
    """`job` is that of the `report`, with the settings that only files follow, such as `explain`.

    `stem` starts each file's name.
    """

    report: Report
    job: Job
    stem: str

    def draw_menu(self, choices: Choices, model_stem: str) -> None:
        explain = choices.widget("explain")
        st.toggle(EXPLAIN.label, choices.start.explain, help=EXPLAIN.help, **explain)
        self.draw_rows("Scored rows", "scored", lambda report: report.rows)
        download(
            "Report for a reviewer (HTML)",
            lambda: self._as_filed().to_html(),
            f"{self.stem}_report.html",
        )
        if not self.report.training.is_saved:
            self._draw_model(model_stem)

    def draw_rows(
        self, what: str, ending: str, rows_of: Callable[[Report], pd.DataFrame], key: Hashable = ()
    ) -> None:
        """Buttons for some rows, which are the same as long as the report and `key` are."""
        report, name = self.report, f"{self.stem}_{ending}"
        like = report.table.source

        def check() -> tuple[str | None, str | None]:
            rows = rows_of(report)
            return guard_note(rows, like), unfit_for_a_sheet(rows)

        def rows() -> pd.DataFrame:
            return rows_of(self._as_filed() if self.job.explain else report)

        guarded, why_not = remember(f"download:{what}", (weakref.ref(report), key), check)
        download(f"{what} (CSV)", lambda: to_csv(rows(), like=like), f"{name}.csv")
        if not why_not:
            download(
                f"{what} (workbook)",
                lambda: to_xlsx(rows(), like=like, summary=summary.statements(report)),
                f"{name}.xlsx",
            )
        for note in filter(None, (guarded, why_not)):
            st.caption(plain(note))

    def _as_filed(self) -> Report:
        return replace(self.report, job=self.job)

    def _draw_model(self, stem: str) -> None:
        fitted = self.report.fitted
        try:
            check_can_save(fitted.training)
        except InputError as error:
            st.caption(plain(error))
            return
        download("Fitted model", lambda: model_file(fitted, self.job), f"{stem}.ppu")
        st.caption(plain(privacy_notice(fitted)), width=320)
