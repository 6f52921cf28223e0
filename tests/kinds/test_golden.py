import json

import pytest

from tests.kinds.golden import NAMES, PINNED, current


@pytest.mark.parametrize("name", NAMES)
def test_a_seed_gives_the_items_that_it_always_gave(name):
    """A change here stops users' stored runs from pairing with their new ones."""
    assert current(name) == json.loads(PINNED.read_text())[name]
