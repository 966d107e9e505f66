"""What a person does on a page."""

from hashlib import sha256
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.support.driving import ANY_CHART, settle


def visit(page, address):
    page.goto(address)
    page.locator(f"{ANY_CHART}, [data-testid=stAlert]").first.wait_for(timeout=120_000)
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


def maps(page):
    return page.locator(".ppu-canvas")


def spot(page, index, across, down):
    """The pixel at shares of a map's width and height. Maps count from 0 through the page."""
    maps(page).nth(index).scroll_into_view_if_needed()
    box = maps(page).nth(index).bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def click_map(page, index, across, down):
    page.mouse.click(*spot(page, index, across, down))
    settle(page)


def tip(page):
    """The place that a map's tooltip names, and its values by their labels."""
    place, *lines = page.locator(".ppu-tip:visible").inner_text().splitlines()
    x, y = map(float, place.strip("()").split(","))
    return (x, y), dict(line.rsplit(": ", 1) for line in lines)


def hover(page, index, across, down):
    page.mouse.move(*spot(page, index, across, down))
    return tip(page)


def pictures(page):
    """A digest of each map's pixels."""
    images = maps(page).evaluate_all("all => all.map(one => one.toDataURL())")
    assert images
    return [sha256(image.encode()).hexdigest() for image in images]


def refit(page):
    """Give up a held colour scale, so that the picture is the one that its link opens."""
    for button in page.get_by_role("button", name="Refit colours").all():
        button.click()
        settle(page)


def grab(page, label):
    """Press on a slider's thumb. Gives a function that drags it to a number of steps from there."""
    slider = page.get_by_role("slider", name=label)
    thumb = slider.locator("xpath=ancestor::*[@data-rac][1]")
    thumb.scroll_into_view_if_needed()
    box, track = thumb.bounding_box(), thumb.locator("..").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    step = track["width"] * slider.evaluate("input => input.step / (input.max - input.min)")
    page.mouse.move(x, y)
    page.mouse.down()
    return lambda steps: page.mouse.move(x + steps * step, y)


def query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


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
