import random
from collections import Counter

import pytest

from tests.io.tables import case, contents, read, told


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("plain_rows", [0, 9361, 400_000])
def test_accents_are_read_wherever_they_start(encoding, plain_rows):
    text = "id,group\n" + "1,Cree\n" * plain_rows + "2,Métis\n" * 200_000
    table = read(text.encode(encoding))
    assert table.columns[1].text().values[-1] == "Métis"


def test_a_cyrillic_table_is_read_and_its_encoding_is_told():
    table = case("cyrillic.csv")
    assert Counter(contents(table)["пол"]) == {"женский": 20, "мужской": 20}
    assert (table.layout["encoding"], told(table)) == ("cp1251", ["encoding"])


@pytest.mark.parametrize("every", [1, 50, 900])
@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *(("cp1252", word) for word in ["José", "Müller", "âge", "NÃO", "don’t", "°C", "Québec"]),
        *(("cp1251", word) for word in ["женский", "муж", "Москва", "Київ"]),
        *(("utf-8", word) for word in ["é", "ж", "女", "أنثى"]),
    ],
)
def test_a_word_among_many_digits_keeps_its_alphabet(encoding, word, every):
    rng = random.Random(0)
    groups = ["Cree" if row % every else word for row in range(1, 1000)]
    lines = [f"{group},{rng.random()},{rng.random()}" for group in groups]
    assert contents(read("\n".join(["group,a,b", *lines]).encode(encoding)))["group"] == groups
