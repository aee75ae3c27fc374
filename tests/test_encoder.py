import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from conceptlink import hub
from conceptlink.encoder import DEFAULT_MODEL, Encoder
from conceptlink.encoder.encoder import MOST_WINDOWS, windows
from conceptlink.encoder.tokens import Tokeniser
from conceptlink.errors import InputError
from conceptlink.hub import REVISIONS, model_folder

TEXTS = ["Push three keys onto an empty stack.", "在二叉树中进行先序遍历", "Ordina il vettore per inserimento.", ""]
WORDS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "stack", "queue", "tree"]


def tiny_model(folder, architecture="bert", pooling=None):
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=7, pad_token_id=1, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    network = transformers.AutoModel.from_config(config).eval()
    network.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    if pooling:
        (folder / "1_Pooling").mkdir()
        (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    return network


def test_agrees_with_transformers_in_three_languages():
    folder = model_folder(DEFAULT_MODEL)
    batch = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
    with torch.no_grad():
        expected = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32)(**batch).last_hidden_state[:, 0]
    vectors = Encoder().encode(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert (vectors * torch.nn.functional.normalize(expected).numpy()).sum(axis=1).min() > 0.99


def test_a_vector_depends_on_its_text_alone(tmp_path, monkeypatch):
    together = Encoder().encode(TEXTS + TEXTS[:1])
    monkeypatch.setenv("CONCEPTLINK_CACHE", str(tmp_path))
    alone = np.vstack([Encoder().encode([text]) for text in TEXTS + TEXTS[:1]])
    np.testing.assert_array_equal(together, alone)


def test_the_end_of_a_long_text_counts():
    opening = "Read the following passage with care before you answer the question. " * 60
    ending = "Which page does the least recently used policy evict from memory? " * 8
    with_ending, without, topic = Encoder().encode([opening + ending, opening, "page replacement"])
    assert with_ending @ topic > without @ topic + 0.02


def test_a_cached_call_loads_no_model_and_the_cache_holds_no_text():
    Encoder().encode(TEXTS)
    script = f"import sys, conceptlink.encoder as e; e.Encoder().encode({TEXTS!a}); print('tokenizers' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
    assert b"empty stack" not in Path(os.environ["CONCEPTLINK_CACHE"], "embeddings-1.sqlite").read_bytes()


def test_no_texts_give_no_rows():
    assert Encoder().encode([]).shape == (0, 384)
    with pytest.raises(InputError, match="list of texts"):
        Encoder().encode("stack")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 200), st.integers(1, 30))
def test_windows_fit_and_reach_both_ends(length, size):
    pieces = windows(list(range(length)), size)
    seen = {token for piece in pieces for token in piece}
    assert len(pieces) <= MOST_WINDOWS
    assert max(map(len, pieces)) <= size
    assert seen >= (set(range(length)) if length <= size * MOST_WINDOWS else {0, length - 1})


@pytest.mark.parametrize("architecture", ["bert", "roberta", "mpnet"])
@pytest.mark.parametrize("pooling", [None, {"pooling_mode_cls_token": True}, {"pooling_mode": "cls"}])
def test_other_encoders_from_a_folder(tmp_path, architecture, pooling):
    with torch.no_grad():
        states = tiny_model(tmp_path, architecture, pooling)(torch.tensor([[0, 4, 6, 5, 2]])).last_hidden_state[0]
    expected = torch.nn.functional.normalize(states[0] if pooling else states.mean(dim=0), dim=0).numpy()
    assert Encoder(str(tmp_path)).encode(["stack tree queue"])[0] @ expected > 0.998


def test_a_model_changed_on_disk_is_not_served_from_the_cache(tmp_path):
    tiny_model(tmp_path)
    before = Encoder(str(tmp_path)).encode(["stack"])
    tiny_model(tmp_path, "roberta")
    assert not np.allclose(before, Encoder(str(tmp_path)).encode(["stack"]), atol=0.01)


def test_unusable_models_are_refused_with_the_cause(tmp_path):
    tiny_model(tmp_path, pooling={"pooling_mode_max_tokens": True})
    encoder = Encoder(str(tmp_path))
    with pytest.raises(InputError, match="pooling is max"):
        encoder.encode(["stack"])
    shutil.rmtree(tmp_path / "1_Pooling")
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(InputError, match=r"tokenizer\.json"):
        encoder.encode(["stack"])
    (tmp_path / "modules.json").write_text(json.dumps([{"type": "sentence_transformers.models.Dense"}]))
    with pytest.raises(InputError, match="Dense"):
        encoder.encode(["stack"])


def test_a_damaged_cache_is_named(tmp_path, monkeypatch):
    (tmp_path / "embeddings-1.sqlite").write_bytes(b"not a database" * 100)
    monkeypatch.setenv("CONCEPTLINK_CACHE", str(tmp_path))
    with pytest.raises(InputError, match="CONCEPTLINK_CACHE"):
        Encoder().encode(["stack"])


def test_a_narrowed_vocabulary_gives_the_whole_ones_tokens(tmp_path, course):
    folder, random = model_folder(DEFAULT_MODEL), np.random.RandomState(0)
    whole = Tokeniser(folder, tmp_path).whole
    signs = [*"aeinst 的树éЖ𓀀🙂½\u200b\n", "<s>", "<mask>", "</s>", "  "]
    noise = ["".join(random.choice(signs, 12)) for _ in range(100)]
    for texts in (TEXTS, course.texts[:50], noise, ["x<s>hello"]):
        tokeniser = Tokeniser(folder, tmp_path)
        ids = list(map(tokeniser.for_texts(texts), texts))
        assert "whole" not in vars(tokeniser)
        assert ids == [whole.encode(text, add_special_tokens=False).ids for text in texts]


def test_a_prompt_and_lower_casing_are_honoured(tmp_path):
    tiny_model(tmp_path)
    expected = Encoder(str(tmp_path)).encode(["queue stack"])
    general = {"prompts": {"task": "Queue "}, "default_prompt_name": "task"}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(general))
    (tmp_path / "sentence_bert_config.json").write_text(json.dumps({"do_lower_case": True}))
    np.testing.assert_array_equal(Encoder(str(tmp_path)).encode(["STACK"]), expected)


def test_a_folder_that_lacks_its_pooling_is_refused(tmp_path):
    tiny_model(tmp_path)
    (tmp_path / "modules.json").write_text(json.dumps([{"type": "models.Pooling", "path": "1_Pooling"}]))
    with pytest.raises(InputError, match="lacks 1_Pooling"):
        Encoder(str(tmp_path)).encode(["stack"])


def test_a_partly_cached_model_is_completed_at_its_pinned_revision(tmp_path, monkeypatch):
    whole = model_folder(DEFAULT_MODEL)
    assert whole.name == REVISIONS[DEFAULT_MODEL]
    partial = tmp_path / whole.relative_to(whole.parents[2])
    partial.mkdir(parents=True)
    for file in set(whole.iterdir()) - {whole / "1_Pooling"}:
        (partial / file.name).symlink_to(file)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "_download", lambda model: whole)
    assert model_folder(DEFAULT_MODEL) == whole
    (partial / "1_Pooling").symlink_to(whole / "1_Pooling")
    assert model_folder(DEFAULT_MODEL) == partial
