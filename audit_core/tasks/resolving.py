"""From a table and the settings that were given to a dataset, with its task and roles settled."""

from typing import Any

from audit_core.config import AuditConfig, ResolvedConfig, Trait, option_name, rivals_of
from audit_core.dataset.assembly import assemble, prepare_table
from audit_core.dataset.dataset import Dataset
from audit_core.dataset.role_checks import checked_roles
from audit_core.dataset.side_files import Attachments
from audit_core.errors import AuditError
from audit_core.io.table import InputTable
from audit_core.tasks.registry import TASKS, choose_task, task_named
from audit_core.tasks.task import Task


def build_dataset(
    table: InputTable, config: AuditConfig, attachments: Attachments = None
) -> Dataset:
    """With `attachments`, the files that `config` names are taken from there, never from disk."""
    if config.task is not None:
        config = task_named(config.task).with_implied_roles(config)
    prepared, config = prepare_table(table, config, attachments)
    return assemble(prepared, resolve(prepared.table, config), attachments)


def resolve(table: InputTable, given: AuditConfig) -> ResolvedConfig:
    config = checked_roles(table, given)
    task = choose_task(table, config)
    refuse_unused(task, config)
    if config.lists_pairs and Trait.PAIRS not in task.traits:
        raise AuditError(f"Task {task.name} compares no pairs. Leave out --trials or --task.")
    if need := task.lacks(config):
        raise AuditError(f"Task {task.name} needs {need}.")
    defaults = {f: value for f, value in task.defaults.items() if getattr(config, f) is None}
    return ResolvedConfig(**dict(config) | defaults | {"task": task.name, "traits": task.traits})


def refuse_unused(task: Task[Any], config: AuditConfig) -> None:
    for field in task.unused(dict(config))[:1]:
        refusal = f"Task {task.name} has no use for {option_name(field)}"
        if why := task.why_idle(field, dict(config)):
            raise AuditError(f"{refusal} {why}. Leave it out.")
        others = [name for name, other in TASKS.items() if other.uses(field)]
        message = f"{refusal}. Leave it out, or give --task {' or '.join(others)}."
        if instead := [option_name(rival) for rival in rivals_of(field) if task.uses(rival)]:
            message += f" This task takes {', '.join(instead)}."
        raise AuditError(message)
