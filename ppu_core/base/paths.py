"""Where the app's files lie."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries copies of app.py, pages/, assets/ and .streamlit/; a checkout uses its own.
APP_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"
