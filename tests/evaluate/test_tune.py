import json
import shutil
from pathlib import Path

import pytest
from support.cli import quoth

from quoth.config import load_settings
from quoth.config.search import RetrievalSettings
from quoth.evaluate import tune
from quoth.evaluate.cases import distinct_cases, read_cases
from quoth.search.index import Index
from quoth.search.query import make_query
from quoth.search.searcher import Searcher

FILE = Path("quoth.tuning.json")


@pytest.fixture
def follow_ups(project, cases):
    """Questions that only their conversation can place, for an index that is tuned to ignore conversations."""
    project("[retrieval]\ndepth = 10\npage_weight = 1")
    FILE.write_text('{"context_weight": 0}')
    quoth("index")
    answerable = (case for case in cases if case["pages"])
    return [case | {"question": "Tell me more about it", "selection": case["question"]} for case in answerable]


def test_a_gain_that_holds_on_cases_left_out_is_kept_and_asks_for_calibration(follow_ups, write):
    quoth("calibrate")
    run = quoth("tune", write(follow_ups), "--dry-run")
    assert "The gain holds" in run.out and "not swept: depth, page_weight" in run.err
    assert json.loads(FILE.read_text()) == {"context_weight": 0}
    assert quoth("tune").err.strip().endswith("Next: `quoth calibrate`.")
    assert Searcher(Index(Path(".quoth/index")), load_settings()).settings.context_weight > 0
    assert Index(Path(".quoth/index")).manifest.tuning == json.loads(FILE.read_text())
    assert "retrieval settings have changed" in quoth("doctor").out


def test_a_gain_on_the_choosing_half_alone_is_dropped(follow_ups, write):
    left_out = {case.id for case in distinct_cases(read_cases(Path(write(follow_ups))))[1::2]}
    write([case | {"pages": ["gone.md"]} if case["id"] in left_out else case for case in follow_ups])
    result = json.loads(quoth("tune", "--json").out)
    assert result["change"] and not result["kept"] and json.loads(FILE.read_text()) == {"context_weight": 0}


def test_nothing_is_written_when_nothing_is_better(project, write, cases):
    run = quoth("tune", write([case | {"pages": ["gone.md"]} for case in cases]))
    assert "No setting did better" in run.out and "vector_weight" not in run.out and not FILE.exists()


def test_too_few_cases_are_refused(project, write, cases):
    run = quoth("tune", write(cases[:10] * 5))
    assert run.status == 1 and "Too few cases to tune on: 10" in run.err


def test_every_swept_value_is_a_valid_setting():
    assert all(RetrievalSettings.model_validate({key: value}) for key, values in tune.SWEEP.items() for value in values)


def test_remembered_scores_are_the_rerankers_own(index):
    shutil.copytree(index, "index")
    semantic, query = Searcher(Index(Path("index")), load_settings()).semantic, make_query("rotate a key", "", 0)
    remembering = tune._CachedReranking(**vars(semantic))
    for texts in (["Keys rotate.", "Soup."], ["Bread.", "Keys rotate."]):
        assert remembering.rerank(query, texts) == semantic.rerank(query, texts)
    assert len(remembering.scores) == 3
