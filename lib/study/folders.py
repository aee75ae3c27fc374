"""Where the study's products go."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def output_root() -> Path:
    """The checkout, unless `run_all.sh` has named an ignored folder for another profile's products."""
    return Path(os.environ.get("CONCEPTLINK_OUT", ROOT))
