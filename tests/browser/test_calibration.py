import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser.actions import download, grab, maps, pictures, query, visit
from tests.support.driving import settle


def test_both_views_follow_their_controls_and_download(page, url):
    def number_after(words):
        return float(page.locator(".ppu-maps").inner_text().split(words)[1].split()[0].strip("%"))

    visit(page, f"{url}/calibration")
    for shown in [*maps(page).all(), page.get_by_text("proper scoring rules")]:
        expect(shown).to_be_in_viewport(ratio=1)
    raw = number_after("Log loss")
    page.get_by_role("button", name="Use the fitted temperature").click()
    settle(page)
    fitted = query(page)["temperature"]
    expect(page.get_by_text(f"lowest at temperature {fitted}.")).to_be_visible()
    assert number_after("Log loss") < raw / 2

    before, error = pictures(page), number_after("calibration error")
    grab(page, "Shift")(20)
    # The button is still down, so only a frame or a resting hand can have changed the picture.
    expect(page.locator(".ppu-maps")).not_to_contain_text(f"calibration error {error:.3f}")
    assert not set(pictures(page)) & set(before)
    assert number_after("calibration error") > error
    page.mouse.up()
    settle(page)

    page.get_by_role("radio", name="Conformal sets").click()
    settle(page)
    covered = number_after("got")
    assert covered < 85
    page.get_by_role("button", name="Download").first.click()
    splits = pd.read_csv(io.BytesIO(download(page, "Splits (CSV)")))
    assert round(100 * splits.overall.mean(), 1) == covered
    assert b"Exact coverage at each point" in download(page, "Picture (HTML)")
