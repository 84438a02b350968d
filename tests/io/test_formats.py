"""Each sample line follows its format's own documentation."""

import io

import numpy as np
import pytest

from audit_core import AuditError
from audit_core.io.table import Upload
from tests.io import tables


def read(*files, **settings):
    uploads = [
        Upload(name, text if isinstance(text, bytes) else text.encode()) for name, text in files
    ]
    return tables.read(uploads, **settings)


def row(table, at=0):
    cells = {column.name: column.text() for column in table.columns}
    return {name: coded.values[coded.codes[at]] for name, coded in cells.items()}


def archive(**arrays):
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return stream.getvalue()


PAIR = {"reference": "a1/1.wav", "probe": "a1/2.wav"}
TRIAL = {"reference_id": "s1", "probe_id": "s1", "probe": "one", "score": "0.5"}
SPOOF = {"speaker": "LA_1", "probe": "LA_E_1", "attack": "A07", "key": "spoof"}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("t", "a1/1.wav a1/2.wav target\na1/1.wav b2/1.wav nontarget", PAIR | {"key": "target"}),
        ("t", "1 a1/1.wav a1/2.wav\n0 a1/1.wav b2/1.wav", PAIR | {"key": "1"}),
        ("t", "0.5 a1/1.wav a1/2.wav\n0.1 a1/1.wav b2/1.wav", PAIR | {"score": "0.5"}),
        ("t", "0.5 target\n0.1 nontarget\n0.2 target", {"score": "0.5", "key": "target"}),
        ("utt2spk", "u1 s1\nu2 s1", {"utterance": "u1", "speaker": "s1"}),
        ("map", "s1-1 s1\ns1-2 s1", {"utterance": "s1-1", "speaker": "s1"}),
        ("spk2gender", "s1 f\ns2 m", {"speaker": "s1", "gender": "f"}),
        ("t", "s1 s1 one 0.5\ns1 s2 two 0.1", TRIAL),
        ("t", "s1 m1 s1 one 0.5\ns1 m1 s2 two 0.1", TRIAL | {"reference": "m1"}),
        ("t", "s1 attack/print one 0.5\ns1 s1 two 0.1", {"attack": "print"}),
        ("t", "LA_1 LA_E_1 - A07 spoof\nLA_1 LA_E_2 - - bonafide", SPOOF),
        (
            "t",
            "LA_1 LA_E_1 alaw ita_tx A07 spoof notrim eval\n"
            "LA_1 LA_E_2 alaw ita_tx bonafide bonafide notrim eval",
            SPOOF,
        ),
        (
            "t",
            "LA_1 LA_E_1 F - - - AC1 A07 spoof -\nLA_2 LA_E_2 M - - - - bonafide bonafide -",
            SPOOF | {"gender": "F"},
        ),
        ("t", "A01 spoof 0.5\nbonafide target 2.5", {"attack": "A01", "score": "0.5"}),
    ],
)
def test_a_known_layout_gets_its_names(name, text, expected):
    assert row(read((name, text))).items() >= expected.items()


@pytest.mark.parametrize(
    "text", ["p1 f 1.5\np2 m 1.7\np3 f 1.6", "p1 3 4\np2 5 6\np3 1 2", "1 1 3 0.5\n2 1 4 0.2"]
)
def test_other_tables_keep_their_numbers(text):
    assert next(iter(row(read(("t", text))))) == "column_1"


def test_settings_that_call_columns_by_number_keep_the_numbers():
    table = read(("t", "s1 s1 one 0.5\ns1 s2 two 0.1"), scores=["column_4"])
    assert row(table)["column_4"] == "0.5"


@pytest.mark.parametrize("top", ["1\t1\n", "1\n", "", "name,imagenum1,imagenum2,\n"])
@pytest.mark.parametrize("gap", ["\t", " ", ","])
def test_lfw_pairs(top, gap):
    table = read(("pairs.txt", top + "Al_B 1 12\r\nAl_B 2 m.0c_d 3\r\n".replace(" ", gap)))
    assert list(row(table).values()) == [
        "Al_B/Al_B_0001",
        "Al_B/Al_B_0012",
        "Al_B",
        "Al_B",
        "genuine",
    ]
    assert (row(table, 1)["probe"], row(table, 1)["key"]) == ("m.0c_d/m.0c_d_0003", "impostor")
    assert not table.notes


def test_a_pair_list_that_is_cut_off_or_broken_says_so():
    pairs = "1\t5\n" + "A\t1\t2\nA\t1\tB\t2\n" * 3
    assert [note.code for note in read(("pairs.txt", pairs)).notes] == ["pair_count"]
    with pytest.raises(AuditError, match="Line 8"):
        read(("pairs.txt", pairs + "A\t1\n"))


def test_the_real_lfw_list(real_data):
    table = tables.read(real_data / "protocols/lfw_pairs.txt")
    assert np.bincount(table.find("key", "").text().codes).tolist() == [3000, 3000]


@pytest.mark.parametrize(
    "names",
    [("a_false.txt", "a_true.txt"), ("NonMated.csv", "mated.csv"), ("impostors", "genuine")],
)
def test_two_lists_of_scores_take_their_key_from_their_names(names):
    table = read((names[0], "0.1\n0.2\n"), (names[1], "0.9\n"))
    assert [row(table, at)["key"] for at in range(3)] == ["impostor", "impostor", "genuine"]
    assert row(table, 2)["score"] == "0.9"


def test_two_lists_of_scores_may_have_different_headings():
    table = read(("genuine.csv", "mated\n0.9\n0.8\n"), ("impostor.csv", "others\n0.1\n0.2\n"))
    assert [row(table, at)["score"] for at in range(4)] == ["0.9", "0.8", "0.1", "0.2"]


@pytest.mark.parametrize("rest", ["", " target"])
@pytest.mark.parametrize(
    ("first", "rows"), [("0.5x", 7), ("O.53", 7), ("0.1.2", 7), ("12x", 7), ("f0", 6), ("llr", 6)]
)
def test_a_mistyped_first_score_is_no_heading(first, rows, rest):
    text = "".join(f"{cell}{rest}\n" for cell in (first, 0.1, 0.2, 0.3, 0.4, 0.6, 0.7))
    assert len(read(("s.txt", text)).row_numbers) == rows


def test_a_list_of_files_keeps_its_first_line():
    assert len(read(("names.txt", "a/x.jpg\nb/y.jpg\n")).row_numbers) == 2


def test_npz_in_both_forms():
    names, matrix = [f"a/{n}.jpg" for n in range(10)], np.arange(30.0).reshape(10, 3)
    for arrays in ({"name": names, "embedding": matrix}, dict(zip(names, matrix, strict=True))):
        name, embedding = read(("e.npz", archive(**arrays))).columns
        assert list(name.text().values) == names
        np.testing.assert_array_equal(embedding.vectors(), matrix)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": np.array([{}, {}])}, "pickled"),
        ({"a": np.ones(3), "b": np.ones((4, 2))}, "one table"),
    ],
)
def test_an_npz_that_is_no_table_is_refused(arrays, message):
    with pytest.raises(AuditError, match=message):
        read(("e.npz", archive(**arrays)))
