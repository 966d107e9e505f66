"""python -m tools.reference    writes docs/reference.md from the docstrings and the parsers

Signatures are shown without annotations, whose text changes with the versions of NumPy and Python.
The docstrings give the types in words.
"""

import argparse
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import Any

from numpydoc.docscrape import NumpyDocString, Parameter  # type: ignore[import-untyped]

import ppu_core as ppu
from benchmarks.publishing import markdown_table
from ppu_core.base.paths import APP_ROOT
from ppu_core.cli import COMMANDS

PAGE = APP_ROOT / "docs" / "reference.md"
INTRODUCTION = """\
# Reference

This page describes every public name of the library, and every option of each `ppu` command. After
`import ppu_core as ppu`, `help(ppu.Ensemble)` and the like show the same text. If you are new to
the library, start with [its guide](library.md). The [glossary](glossary.md) explains the terms.

<!-- Do not edit this page. Edit the docstrings, and run `python -m tools.reference`. -->"""
TASKS = {
    "Make data and train models": "Toy Ensemble NeuralNet EvidentialNet regression_bands",
    "Measure uncertainty": "uncertainty flip bregman dirichlet second_order wasserstein credal "
    "decompose estimate_decomposition data_gap gradnorm tracin choose_follow_up percentile",
    "Calibrate probabilities": "reliability_curve calibration_error log_loss brier_score "
    "fit_temperature apply_temperature conformal_sets",
    "Draw maps and run sweeps": "draw_map page_figure Settings Sweep run_sweep",
    "Score a table": "read_table score_table Report Job",
    "Apply and audit a model": "load_model SavedModel apply_model audit Audit",
    "Add your own code": "register_classifier register_method register_problem load_plugin",
    "Handle errors": "InputError ScoringWarning",
}
LISTS = ("Parameters", "Attributes", "Returns", "Raises")
PROSE = ("Warnings", "Notes", "References")
WIDTH = 100
PUBLIC = vars(ppu)["__all__"]  # The package's stub hides it from mypy.


def page() -> str:
    tasks = list(entries_by_task())
    commands = command_parsers()
    everything = [entry for _, entries in tasks for entry in entries]
    parts = [INTRODUCTION]
    for task, entries in tasks:
        rows = [
            [link(title(entry, everything)), summary(entry)]
            for entry in entries
            if entry.__name__ in PUBLIC
        ]
        parts.append(markdown_table([task, "what it is or does"], rows))
    rows = [[link(parser.prog), purpose] for parser, purpose in commands]
    parts.append(markdown_table(["Commands", "what it does"], rows))
    for task, entries in tasks:
        parts.append(f"## {task}")
        for entry in entries:
            parts += [f"### {title(entry, everything)}", *describe(entry)]
    parts.append("## Commands")
    for parser, purpose in commands:
        parts += describe_command(parser, purpose)
    return "\n\n".join(parts) + "\n"


def entries_by_task() -> Iterator[tuple[str, list[Any]]]:
    """The public names, each followed by the kinds of result that it is the first to return."""
    seen = set()
    for task, names in TASKS.items():
        entries = []
        for name in names.split():
            for entry in (getattr(ppu, name), *result_classes(getattr(ppu, name))):
                if entry not in seen:
                    seen.add(entry)
                    entries.append(entry)
        yield task, entries


def result_classes(entry: Any) -> Iterator[type]:
    """A returned class is meant for users if its docstring lists its attributes."""
    for member in members(entry).values() if inspect.isclass(entry) else [entry]:
        result = inspect.signature(function_of(member)).return_annotation
        is_ours = inspect.isclass(result) and result.__module__.startswith("ppu_core")
        if is_ours and result.__name__ not in PUBLIC and parsed(result)["Attributes"]:
            yield result


def members(owner: type) -> dict[str, Any]:
    """Its public methods and properties, without those that scikit-learn adds."""
    kinds = (property, cached_property, classmethod, staticmethod)
    return {
        name: member
        for base in reversed(owner.__mro__)
        if base.__module__.startswith("ppu_core")
        for name, member in vars(base).items()
        if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, kinds))
    }


def function_of(member: Any) -> Any:
    if isinstance(member, property):
        return member.fget
    return member.func if isinstance(member, cached_property) else inspect.unwrap(member)


def parsed(documented: Any) -> NumpyDocString:
    if not documented.__doc__:
        raise ValueError(f"{documented.__qualname__} is public, and needs a docstring.")
    return NumpyDocString(inspect.cleandoc(documented.__doc__))


def summary(documented: Any) -> str:
    return " ".join(parsed(documented)["Summary"])


def title(entry: Any, everything: list[Any]) -> str:
    """Anchors ignore case, so `Audit` needs another heading than `audit`."""
    name = entry.__name__
    clashes = inspect.isclass(entry) and name.lower() in {other.__name__ for other in everything}
    return f"{name} class" if clashes else name


def link(heading: str) -> str:
    return f"[`{heading.removesuffix(' class')}`](#{heading.lower().replace(' ', '-')})"


def describe(entry: Any) -> Iterator[str]:
    name = entry.__name__
    if not inspect.isclass(entry):
        yield signature(f"ppu.{name}", entry)
        yield from sections(parsed(entry))
        return
    doc = parsed(entry)
    if doc["Parameters"]:  # The others are only ever returned or raised.
        yield signature(f"ppu.{name}", entry)
    methods = {}
    listed = {part for item in doc["Attributes"] for part in item.name.split(", ")}
    for key, member in members(entry).items():
        if not isinstance(member, property | cached_property):
            if name in PUBLIC or inspect.isfunction(member):
                methods[key] = function_of(member)
        elif key not in listed:
            text = parsed(function_of(member))
            doc["Attributes"].append(Parameter(key, "", text["Summary"] + text["Extended Summary"]))
    yield from sections(doc)
    for key, method in methods.items():
        yield f"#### {name}.{key}"
        parent = entry.__mro__[1]
        if key not in vars(entry) and parent.__name__ in PUBLIC:
            yield f"It works as that of {link(parent.__name__)} does."
        else:
            yield signature(key, method)
            yield from sections(parsed(method))


def signature(name: str, function: Any) -> str:
    """A default that is not a plain value, such as a function, is shown as an ellipsis."""
    plain = (type(None), int, float, str, tuple)
    words: list[str] = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(w[0] == "*" for w in words):
            words.append("*")
        if parameter.default is not parameter.empty:
            value = repr(parameter.default) if isinstance(parameter.default, plain) else "..."
            words.append(f"{parameter.name}={value}".replace("'", '"'))
        elif parameter.name not in ("self", "cls"):
            words.append(str(parameter.replace(annotation=parameter.empty)))
    lines = [f"{name}("]
    for word in words:
        if len(lines[-1]) + len(word) + 1 > WIDTH:
            lines.append("    ")
        lines[-1] += f"{word}, "
    text = "\n".join(line.rstrip() for line in lines).removesuffix(",")
    return f"```py\n{text})\n```"  # The tests run the blocks that are marked `python`.


def sections(doc: NumpyDocString) -> Iterator[str]:
    yield from (prose(doc[name]) for name in ("Summary", "Extended Summary") if doc[name])
    for name in LISTS:
        if doc[name]:
            yield f"**{name}**"
            yield "\n".join(map(list_item, doc[name]))
    for name in PROSE:
        if doc[name]:
            yield f"**{name}**"
            yield prose(doc[name])
    paragraphs = "\n".join(doc["Examples"]).split("\n\n") if doc["Examples"] else []
    for is_code, run in groupby(paragraphs, lambda paragraph: paragraph.startswith(">>>")):
        text = "\n\n".join(run)
        yield f"```pycon\n{text}\n```" if is_code else text


def list_item(item: Parameter) -> str:
    names = ", ".join(f"`{name}`" for name in item.name.split(", ") if name)
    head = f"{names} (*{item.type}*)" if names and item.type else names or f"*{item.type}*"
    lines = [f"- {head}:" if item.desc else f"- {head}", *prose(item.desc).splitlines()]
    return "\n".join(lines[:1] + [f"  {line}".rstrip() for line in lines[1:]])


def prose(lines: list[str]) -> str:
    """The little reStructuredText that the docstrings use, as Markdown."""
    text = re.sub(r"::$", ":", "\n".join(lines), flags=re.M)
    text = re.sub(r"^\.\. \[(\d+)\]", r"\1.", text, flags=re.M)
    text = re.sub(r"(\[\d+\])_", r"\1", text)
    return re.sub(r"docs/([\w-]+\.md)", r"[\1](\1)", text)


def command_parsers() -> list[tuple[argparse.ArgumentParser, str]]:
    commands = argparse.ArgumentParser(prog="ppu").add_subparsers(prog="ppu")
    for command in COMMANDS:
        command.add_parser(commands)
    return [
        (commands.choices[choice.dest], f"{choice.help[0].upper()}{choice.help[1:]}.")
        for choice in commands._choices_actions
        if choice.help
    ]


def describe_command(parser: argparse.ArgumentParser, purpose: str) -> Iterator[str]:
    """From the options themselves, since the layout of `--help` depends on Python's version."""
    yield f"### {parser.prog}"
    yield parser.description or purpose
    positional, general, *others = parser._action_groups
    groups = {"argument": positional._group_actions + general._group_actions}
    groups |= {group.title or "": group._group_actions for group in others}
    for heading, actions in groups.items():
        rows = [
            [f"`{usage(action)}`", (action.help or "").replace("%%", "%").replace("|", "\\|")]
            for action in actions
            if action.dest != "help" and action.help != argparse.SUPPRESS
        ]
        yield markdown_table([heading, "meaning"], rows)


def usage(action: argparse.Action) -> str:
    value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
    return f"{', '.join(action.option_strings)} {value}".strip()


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
