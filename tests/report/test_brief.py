import hashlib
import html
import re

import numpy as np
import pandas as pd
import pytest

from audit_core import AuditConfig, AuditError, run_audit
from audit_core.report.html import to_html
from audit_core.report.signoff import FIELDS, LONGEST
from audit_core.results.blocks import Table
from audit_core.results.section import Evidence
from tests.report.builders import PREDICTIONS, audit_of, guesses, result_of

A4_INSIDE_MARGINS = {"width": 680, "height": 1009}
LONG, BROAD = "WESTERN MOUNTAIN WOMEN OF THE REMOTE PROVINCES ", "WMWMWMWMWMWMW"


def crowded_audit(folder, models, attributes, groups, words):
    """Long names, gaps by every attribute, tiny groups, requirements and several files."""
    rng, people = np.random.default_rng(0), 1200
    names = [f"{words * 3}{n}" for n in range(max(models, attributes, groups))]
    table = pd.DataFrame({"truth": rng.integers(2, size=people)})
    risk = np.full(people, 0.02)
    for n in range(attributes):
        codes = rng.integers(2 if n else groups, size=people)
        column = np.array(names, dtype=object)[codes]
        column[:6] = [f"{name} alone" for name in np.resize(names, 6) + np.arange(6).astype(str)]
        table[f"By {names[n]}"] = column
        risk += 0.5 / attributes * (codes == 0)
    for name in names[:models]:
        table[name] = abs(table["truth"] - 0.1 - 0.8 * (rng.random(people) < risk)).clip(0, 1)
    files = [folder / f"{words}{n}.csv" for n in range(4)]
    for n, file in enumerate(files):
        table[n::4].to_csv(file, index=False)
    rates = ("error_rate", "false_positive_rate", "false_negative_rate", "no_answer", "brier")
    config = AuditConfig(
        label="truth",
        scores=names[:models],
        groups=[f"By {name}" for name in names[:attributes]],
        no_subject=True,
        require=dict.fromkeys(rates, 0.01),
    )
    return run_audit(files, config)


def printed_pages(page, content):
    page.set_content(content)
    return len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))


@pytest.mark.browser
@pytest.mark.parametrize(
    ("models", "attributes", "groups", "words"),
    [(7, 4, 2, LONG), (1, 2, 40, BROAD)],
    ids=["many-models", "many-groups"],
)
def test_a_crowded_audit_prints_on_two_pages(chromium, tmp_path, models, attributes, groups, words):
    audit = crowded_audit(tmp_path, models, attributes, groups, words)
    page = chromium.new_page(viewport=A4_INSIDE_MARGINS)
    page.emulate_media(media="print")
    fields = dict.fromkeys(FIELDS, (words * 9)[:LONGEST])
    assert printed_pages(page, audit.to_brief(**fields)) == 2
    # Anything wider than the sheet would shrink the printout, and so pass the count unfairly.
    assert page.evaluate("document.documentElement.scrollWidth") == A4_INSIDE_MARGINS["width"]
    page.close()


@pytest.mark.browser
def test_a_wide_table_prints_whole_and_within_the_sheet(chromium):
    page = chromium.new_page(viewport=A4_INSIDE_MARGINS)
    page.emulate_media(media="print")
    for columns in (9, 40):
        cells = {f"{'heading' * 4}{n}": [f"{'unbroken' * 9}{n}"] for n in range(columns)}
        block, tables = Table(title="Wide", table="t", folded=False), {"t": pd.DataFrame(cells)}
        page.set_content(to_html(result_of(Evidence("", blocks=[block], tables=tables))))
        assert page.locator("td:visible").count() == columns
        assert page.evaluate("document.documentElement.scrollWidth") == A4_INSIDE_MARGINS["width"]
    page.close()


def test_the_brief_has_its_fields_its_requirements_and_the_hash_of_the_data(tmp_path):
    file = tmp_path / "t.csv"
    guesses({"a": 10, "b": 60}).to_csv(file, index=False)
    audit = run_audit(file, PREDICTIONS.replace(require={"error_rate": 0.2}))
    page = audit.to_brief(system="<b>Gate</b>", version="2.1")
    assert "<dd>&lt;b&gt;Gate&lt;/b&gt;</dd>" in page
    assert "<dt>Author</dt><dd></dd>" in page
    assert hashlib.sha256(file.read_bytes()).hexdigest() in page
    assert re.search("Missed.*Error rate must be at most 20%.*site = b", html.unescape(page))
    assert "person-a" not in page


def test_a_field_too_long_to_print_is_refused_by_name():
    with pytest.raises(AuditError, match="Author"):
        audit_of({"a": 1, "b": 1}, 10).to_brief(author="x" * (LONGEST + 1))
