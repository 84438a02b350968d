import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit_core import AuditError
from tests.io.tables import case, contents, read, texts, told, values


def column_of(*cells, **options):
    lines = "".join(f"p{row}\t{cell}\n" for row, cell in enumerate(cells))
    return read("id\tx\n" + lines, **options).columns[1]


def test_ids_stay_as_typed():
    ids = ["007", "7", "9007199254740993001", "9007199254740993002", "1e5", "100000"]
    assert texts(column_of(*ids, " 7 ", "")) == [*ids, "7", None]


def test_words_for_missing_are_values_only_in_a_text_column():
    assert texts(column_of("NA", "None", "EU")) == ["NA", "None", "EU"]
    numeric = column_of("NA", "None", "1", "n/a", "NaN")
    assert texts(numeric) == [None, None, "1", None, None]
    assert values(numeric) == [None, None, 1, None, None]
    assert numeric.unreadable().size == 0


def test_strays_are_missing_cells_and_the_column_stays_numeric():
    column = column_of("1", "?", "1.99.", "inf", "2.5", "1e999", *"3456789")
    assert values(column)[:7] == [1, None, None, None, 2.5, None, 3]
    assert column.unreadable().tolist() == [1, 2, 3, 5]
    part = column.take(np.array([1, 2]))
    assert (part.kind, part.unreadable().tolist()) == ("number", [0, 1])


def test_bands_and_booleans_are_text():
    assert column_of("1", "2", "3-9", "10-19", "1").kind == "text"
    assert texts(column_of("18-64", "65-")) == ["18-64", "65-"]
    assert column_of("(0, 40]", "(40, 60]").kind == "text"
    truth = column_of("TRUE", "false")
    assert (truth.kind, truth.numbers().tolist()) == ("text", [1, 0])


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20))
def test_numbers_parse_to_the_nearest_double(numbers):
    typed = [f"{number:.17e}" for number in numbers]
    assert values(column_of(*typed)) == numbers
    assert values(column_of(*[cell.replace(".", ",") for cell in typed])) == numbers


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "12", "1,234"], [1234.5, 12, 1234]),
        (["1.234,5", "12", "1.234"], [1234.5, 12, 1234]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1 234,5", "2\u202f000", "1'000"], [1234.5, 2000, 1000]),
        (["12,34,567"], [1234567]),
        (["(0.25)", "1.5-", "(1,234.5)", "2"], [-0.25, -1.5, -1234.5, 2]),
        (["1", "０．４８", "2"], [1, 0.48, 2]),
        (["0.5", "1.25", "1,5"], [0.5, 1.25, 1.5]),
        (["7%", "57,1 %", "NA"], [0.07, 0.571, None]),
        (["−1.5", "+2", " 3 ", "3.38e-005", ".5"], [-1.5, 2, 3, 3.38e-5, 0.5]),
    ],
)
def test_local_notations_are_read(cells, numbers):
    assert values(column_of(*cells)) == numbers


def test_a_comma_that_could_be_either_is_refused_until_it_is_settled():
    with pytest.raises(AuditError, match=r"'1,234' in row 2 of column 'x'.*--decimal"):
        column_of("987", "1,234", "2,345")
    assert values(column_of("1,234", decimal=",")) == [1.234]
    assert values(column_of("1,234", decimal=".")) == [1234]
    assert values(column_of("1.234", decimal=",")) == [1234]


def test_other_columns_settle_a_doubtful_one():
    table = read("a;b;c\n0,5;1,234;2.345\n0,25;1,500;987\n")
    assert contents(table) == {"a": [0.5, 0.25], "b": [1.234, 1.5], "c": [2345, 987]}
    assert told(table) == ["thousands"]


@pytest.mark.parametrize(
    "cell",
    [
        "[0.5, -1.0, 2e0]",
        "[ 0.5 -1.   2. ]",
        "[[0.5 -1 2]]",
        "{0.5,-1,2}",
        "c(0.5, -1, 2)",
        "array([ 0.5, -1. ,  2. ], dtype=float32)",
        "[np.float64(0.5), np.float64(-1.0), np.float64(2.0)]",
        '"[ 0.5 -1.\n  2. ]"',
    ],
)
def test_printed_vectors_are_read(cell):
    column = column_of(cell, "", cell)
    assert column.kind == "vector"
    np.testing.assert_array_equal(column.vectors(), [[0.5, -1, 2], [np.nan] * 3, [0.5, -1, 2]])


def test_a_broken_vector_is_refused_by_row():
    with pytest.raises(AuditError, match=r"row 3 .*'x'.* 1 number"):
        column_of("[1 2]", "[3 4]", "[5]").take(np.array([0, 1, 2])).vectors()
    with pytest.raises(AuditError, match=r"row 1 .* shortened"):
        column_of("[1 2 ... 3]").vectors()


def test_a_whole_number_is_the_same_id_with_or_without_a_point():
    assert texts(column_of("12.0", "12", "1.10", "1.1", "012.0")) == [
        "12",
        "12",
        "1.10",
        "1.1",
        "012.0",
    ]


def test_ranges_in_brackets_are_bands_and_points_are_vectors():
    age = case("age_ranges.tsv").find("age", "--group")
    assert (age.kind, texts(age).count("(25, 32)")) == ("text", 16)
    assert column_of("[18, 29]", "[30, 44]", "[18, 29]").kind == "text"
    assert column_of("[0, 1]", "[1, 0]", "[0, 1]").kind == "vector"
    assert column_of("(0.1, 0.9)", "(0.2, 0.8)").kind == "vector"
    assert column_of(*(f"({60 + n}, {110 + n % 7})" for n in range(40))).kind == "vector"
