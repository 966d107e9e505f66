import pytest

from ppu_core import InputError, read_table
from ppu_core.tables.read.reading import reading_choices

FOREIGN = {
    "cp1251": ("возраст", "ушёл", "остался"),
    "cp1253": ("ηλικία", "ναι", "όχι"),
    "cp932": ("年齢", "はい", "いいえ"),
    "gb18030": ("年龄", "流失", "留存"),
    "cp950": ("年齡", "流失", "留存"),
    "cp949": ("나이", "예", "아니오"),
}
WESTERN = ["café", "año", "£5", "€€€", "„Spaß“", "ÄÄNI", "pääöljy", "informação", "«été»", "µg/m³"]


def text(name, *labels):
    return "\n".join([f"{name},y", *(f"{n}.5,{labels[n % len(labels)]}" for n in range(40))])


@pytest.mark.parametrize("encoding", FOREIGN)
def test_another_alphabet_is_refused_until_its_encoding_is_named(encoding):
    name, *labels = FOREIGN[encoding]
    data = text(name, *labels).encode(encoding)
    with pytest.raises(InputError, match="encoding"):
        read_table(data)
    assert reading_choices(data).encodings[encoding] == name
    table = read_table(data, encoding=encoding)
    assert (table.columns[0], table.y[:2].tolist(), table.attrs["notes"]) == (name, labels, [])


@pytest.mark.parametrize("word", WESTERN)
def test_western_text_is_read_with_a_note_that_shows_it(word):
    table = read_table(text("x", "no", word).encode("cp1252"))
    assert table.y[1] == word
    assert f"Windows-1252 was assumed, which gives '{word}'" in table.attrs["notes"][0]


def test_polish_cannot_be_told_from_western_so_the_note_shows_the_damage():
    data = text("x", "został", "odszedł").encode("cp1250")
    assert "'zosta³'" in read_table(data).attrs["notes"][0]
    assert read_table(data, encoding="cp1250").y[0] == "został"


@pytest.mark.parametrize(("usual", "last"), [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_one_row_in_another_encoding_is_named(usual, last):
    with pytest.raises(InputError, match=r"Row 42 is .*encoding"):
        read_table(text("x", "refusé", "ok").encode(usual) + "\n1.5,refusé".encode(last))


def test_decoding_is_strict_and_a_byte_order_mark_wins():
    with pytest.raises(InputError, match="Row 2 is not in the encoding 'utf-8'"):
        read_table(text("x", "é").encode("cp1252"), encoding="utf-8")
    assert read_table(text("x", "é").encode("utf-8-sig"), encoding="cp1251").y[0] == "é"
    assert reading_choices(text("x", "é").encode()).encodings == {}
