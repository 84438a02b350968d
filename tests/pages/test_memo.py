from pages._ui.memo import Memo


def test_a_place_keeps_its_value_until_an_input_is_another_object():
    memo, first, equal = Memo(), [1], [1]
    assert memo.latest("chart", (first,), lambda: "drawn") == "drawn"
    assert memo.latest("chart", (first,), lambda: "drawn again") == "drawn"
    assert memo.latest("other chart", (first,), lambda: "its own") == "its own"
    assert memo.latest("chart", (equal,), lambda: "drawn again") == "drawn again"
