import pytest

from benchmarks.publishing import print_row, printed_table, publish

PAGE = "Before.\n<!-- a -->\nold\n<!-- /a -->\nBetween.\n<!-- b -->\nkept\n<!-- /b -->\n"


def test_only_a_finished_table_replaces_its_namesake(tmp_path, capsys):
    (page := tmp_path / "page.md").write_text(PAGE)
    with printed_table("a", "x", "y"):
        print_row([1, r"\1"])
    with pytest.raises(ZeroDivisionError), printed_table("b", "x"):
        print_row([1 / 0])
    publish(capsys.readouterr().out, tmp_path)
    assert page.read_text() == PAGE.replace("old", "| x | y |\n| --- | --- |\n| 1 | \\1 |")


def test_a_table_without_a_place_is_refused(tmp_path):
    (tmp_path / "page.md").write_text(PAGE)
    with pytest.raises(LookupError, match="'c'"):
        publish("<!-- c -->\nnew\n<!-- /c -->", tmp_path)
