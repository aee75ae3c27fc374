import os
import tempfile

import pytest

# Tests never read or fill the user's cache of embeddings and downloads.
CACHE = tempfile.TemporaryDirectory(prefix="conceptlink-tests-")
os.environ["CONCEPTLINK_CACHE"] = CACHE.name


@pytest.fixture(scope="session")
def course():
    from lib.datasets import load_bank

    return load_bank("course")


@pytest.fixture(scope="session")
def kinds():
    """Each kind of run by its task, those that a notebook defines included."""
    from lib.study.runner.notebooks import Notebook

    return {run.task: type(run) for notebook in Notebook.all() for run in notebook.runs({})}
