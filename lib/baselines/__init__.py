"""The paper's baselines, plain baselines and peers. The method NAME is the class `LINKER` of the module NAME."""

from importlib.util import find_spec
from typing import Any

from conceptlink import linking


def linker(method: str, **settings: Any) -> linking.Linker:
    """Any method by name, ours included, not yet fitted."""
    here = method.isidentifier() and find_spec(f"{__name__}.{method}")
    return linking.linker(method, __name__ if here else linking.__name__, **settings)
