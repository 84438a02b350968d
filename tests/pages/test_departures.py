from pages._ui.departures import Session, sweep


def sessions(names, connected, closed):
    return {
        name: Session(lambda name=name: name in connected, lambda name=name: closed.append(name))
        for name in names
    }


def test_a_closed_tab_is_ended_after_two_minutes_and_one_that_returns_is_not():
    connected, closed = {"stays"}, []
    known = sessions(["stays", "leaves", "returns"], connected, closed)
    sweep(known, 0)
    connected.add("returns")
    assert not sweep(known, 119)
    connected.remove("returns")
    assert sweep(known, 121)
    assert closed == ["leaves"]
    assert set(known) == {"stays", "returns"}


def test_only_the_three_latest_to_leave_are_kept_past_a_moment():
    connected, closed = set("abcde"), []
    known = sessions("abcde", connected, closed)
    for second, name in enumerate("abcde"):
        connected.remove(name)
        sweep(known, second)
    assert closed == []
    sweep(known, 20)
    assert sorted(closed) == ["a", "b"]
