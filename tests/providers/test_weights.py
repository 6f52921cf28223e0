"""Which of a model's files the embedded provider downloads."""

import sys
from types import SimpleNamespace

import pytest

from simplebench.providers.faults import Fatal
from simplebench.providers.local.weights import find_weights

NEEDED = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A mirror that serves files by name, and cannot list a snapshot."""

    def snapshot_download(name, allow_patterns, local_files_only=False):
        if not local_files_only:
            raise OSError("404 Not Found")
        return tmp_path

    def hf_hub_download(name, file):
        hub.downloaded.append(file)
        (tmp_path / file).touch()
        return tmp_path / file

    def model_info(name):
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=file) for file in hub.files])

    hub = SimpleNamespace(
        downloaded=[],
        errors=SimpleNamespace(HFValidationError=ValueError, RepositoryNotFoundError=KeyError),
        snapshot_download=snapshot_download,
        hf_hub_download=hf_hub_download,
        model_info=model_info,
    )
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    return hub


def test_only_the_needed_files_are_downloaded_and_only_once(hub, tmp_path):
    logs = ["all_results.json", "trainer_state.json"]
    hub.files = ["README.md", "onnx/config.json", "pytorch_model.bin", *logs, *NEEDED]
    assert find_weights("maker/model") == find_weights("maker/model") == tmp_path
    assert hub.downloaded == NEEDED


@pytest.mark.parametrize("files", [["model.gguf"], ["config.json", "pytorch_model.bin"]])
def test_a_model_without_safetensors_is_refused(hub, files):
    hub.files = files
    with pytest.raises(Fatal, match="lacks"):
        find_weights("maker/model")
