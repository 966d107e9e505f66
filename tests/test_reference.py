"""docs/reference.md, against the objects themselves and the commands' own help."""

import builtins
import dataclasses
import doctest
import inspect
import re
import symtable

import pandas as pd
import pytest

import ppu_core as ppu
from ppu_core.cli import main
from tools import reference

TEXT = reference.PAGE.read_text("utf-8")
ENTRIES = {
    heading.removesuffix(" class"): body
    for heading, body in re.findall(r"^### (.*?)\n(.*?)(?=^###? |\Z)", TEXT, re.S | re.M)
}
CLASSES = [name for name in ppu.__all__ if inspect.isclass(getattr(ppu, name))]


def items(text):
    """The names that start the items of its lists."""
    heads = re.findall(r"^- ((?:`[\w*]+`(?:, )?)+)", text, re.M)
    return set(re.findall(r"\w+", " ".join(heads)))


def test_the_page_is_current():
    is_current = reference.page() == TEXT
    assert is_current, "Run python -m tools.reference"


@pytest.mark.parametrize("name", ppu.__all__)
def test_every_public_name_is_in_the_index_and_has_its_parameters_described(name):
    assert f"| [`{name}`](#" in TEXT, "Add it to TASKS in tools/reference.py"
    if f"```py\nppu.{name}(" in ENTRIES[name] or name not in CLASSES:
        assert set(inspect.signature(getattr(ppu, name)).parameters) <= items(ENTRIES[name])


@pytest.mark.parametrize("name", CLASSES)
def test_every_public_method_and_attribute_is_described(name):
    from sklearn.linear_model import LogisticRegression

    owner = getattr(ppu, name)
    found = set(dir(owner)) - set(dir(ValueError))
    if dataclasses.is_dataclass(owner):
        found |= {field.name for field in dataclasses.fields(owner)}
    elif name == "Toy":
        found |= set(vars(owner()))
    elif hasattr(owner, "fit"):
        inherited = set(dir(LogisticRegression)) - {"fit", "predict", "predict_proba"}
        model = owner("logistic", 2) if name == "Ensemble" else owner((2,))
        found = found - inherited | set(vars(model.fit(pd.DataFrame({"x": [0, 1]}), [0, 1])))
    described = items(ENTRIES[name].split("\n#### ")[0])
    described |= set(re.findall(rf"^#### {name}\.(\w+)", ENTRIES[name], re.M))
    assert {key for key in found if not key.startswith("_")} - described == set()


def test_every_class_that_a_public_function_returns_has_an_entry():
    functions = [getattr(ppu, name) for name in ppu.__all__ if name not in CLASSES]
    results = {inspect.signature(function).return_annotation for function in functions}
    ours = {r.__name__ for r in results if inspect.isclass(r) and "ppu_core" in r.__module__}
    assert "Parts" in ours
    assert ours <= set(ENTRIES)


def test_every_example_imports_what_it_uses():
    """As a doctest, an example also sees its module's names. A reader who copies it does not."""
    for part in re.split(r"^#+ ", TEXT, flags=re.M):
        code = "".join(example.source for example in doctest.DocTestParser().get_examples(part))
        names = symtable.symtable(code, "example", "exec").get_symbols()
        unknown = {n.get_name() for n in names if not (n.is_assigned() or n.is_imported())}
        assert unknown <= set(dir(builtins)), part.splitlines()[0]


@pytest.mark.parametrize("command", ["app", "score", "apply", "check", "export"])
def test_every_option_of_a_command_is_described(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.M))
    assert options
    assert options == set(re.findall(r"^\| `(--[\w-]+)", ENTRIES[f"ppu {command}"], re.M))
