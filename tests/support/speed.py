"""A pytest plugin that makes a whole run quick. It is loaded before Quoth is."""

import gc
import os

import pytest
from slipcover import pytest_plugin as slipcover

SLOWEST = ("tests/plugins/test_recipes.py",)
"""Files that go first, so that no worker is left alone with one at the end."""

# The cores are taken by other tests, so the spare threads of NumPy and llama-server would only spin.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

# SlipCover doesn't pass `immediate` on to workers. Without it, each hot line sets off a search of every module.
if slipcover._slipcover_instance:
    slipcover._slipcover_instance.immediate = True


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays to the end, so the garbage collector need never look at it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    places = {name: at for at, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: places.get(item.nodeid.partition("::")[0], len(places)))
