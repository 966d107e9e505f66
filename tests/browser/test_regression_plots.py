import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.actions import download, grab, hover, pictures, query, spot, visit
from tests.support.driving import settle


def test_the_bands_follow_a_drag_and_painted_points_travel_in_the_link(page, url):
    visit(page, f"{url}/regression")
    opening, readout = pictures(page), page.locator(".ppu-subheading").first
    opening_readout = readout.inner_text()
    assert hover(page, 1, 0.75, 0.25)[0] == pytest.approx((2.5, 1.75), abs=0.03)

    move = grab(page, "Gap")
    move(20)
    expect(readout).not_to_have_text(opening_readout, use_inner_text=True)
    page.mouse.up()
    settle(page)
    widened = pictures(page)
    assert query(page)["gap"] == "5"
    assert widened != opening

    page.mouse.move(*spot(page, 1, 0.4, 0.8))
    page.mouse.down()
    page.mouse.move(*spot(page, 1, 0.61, 0.8), steps=3)
    page.mouse.up()
    settle(page)
    painted = pictures(page)
    assert len(query(page)["edits"].split("~")) == 6
    visit(page, page.url)
    assert pictures(page) == painted != widened

    page.get_by_role("button", name="Download").click()
    bands = pd.read_csv(io.BytesIO(download(page, "Bands (CSV)")))
    assert bands["mean"][bands["x"].abs() < 0.5].mean() == pytest.approx(-2.1, abs=0.3)
