"""Pretrained models, by hub name or folder."""

from pathlib import Path

from lib.errors import InputError

FILES = ["config.json", "*token*.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json"]
FILES += ["vocab.*", "merges.txt", "*.model", "model*.safetensors*"]


def model_folder(model: str) -> Path:
    """The folder that holds `model`. It is downloaded once; after that the network is never asked."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    try:
        weights = try_to_load_from_cache(model, "model.safetensors")
        if isinstance(weights, str) and (Path(weights).parent / "config.json").exists():
            return Path(weights).parent
        with disable_progress_bars():
            return Path(snapshot_download(model, allow_patterns=FILES))
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"the model {model!r} is not a folder and could not be downloaded: {cause}") from error


def revision(model: str) -> str:
    """The hub commit of the copy in use, or the name of the user's folder."""
    return model_folder(model).name
