"""What `--trials` adds to a table: the key to its scores, or the pairs of its captures."""

from audit_core.config import AuditConfig
from audit_core.dataset.joining.extraction import with_extracted
from audit_core.dataset.joining.listed_pairs import PairList, with_pairs
from audit_core.dataset.joining.scores_to_key import with_key
from audit_core.dataset.side_files import Attachments, read_side_table
from audit_core.io.table import InputTable


def with_trials(
    table: InputTable, config: AuditConfig, attachments: Attachments
) -> tuple[InputTable, PairList | None]:
    """With the columns that `trials` and `extract` add, and the pairs that are still to score."""
    pairs = None
    if config.trials is not None:
        listed = read_side_table(config.trials, "--trials", attachments)
        if config.lists_pairs:
            table, pairs = with_pairs(table, listed)
        else:
            table = with_key(table, listed)
    return with_extracted(table, config.extract), pairs
