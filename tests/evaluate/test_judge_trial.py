import json
import tomllib

import pytest
from support.mock_http import MockServer, openai_reply

from quoth.core.resources import DATA
from quoth.evaluate.diagnostics.judge_trial import check_judge
from quoth.evaluate.diagnostics.project import Project

TWINS = len(tomllib.loads((DATA / "judge_trial.toml").read_text(encoding="utf-8"))["twins"])


def rulings(backed, span="Logs are kept for 14 days."):
    found = [{"claim": place + 1, "spans": [span], "backed": backed(place)} for place in range(TWINS)]
    return openai_reply(json.dumps({"rulings": found}))


@pytest.mark.parametrize(
    ("replies", "level", "says"),
    [
        ([rulings(lambda n: n % 2 == 0), rulings(lambda n: n % 2 == 1)], "ok", "openai:b is fit to judge"),
        ([rulings(lambda n: n % 2 == 0), rulings(lambda n: n % 2 == 1 or n == 0)], "fault", "It passed swapped flags."),
        ([rulings(lambda _: True)] * 2, "fault", f"caught 0 of {TWINS}"),
        ([rulings(lambda _: True, "Words of my own")] * 2, "fault", f"backed 0 of {TWINS}"),
        ([openai_reply("Looks good!")] * 2, "fault", "could not judge"),
    ],
)
def test_doctor_says_whether_the_judge_is_fit(tmp_path, replies, level, says):
    with MockServer(*replies) as server:
        config = tmp_path / "quoth.toml"
        config.write_text(f'model = "openai:a"\nmodel_judge = "openai:b"\nmodel_url = "{server.url}/v1"')
        [(found, message)] = check_judge(Project(config))
    assert found == level and says in message
    assert [request.json["model"] for request in server.requests] == ["b", "b"]
