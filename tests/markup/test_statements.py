import pytest

from quoth.checks.claims import check_claims
from quoth.checks.figures import check_figures
from quoth.checks.statements import evidence_in
from quoth.markup.statements import lines


def test_a_line_knows_its_headings_and_lead_in():
    *_, item = lines("# Plans\n\n## Team\n\nIt has:\n\n- 5 seats")
    assert (item.text, item.under) == ("5 seats", ("It has:", "Team", "Plans"))


def test_cells_keep_their_columns_under_an_empty_corner():
    table = "| | Free | Team |\n| --- | --- | --- |\n| Price | $0 | $49 |"
    assert [sentence.text for sentence in evidence_in([table])] == ["Price, Free: $0, Team: $49"]


@pytest.mark.parametrize("nesting", ["> " * 30, "- " * 30, "1. " * 30, "    "])
def test_no_depth_hides_a_statement_from_the_checks(nesting):
    assert not check_claims(f"{nesting}Refunds take 9 days.", ["Refunds take 5 days."], encoders=False).supported
    assert not check_figures(f"{nesting}There are 9 refunds.", [{"refunds": 5}]).supported
