"""The app's Markdown and formulas as HTML. Any HTML in the text itself stays text."""

import re
from functools import cache
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

# Streamlit's additions to Markdown. The words stay, and their colour, size or icon goes.
_STYLED = re.compile(
    r":(?:small|(?:red|orange|yellow|green|blue|violet|gr[ae]y|rainbow|primary)"
    r"(?:-background|-badge)?)\[((?:\\.|[^\[\]\\])*)\]"
)
_ICON = re.compile(r":material/\w+:")
_STACKS = {"aligned": "align*", "gathered": "matrix"}  # The converter knows the second names.
_SIZED_NORM = re.compile(r"\\[Bb]igg?[lr]?(?=\\\|)")  # The converter cannot enlarge these bars.
_ENTITY = re.compile(r"&amp;(#x[0-9A-Fa-f]+;)")


def markdown(text: str, inline: bool = False) -> Markup:
    text, changed = _ICON.sub("", text), 1
    while changed:
        text, changed = _STYLED.subn(r"\1", text)
    return Markup(_parser().renderInline(text) if inline else _parser().render(text))


def formula(latex: str, inline: bool = False) -> Markup:
    """MathML, which browsers set without fonts or scripts. Broken LaTeX shows as typed."""
    known = _SIZED_NORM.sub("", latex)
    for name, other in _STACKS.items():
        known = known.replace(f"{{{name}}}", f"{{{other}}}")
    try:
        tree = convert_to_element(known, display="inline" if inline else "block")
    except Exception:  # The converter's errors share no base class.
        return Markup("<code>{}</code>").format(latex)
    for node in tree.iter():
        node.attrib.pop("href", None)
    # The converter's own text would unescape everything, a formula's `<` included.
    return Markup(_ENTITY.sub(r"&\1", tostring(tree, encoding="unicode")))


@cache
def _parser() -> MarkdownIt:
    def math(latex: str, options: dict[str, Any]) -> str:
        return formula(latex, inline=not options["display_mode"])

    def picture(renderer: object, tokens: Any, at: int, *rest: object) -> str:
        """Its description, since the file must not need a network."""
        return str(escape(tokens[at].content))  # Markup would escape the HTML that it is added to.

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.add_render_rule("image", picture)
    return parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True, renderer=math
    )
