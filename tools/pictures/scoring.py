"""The pictures in the guides for analysts."""

from playwright.sync_api import Locator, Page

from tests.browser.actions import upload
from tests.support.driving import settle
from tools.pictures.camera import Camera, Picture, first_example

_ROW_PIXELS = 35  # A table is drawn on a canvas, so its rows have no elements to click.


def _open_tab(page: Page, name: str) -> Locator:
    page.get_by_role("tab", name=name).click()
    settle(page)
    page.mouse.move(0, 0)
    return page.get_by_test_id("stTabs")


def _open_task(camera: Camera, name: str) -> Page:
    page = camera.visit("/score")
    page.get_by_test_id("stSidebar").get_by_text(name, exact=True).click()
    settle(page)
    return page


def evidence(camera: Camera) -> Locator:
    return _open_tab(camera.visit("/score", height=1200), "Evidence")


def ticked_row(camera: Camera) -> Locator:
    page = camera.visit("/score", height=1300)
    third_row = 3.5 * _ROW_PIXELS
    page.get_by_test_id("stDataFrame").click(position={"x": 22, "y": third_row}, delay=100)
    page.get_by_text("What each member says").wait_for()
    return _open_tab(page, "Rows")


def what_was_read(camera: Camera) -> Page:
    page = camera.visit("/score")
    upload(page, "Labelled table", first_example("tables.md")["export"], "export.csv")
    _open_tab(page, "What was read")
    return page


def shift(camera: Camera) -> Page:
    example, page = first_example("checks.md"), camera.visit("/score")
    upload(page, "Labelled table", example["past"].to_csv(index=False), "past.csv")
    upload(page, "New table", example["fashion"].to_csv(index=False), "fashion.csv")
    return page


def saved_model(camera: Camera) -> Page:
    example, model = first_example("checks.md"), camera.folder / "orders.ppu"
    example["report"].save(model, warn=False)
    page = _open_task(camera, "Saved model")
    upload(page, "Model file", model.read_bytes(), model.name)
    upload(page, "New table", example["new"].to_csv(index=False), "new.csv")
    return page


def audit(camera: Camera) -> Page:
    example, page = first_example("auditing.md"), _open_task(camera, "Audit")
    upload(page, "Scored rows", example["report"].rows.to_csv(index=False), "new_scored.csv")
    upload(page, "Later labels", example["orders"].to_csv(index=False), "sample_orders.csv")
    return page


def reviewers_report(camera: Camera) -> Page:
    page = camera.tab()
    page.set_viewport_size({"width": 900, "height": 635})
    page.set_content(first_example("auditing.md")["report"].to_html(by="payment"))
    page.locator(".main-svg").first.wait_for()
    return page


PICTURES: dict[str, Picture] = {
    "score": lambda camera: camera.visit("/score"),
    "score-evidence": evidence,
    "score-row": ticked_row,
    "score-read": what_was_read,
    "score-shift": shift,
    "score-saved": saved_model,
    "score-audit": audit,
    "score-report": reviewers_report,
}
