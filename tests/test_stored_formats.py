"""What a release has stored must open in every later one. The files under stored/ are never written again."""

import json
from pathlib import Path

import numpy as np

from conceptlink.linking.saving import load, save

STORED = Path(__file__).with_name("stored")


def test_a_tagger_of_format_1_scores_as_it_did(monkeypatch):
    monkeypatch.setattr("conceptlink.linking.fast.tagger.shipped_mixers", None)
    expected = json.loads((STORED / "tagger_format1" / "scores.json").read_bytes())
    scores = load(STORED / "tagger_format1").scores(list(expected))
    assert list(scores) == ["stack", "queue", "sorting"]
    np.testing.assert_allclose(scores, list(expected.values()), atol=0.05)  # int8 rounds differently on other CPUs


def test_a_best_of_format_1_scores_as_it_did_and_can_be_saved_again(monkeypatch, tmp_path):
    monkeypatch.chdir(STORED / "best_format1")  # its model is a small random one in that folder
    expected = json.loads(Path("scores.json").read_bytes())
    save(load("."), tmp_path)
    for tagger in (load("."), load(tmp_path)):
        np.testing.assert_allclose(tagger.scores(list(expected)), list(expected.values()), atol=0.03)
