import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from quoth.models.encoders.files import FILES, ModelUnavailable
from quoth.models.entailment import JUDGE, distance_rows, judge

FILLER = "The lobby has a fountain and several benches for visitors. "


def verdict(found):
    return max(vars(found), key=vars(found).get)


@pytest.mark.parametrize("padding", [0, 20], ids=["short", "past the exact distances"])
def test_the_three_verdicts_are_told_apart(padding):
    premise = "Tenants pay for water, and the landlord pays for heating. " + FILLER * padding
    said = ["The heating is paid by the landlord.", "The heating is paid by tenants.", "The landlord lives in Spain."]
    found = judge([(premise, one) for one in said], None)
    assert list(map(verdict, found)) == ["entailment", "contradiction", "neutral"]
    assert all(sum(vars(one).values()) == pytest.approx(1) for one in found)


def test_a_result_does_not_depend_on_the_other_pairs():
    pair = ("Keys expire after a year.", "Keys never expire.")
    assert judge([pair], None)[0] == judge([(FILLER, FILLER), pair], None)[1]


def test_a_premise_past_the_models_length_is_cut():
    assert verdict(judge([("Keys expire. " + FILLER * 200, "The lobby has benches.")], None)[0]) == "entailment"


def test_near_distances_have_a_row_each_and_far_ones_stay_in_the_table():
    rows = distance_rows(512, 256, 512)
    assert rows[:129, 0].tolist() == list(range(256, 385))
    assert (rows + rows.T == 512).all()
    assert (np.diff(rows[:, 0]) >= 0).all()
    assert (rows.min(), rows.max()) == (1, 511)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / JUDGE).mkdir(parents=True)
    return tmp_path / JUDGE


def test_a_model_converted_from_a_folder_agrees_with_plain_floats(folder, tmp_path):
    for file in FILES:
        (folder / file).symlink_to(hf_hub_download(JUDGE, file))
    (found,) = judge([("Secrets are masked in logs.", "In the logs, secrets are printed.")], tmp_path)
    # The same weights, not rounded to int8.
    assert (found.entailment, found.contradiction) == pytest.approx((0.03, 0.90), abs=0.05)


def test_damaged_files_are_named(folder, tmp_path):
    for file in FILES:
        (folder / file).write_text("{}")
    with pytest.raises(ModelUnavailable, match="damaged"):
        judge([("a", "b")], tmp_path)
