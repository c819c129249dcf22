import bz2
import csv
import gzip
import io
import random

import numpy as np
import pytest

from lmdiag_steps.data.files import decoding
from lmdiag_steps.errors import Mistake

CLEAN = "x,y,g\n1.5,10,a\n-2.25,,b c\n3,30,None\n"
TABLE = {"x": [1.5, -2.25, 3], "y": [10, None, 30], "g": ["a", "b c", "None"]}
SAVED_AS = {
    "clean": CLEAN,
    "C's nan beside decimal commas": CLEAN.replace(",,", ",-nan,")
    .replace(",", ";")
    .replace(";10;", ";10,0;")
    .replace(".", ","),
    "no final newline": CLEAN.rstrip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'x,y,g\n"1,5",10,a\n"-2,25",,b c\n3,30,None\n',
    "excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded": 'x , y, g\n 1.5 , 10, a \n-2.25,  , "b c"\n3 ,30 , None\n',
    "aligned": '    x   y  g\n  1.5  10  a\n-2.25\t NA  "b c"\n    3  30  None  \n',
    "spaces and decimal commas": 'x y g\n1,5 10 a\n-2,25 NA "b c"\n3 30 None\n',
    "spaces and prose": 'Second wave of 2020\nx y g\n1.5 10 a\n-2.25 . "b c"\n3 30 None\nFrom the 2020 survey\n',
    "write.table": '"x" "y" "g"\n"1" 1.5 10 "a"\n"2" -2.25 NA "b c"\n"3" 3 30 "None"\n',
    "write.csv": '"","x","y","g"\n"p",1.5,10,"a"\n"q",-2.25,NA,"b c"\n"r",3,30,"None"\n',
    "quotes after two spaces": 'x,y,g\n1.5,  "10",  "a"\n-2.25,,  "b c"\n3,  "30",  "None"\n',
    "quotes after an indent": 'x,y,g\n "1.5",10,a\n"-2.25",,b c\n "3",30,None\n',
    "trailing delimiters": CLEAN.replace("\n", ",,\n"),
    "trailing delimiter on data": "x,y,g\n1.5,10,a,\n-2.25,,b c,\n3,30,None,\n",
    "trailing delimiter on names": CLEAN.replace("g\n", "g,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "empty rows": "\n" + CLEAN.replace("a\n", "a\n\n,,\n  \n") + ",,\n\n",
    "title": "Trial 7, second wave\n\n" + CLEAN,
    "padded title": "Trial 7,,\nExported,2024-01-05,\n,,\n" + CLEAN,
    "wide title": "Heights, weights, and more\n\n" + CLEAN,
    "comments": "# made by hand, in 2024, at home\n" + CLEAN.replace("a\n", "a\n# checked\n"),
    "group names": "Measures,,Other\n" + CLEAN,
    "notes": CLEAN + "\nSource: Smith, 2020\n* provisional\n",
    "padded notes": CLEAN + "Collected by hand,,\n,see the protocol,\n",
    "row count": CLEAN + "(3 rows)\n",
    "end-of-file mark": CLEAN + "\x1a",
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-le": CLEAN.encode("utf-16-le"),
    "utf-16-be": CLEAN.encode("utf-16-be"),
    "minus sign": CLEAN.replace("-", "−"),
    "no-break space": CLEAN.replace(" ", "\xa0"),
    **{f"missing as {mark}": CLEAN.replace(",,", f",{mark},") for mark in ("NA", "NaN", ".", "#N/A", '""')},
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(form, read, cells):
    assert cells(read(SAVED_AS[form])) == TABLE


@pytest.mark.parametrize(("name", "pack"), [("d.csv.gz", gzip.compress), ("d.TXT.BZ2", bz2.compress)])
def test_compressed(name, pack, read, cells):
    assert cells(read(pack(CLEAN.encode("utf-16")), name)) == TABLE
    with pytest.raises(Mistake, match="cannot be read"):
        read(pack(CLEAN.encode())[:-12], name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
@pytest.mark.parametrize("word", ["°C", "é", "Müller", "€", "µg", "a–b", "Ærø", "½"])
def test_one_accent_late_in_a_file(word, encoding, read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 500)
    assert word in read(("x,g\n" + "1.5,a\n" * 300 + f"2,{word}\n").encode(encoding)).column("g").levels


def test_a_declared_encoding(read):
    content = "x,g\n1,Łódź\n".encode("cp1250")
    assert read(content, encoding="cp1250").column("g").levels == ("Łódź",)
    with pytest.raises(Mistake, match="not text in utf-8"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y,z\n1,2,3\n\n4,5\n6,7,8\n", "line 4 has 2 cells"),
        ("x,y,z\n1,2,3\n4,5,6,7\n6,7,8\n", "line 3 has 4 cells"),
        ("x,y,z\n1,2,3,4\n4,5,6\n6,7,8\n", "line 2 has 4 cells"),
        ("x,y,z\n1\n4,5,6\n6,7,8\n", "line 2 has 1 cell"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8", "line 4 has 2 cells"),
        ("x,y,z\n1,2,3\n4,5,6\n7", "line 4 has 1 cell"),
        ("g,y,z\na,2,3\nb,5,6\nc", "line 4 has 1 cell"),
        ("g,y,z\na,2,3\nb,5,6\nLee, Ann,7,8\n", "line 4 has 4 cells"),
        ("x,y,z\n1,2,3\nsecond wave\n4,5,6\n", "line 3 has 1 cell"),
        ('x,g\n1,a\n2,"b\n3,c\n4,d\n', "line 3: a quote opens"),
        ('x,g\n1,a\n2,"b\n3,c\n4,d"\n5,e\n', "line 3: a quote opens"),
        ("g,y\na,2\nb,5\nTotal,7\n", "line 4: 'Total'.*`last_line: 3`"),
        ("1.5,2,a\n3,4,b\n", "`header: 0`"),
        ("x,y,x\n1,2,3\n", "duplicate column name: columns 1 and 3 are 'x'"),
        ("x,y\n", "no rows"),
        ("\n\n", "empty"),
        (b"PK\x03\x04\x00\x00\x81\xd8\x00\xd8\xff", "not text"),
    ],
)
def test_a_broken_table_is_refused(content, message, read):
    with pytest.raises(Mistake, match=message) as caught:
        read(content)
    assert caught.value.key == ("path",)
    assert caught.value.message.startswith("d.csv")


@pytest.mark.parametrize(
    ("content", "keys", "table"),
    [
        ("1.5,2\n3,4\n", {"header": 0}, {"V1": [1.5, 3], "V2": [2, 4]}),
        ("a,b\nx,y\n1,2\n", {"header": 2}, {"x": [1], "y": [2]}),
        ("g,y\na,2\nTotal,2\n", {"last_line": 2}, {"g": ["a"], "y": [2]}),
        ("g,y\na,2\nTotal,2\n", {"last_line": 3}, {"g": ["a", "Total"], "y": [2, 2]}),
        ("a;b,c\n1;2,3\n", {"delimiter": ","}, {"a;b": ["1;2"], "c": [3]}),
        ("g,2019,2020\na,1,2\nb,3,4\n", {}, {"g": ["a", "b"], "2019": [1, 3], "2020": [2, 4]}),
        ("g,2019,\na,1\nb,3\n", {}, {"g": ["a", "b"], "2019": [1, 3]}),
        ("body mass\n1\n2\n", {}, {"body mass": [1, 2]}),
        ("x,y\nNA,NA\n1,2\nNA,NA\n", {}, {"x": [None, 1, None], "y": [None, 2, None]}),
        ("g,y,z\na,,\nb,1,2\nc,,\n", {}, {"g": ["a", "b", "c"], "y": [None, 1, None], "z": [None, 2, None]}),
        (",x\np,1\nq,2\n", {"id": "row.names"}, {"row.names": ["p", "q"], "x": [1, 2]}),
        ("x,y\n1,2\n#N/A,3\n*,4\n#REF!,5\n", {"na": ["*", "#REF!"]}, {"x": [1, None, None, None], "y": [2, 3, 4, 5]}),
        (
            "g,ok\nHome,no\nSource A,no\nSite: B,yes\n",
            {},
            {"g": ["Home", "Source A", "Site: B"], "ok": ["no", "no", "yes"]},
        ),
        ("id,y\n1,2.5\n2,3\nnew: 3,4\n", {"factors": {"id": []}}, {"id": ["1", "2", "new: 3"], "y": [2.5, 3, 4]}),
        ("g,y\nSource: A,1990\nSource: B,2020\n", {}, {"g": ["Source: A", "Source: B"], "y": [1990, 2020]}),
        ("g,y\na,1\nb,2\nSource: Smith, 2020\n", {}, {"g": ["a", "b"], "y": [1, 2]}),
        ("x,y\n3,1\n4,2\nSource: Smith, 2020\n", {}, {"x": [3, 4], "y": [1, 2]}),
        ("g,y\na,1\nb,2\nNote: by hand, in May\n", {}, {"g": ["a", "b"], "y": [1, 2]}),
        (",x\np,1\np,2\n", {}, {"V1": ["p", "p"], "x": [1, 2]}),
        ('"a\nb",g\n1,"p\nq"\n2,5\'10"\n', {}, {"a b": [1, 2], "g": ["p\nq", "5'10\""]}),
        ('"x\n",y\n1,2\n', {}, {"x": [1], "y": [2]}),
    ],
)
def test_layouts(content, keys, table, read, cells):
    assert cells(read(content, **keys)) == table


def test_a_late_stray_cell_has_its_line(read, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_SIZE", 300)
    body = "".join(f'{i}.5,{i},"a\nb"\n\n' for i in range(200))
    dataset = read(f"Title\nx,y,g\n{body}<0.1,200,c\n\nSource: us\n")
    assert "line 603: column 'x' has '<0.1'" in dataset.column("x").doubt
    assert dataset.column("y").values.tolist() == list(range(201))


def test_doubles_are_read_exactly(read):
    rng = np.random.default_rng(1)
    values = (rng.normal(size=500) * 10.0 ** rng.integers(-300, 300, 500)).tolist()
    text = "x;y\n" + "".join(f"{value!r};1\n" for value in values)
    assert read(text).column("x").values.tolist() == values
    assert read(text.replace(".", ",")).column("x").values.tolist() == values


@pytest.mark.parametrize("seed", range(150))
def test_a_tidy_table_loses_nothing(seed, read, cells):
    rng = random.Random(seed)
    delimiter = rng.choice(",;\t|")
    words = ["a", "New York", "Lee, Ann", "x;y", 'say "hi"', "note: late", "#b", "group 1", "é", "None"]
    kinds = [lambda: round(rng.gauss(0, 50), 2), lambda: rng.randrange(2000), lambda: rng.choice(words)]
    n_rows, gaps = rng.randint(3, 12), rng.choice([0, 0, 0.3])
    makers = [rng.choice(kinds) for _ in range(rng.randint(1, 5))]
    table = {
        f"v {i}": [None if rng.random() < gaps else make() for _ in range(n_rows)] for i, make in enumerate(makers)
    }
    table["y"] = [None if row and rng.random() < gaps else row + 0.5 for row in range(n_rows)]
    mark = rng.choice(["", "NA"])
    rows = [row for row in zip(*table.values(), strict=True) if mark or any(cell is not None for cell in row)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([table, *([mark if c is None else c for c in r] for r in rows)])
    assert cells(read(text.getvalue())) == dict(zip(table, map(list, zip(*rows, strict=True)), strict=True))


@pytest.mark.parametrize(("cells", "are_labels"), [("207a 207b 9A 9B", True), ("12a 15b", False), ("5k 5m", False)])
def test_ids_in_parts_are_labels_but_footnotes_and_units_are_in_doubt(read, cells, are_labels):
    column = read("unit\n" + "".join(f"{unit}\n" for unit in [*range(100, 130), *cells.split()])).column("unit")
    assert (column.doubt is None) == are_labels


def test_ids_with_a_letter_are_not_offered_as_missing_codes(read):
    doubt = read("unit\n" + "".join(f"{unit}\n" for unit in [*range(100, 130), "207a", "208b"])).column("unit").doubt
    assert "factors" in doubt
    assert "na:" not in doubt
