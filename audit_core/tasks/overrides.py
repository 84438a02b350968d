"""A saved configuration has its defaults written out. An option must not be undone by them."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from audit_core.config import DEFAULTS, AuditConfig, Trait
from audit_core.dataset.role_checks import columns_with_roles
from audit_core.io.table import name_key
from audit_core.tasks.registry import task_named


def overridden(saved: AuditConfig, given: Mapping[str, Any]) -> AuditConfig:
    """`saved` with the given settings, and the defaults that depended on those open again."""
    relabelled = _without_old_label(saved, saved.replace(**given))
    config = saved.replace(**(relabelled | dict(given)))
    reopened = relabelled | {
        field: None
        for field, default in _outdated_defaults(saved, config).items()
        if getattr(saved, field) == default
    }
    kept: dict[str, Any] = {"model_thresholds": _thresholds_in_use(saved, config)}
    if saved.explain in _gone_models(saved, config):
        kept["explain"] = None
    reopened |= {field: DEFAULTS[field] for field in _left_over(saved, config)}
    return saved.replace(**(reopened | _column_lists(saved, config) | kept | dict(given)))


def _left_over(old: AuditConfig, new: AuditConfig) -> set[str]:
    """Settings that went with the old task or model. A slip in the file itself is still refused."""
    if (name := new.task or old.task) is None:
        return set()
    task = task_named(name)
    slips = task.unused(dict(old)) if name == old.task else []
    carried = {field for field, value in old if value == getattr(new, field)}
    return carried.intersection(task.unused(dict(new))).difference(slips)


def _thresholds_in_use(old: AuditConfig, new: AuditConfig) -> dict[str, float]:
    """A model's own threshold goes with the model, and with the task that gave it scores."""
    if old.task is not None and new.task != old.task:
        return {}
    gone = _gone_models(old, new)
    return {name: own for name, own in old.model_thresholds.items() if name not in gone}


def _gone_models(old: AuditConfig, new: AuditConfig) -> set[Any]:
    before, after = ({*c.models, *c.scores, *c.predictions, *c.measured} for c in (old, new))
    return before - after


def _without_old_label(old: AuditConfig, new: AuditConfig) -> dict[str, Any]:
    """What was said of one label, or followed from it, says nothing of another."""
    if new.label is None or (old.label and name_key(old.label) == name_key(new.label)):
        return {}
    task = None if old.task is None else task_named(old.task)
    if old.label is None:
        return {"task": None} if task and Trait.JUDGES not in task.traits else {}
    dropped = {name_key(old.label)} - _keys(new.groups)
    return {
        "task": None if task and task.follows_label else old.task,
        "positive": None,
        "label_type": None,
        "merge": {name: to for name, to in old.merge.items() if name_key(name) not in dropped},
    }


def _outdated_defaults(old: AuditConfig, new: AuditConfig) -> dict[str, Any]:
    if old.task is None:
        return {}
    task, new_task = task_named(old.task), new.task != old.task
    new_models = new.models != old.models or new.neighbours != old.neighbours
    outdated = dict(task.defaults) if new_task else {}
    # With unequal costs no threshold is ever filled in, so one that is there was chosen.
    if not old.has_costs and (new_task or new_models or new.has_costs or new.policy != old.policy):
        outdated |= task.default_operating_point(old)
    return outdated


def _column_lists(old: AuditConfig, new: AuditConfig) -> dict[str, list[str]]:
    """Features that are now ignored or have another role go, and so do ignored ones now named."""
    taken = (_named(new) - _named(old)) | (_keys(new.ignore) - _keys(old.ignore))
    features = [
        name
        for name in old.features
        if not any(name_key(name) == key or fnmatchcase(name_key(name), key) for key in taken)
    ]
    wanted = _keys(new.features) - _keys(old.features)
    return {
        # An empty list would stand for every column.
        "features": features or old.features,
        "ignore": [name for name in old.ignore if name_key(name) not in wanted],
    }


def _named(config: AuditConfig) -> set[str]:
    return {name_key(name) for name, _ in columns_with_roles(config)}


def _keys(names: list[str]) -> set[str]:
    return {name_key(name) for name in names}
