"""How a sentence-transformers model is meant to be run. What cannot be honoured is refused."""

import json
from pathlib import Path
from typing import Any, NamedTuple


class Settings(NamedTuple):
    pooling: str
    """Either "cls" or "mean"."""
    prompt: str
    lower_case: bool

    def prepared(self, text: str) -> str:
        """The text as the model expects it."""
        return (self.prompt + text).lower() if self.lower_case else self.prompt + text


def read_settings(folder: Path) -> Settings:
    """A folder with no such settings is a plain transformer, which sentence-transformers pools by the mean."""
    steps = {step["type"].rpartition(".")[2]: step.get("path", "") for step in _read(folder / "modules.json") or []}
    if others := steps.keys() - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"its {min(others)} step is not supported")
    pooling_file = folder / steps.get("Pooling", "1_Pooling") / "config.json"
    if "Pooling" in steps and not pooling_file.exists():
        raise ValueError(f"it lacks {pooling_file.relative_to(folder)}, which says how to pool")
    pooling = _read(pooling_file)
    modes = [name.removeprefix("pooling_mode_") for name, used in pooling.items() if "_mode_" in name and used]
    mode = "+".join(modes).removesuffix("_tokens").removesuffix("_token") or pooling.get("pooling_mode", "mean")
    if mode not in ("cls", "mean"):
        raise ValueError(f"its pooling is {mode}, and only cls and mean are supported")
    general = _read(folder / "config_sentence_transformers.json")
    prompt = (general.get("prompts") or {}).get(general.get("default_prompt_name")) or ""
    if prompt and not pooling.get("include_prompt", True):
        raise ValueError("it leaves its prompt out of the pooling, which is not supported")
    return Settings(mode, prompt, bool(_read(folder / "sentence_bert_config.json").get("do_lower_case")))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
