import pytest

from audit_core import AuditError
from tests.audits import audit_of, exclusions
from tests.dataset.assembled import assemble

TRUE = ["tx1", "ty1", "tx2", "ty2"]


def test_iou_of_corners_with_a_missing_box_as_zero():
    table = dict(zip(TRUE, (0, 0, 2, 2), strict=True))
    table["found"] = ["[1, 1, 3, 3]", "[0, 0, 2, 2]", "[5, 5, 6, 6]", None, "[2, 2, 0, 0]"]
    data = assemble(table, true_box=TRUE, predicted_box="found")
    assert (data.config.task, data.config.box_format) == ("quality", "xyxy")
    assert data.measurements["iou"].tolist() == pytest.approx([1 / 7, 1, 0, 0, 0])


def test_several_boxes_of_width_and_height_are_named_after_their_columns():
    table = {"truth": ["[10, 10, 2, 2]"], "old": ["[10, 10, 2, 1]"]}
    table |= {"new_x": 11, "new_y": 11, "new_w": 2, "new_h": 2}
    audit = audit_of(table, true_box="truth", predicted_box=list(table)[1:])
    assert audit.config["box_format"] == "xywh"
    means = audit.tables["rates"].query("metric == 'mean'").set_index("model")["estimate"]
    assert means.to_dict() == pytest.approx({"old": 0.5, "new": 1 / 7})


def test_a_row_without_a_true_box_is_left_out():
    table = {"truth": ["[0, 0, 1, 1]", None], "found": ["[0, 0, 1, 1]"] * 2}
    assert exclusions(audit_of(table, true_box="truth", predicted_box="found")) == {
        "no true box": 1
    }


@pytest.mark.parametrize(
    ("roles", "words"),
    [
        ({"predicted_box": "x"}, "four numeric"),
        ({"predicted_box": "found", "box_format": "xyxy"}, "row 1 has no area"),
    ],
)
def test_unusable_boxes_are_refused(roles, words):
    with pytest.raises(AuditError, match=words):
        audit_of(
            {"truth": ["[9, 9, 2, 2]"], "found": ["[9, 9, 2, 2]"], "x": 1},
            true_box="truth",
            **roles,
        )
