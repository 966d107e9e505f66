import numpy as np
import pytest

import ppu_core as ppu
from tests.support import simulated

MARKUP = "</script><b>$x$ %{y} &amp;"


@pytest.mark.slow
def test_a_report_draws_offline_and_shows_text_as_typed(browser):
    table = simulated.plain(400, 0).assign(shop=np.where(np.arange(400) % 2, MARKUP, "other"))
    report = ppu.score_table(table.rename(columns={"y": MARKUP}), MARKUP, classifier="logistic")
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        for event in ("request", "pageerror"):
            page.on(event, lambda fault: faults.append(fault))
        page.set_content(report.to_html())
        page.wait_for_function(
            "() => [...document.querySelectorAll('.chart')].every(c => c.querySelector('svg'))"
        )
        assert page.inner_text("h1") == f"Scoring report: {MARKUP}"
        assert MARKUP in page.locator(".ytick text").all_text_contents()
        assert not faults
