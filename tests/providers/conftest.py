import pytest

from simplebench.providers.registry import open_provider


@pytest.fixture
async def opened():
    """Opens providers, and closes them after the test."""
    providers = []

    def open_one(spec):
        providers.append(open_provider(spec))
        return providers[-1]

    yield open_one
    for provider in providers:
        await provider.close()
