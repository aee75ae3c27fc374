"""What a release has stored must open in every later one. The files under stored/ are never written again."""

import json
from pathlib import Path

import numpy as np

from conceptlink.linking.saving import load

STORED = Path(__file__).with_name("stored")


def test_a_tagger_of_format_1_scores_as_it_did(monkeypatch):
    monkeypatch.setattr("conceptlink.linking.fast.tagger.shipped_mixers", None)
    expected = json.loads((STORED / "tagger_format1" / "scores.json").read_bytes())
    scores = load(STORED / "tagger_format1").scores(list(expected))
    assert list(scores) == ["stack", "queue", "sorting"]
    np.testing.assert_allclose(scores, list(expected.values()), atol=0.05)  # int8 rounds differently on other CPUs
