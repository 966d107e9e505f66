"""What a person does on a page."""

from pathlib import Path

from tests.support.driving import settle


def visit(page, address):
    page.goto(address)
    page.locator(".js-plotly-plot, [data-testid=stAlert]").first.wait_for(timeout=120_000)
    settle(page)


def choose(page, label, option):
    menu = page.get_by_role("combobox", name=label)
    menu.scroll_into_view_if_needed()
    page.wait_for_timeout(500)  # Scrolling closes an open menu.
    menu.click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def nudge(page, label, key="ArrowRight"):
    page.get_by_role("slider", name=label).press(key)
    settle(page)


def click_map(page, index, across, down, panel=0):
    """Click at shares of a map's width and height."""
    box = page.locator(".js-plotly-plot").nth(index).locator(".nsewdrag").nth(panel).bounding_box()
    x, y = box["x"] + across * box["width"], box["y"] + down * box["height"]
    page.mouse.move(x - 2, y - 2)
    page.mouse.move(x, y, steps=3)
    page.wait_for_timeout(150)
    page.mouse.click(x, y)
    settle(page)


def pictures(page):
    """The pixels of every heatmap."""
    return page.locator(".hm image").evaluate_all("all => all.map(one => one.href.baseVal)")


def download(page, label):
    with page.expect_download(timeout=120_000) as started:
        page.get_by_role("button", name=label).click()
    return Path(started.value.path()).read_bytes()


def upload(page, label, content, name="table.csv"):
    data = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    uploader.locator("input[type=file]").set_input_files(file)
    page.wait_for_timeout(500)
    settle(page)
