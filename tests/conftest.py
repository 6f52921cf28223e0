import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# No test may use the developer's own servers or keys.
for variable in list(os.environ):
    if variable.startswith(("OLLAMA_", "OPENAI_", "OPENROUTER_", "AWS_", "DOCKER_", "RAY_ADDRESS")):
        del os.environ[variable]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    # Nothing can listen here, so `--sandbox auto` finds no container engine.
    DOCKER_HOST=f"unix://{os.devnull}/no-engine.sock",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    no_proxy="127.0.0.1,localhost",
)


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """A fresh working folder, and retries without a wait."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("simplebench.runner.pacing.FIRST_WAIT_S", 0.001)
    return tmp_path
