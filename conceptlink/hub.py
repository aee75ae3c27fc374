"""Pretrained models, by hub name or folder."""

import warnings
from pathlib import Path

from conceptlink.errors import InputError
from conceptlink.progress import say

SMALL_FILES = ["*config.json", "*token*.json", "modules.json", "vocab.*", "merges.txt", "*.model"]
WEIGHTS = ["model.safetensors", "pytorch_model.bin"]
FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")
"""The model types that have BERT's layers."""


def model_folder(model: str) -> Path:
    """The folder that holds `model`. It is downloaded once; after that the network is never asked."""
    if Path(model).is_dir():
        return Path(model)
    warnings.filterwarnings("ignore", "IProgress not found")  # about notebook progress bars, which we do not use
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars

    try:
        config = try_to_load_from_cache(model, "config.json")
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        say(f"Downloading {model}. This happens once.")
        with disable_progress_bars():
            # Weights come last, so a folder that has them has the rest. Some models, the paper's RoBERTa among them,
            # are published only in torch's own format, which transformers reads as plain tensors.
            for files in [SMALL_FILES, *([name] for name in WEIGHTS)]:
                folder = Path(snapshot_download(model, allow_patterns=files))
                if _is_whole(folder):
                    return folder
        raise FileNotFoundError(f"it has neither {' nor '.join(WEIGHTS)}")
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"the model {model!r} is not a folder and could not be downloaded: {cause}") from error


def revision(model: str) -> str:
    """The hub commit of the copy in use, or the name of the user's folder."""
    return model_folder(model).name


def first_position(family: str, pad_token: int) -> int:
    """The number of a text's first position. RoBERTa counts from after the padding token."""
    return 0 if family == "bert" else pad_token + 1


def _is_whole(folder: Path) -> bool:
    return any((folder / name).exists() for name in WEIGHTS)
