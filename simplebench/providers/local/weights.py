"""Finds or downloads a model's files, and reads what they say of it."""

import contextlib
import errno
import json
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from simplebench.providers.faults import Fatal, Unreachable
from simplebench.providers.refusals import one_line
from simplebench.providers.storable import dig

# Other JSON files, such as training logs, can be large, and some mirrors lack them.
FILES = [
    *("*config.json", "*token*.json", "vocab.json", "chat_template.json", "merges.txt"),
    *("*.safetensors", "*.safetensors.index.json", "*.jinja"),
]


def find_weights(name: str) -> Path:
    own = Path(name).expanduser()
    folder = own if own.is_dir() else _from_hub(name)
    if folder is None or not _is_complete(folder):
        raise Fatal(f"{name} lacks config.json, a tokenizer or its weights as *.safetensors.")
    return folder.resolve()


def _from_hub(name: str) -> Path | None:
    from huggingface_hub import errors, snapshot_download

    try:
        # Try the cache first, so that a second run needs no network and shows no progress bar.
        with contextlib.suppress(OSError):
            cached = Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
            if _is_complete(cached):
                return cached
        return _download(name)
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        raise Fatal(
            f"'{name}' is neither a folder nor a Hugging Face model that you may read. "
            "Check the name; a gated model needs HF_TOKEN."
        ) from None
    except Exception as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            raise Fatal(
                f"Cannot save {name}: {one_line(str(error))}. "
                "Set HF_HOME to a writable folder with enough free space."
            ) from None
        # The errors of its HTTP library come through, and that differs between its versions.
        raise Unreachable(f"Cannot download {name}: {one_line(str(error))}") from None


def _download(name: str) -> Path | None:
    """Fetch each file by name. `snapshot_download` needs a listing that some mirrors lack."""
    from huggingface_hub import hf_hub_download, model_info

    listed = [file.rfilename for file in model_info(name).siblings or ()]
    wanted = [file for file in listed if "/" not in file and any(fnmatch(file, p) for p in FILES)]
    paths = [hf_hub_download(name, file) for file in wanted]
    return Path(paths[0]).parent if paths else None


def _is_complete(folder: Path) -> bool:
    """Checks for every file, because an interrupted download leaves only some of them."""
    shards = dig(read_json(folder / "model.safetensors.index.json"), "weight_map") or {}
    needed = {"config.json", "tokenizer.json", "tokenizer_config.json", *shards.values()}
    return any(folder.glob("*.safetensors")) and all((folder / one).exists() for one in needed)


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def chat_template(folder: Path) -> str:
    own_file = folder / "chat_template.jinja"
    if own_file.exists():
        return own_file.read_text(encoding="utf-8", errors="replace")
    # Vision models often keep it in the second file.
    files = ("tokenizer_config.json", "chat_template.json")
    templates = (dig(read_json(folder / name), "chat_template") for name in files)
    return str(next(filter(None, templates), ""))


def downloaded_models() -> list[str]:
    from huggingface_hub import errors, scan_cache_dir

    try:
        return sorted(repo.repo_id for repo in scan_cache_dir().repos if repo.repo_type == "model")
    except errors.CacheNotFound:
        return []
