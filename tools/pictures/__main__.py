"""python -m tools.pictures [NAME ...]    takes the pictures in docs/images again"""

import sys
import tempfile
from pathlib import Path

from tests.support.driving import APP, chromium, server
from tools.pictures import research, scoring, teaching
from tools.pictures.camera import DOCS, Camera

PICTURES = teaching.PICTURES | research.PICTURES | scoring.PICTURES

with chromium() as browser, server(APP) as (address, _):
    for name in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as folder:
            view = PICTURES[name](Camera(browser, address, Path(folder)))
            view.screenshot(path=DOCS / "images" / f"{name}.png")
        for context in browser.contexts:
            context.close()
