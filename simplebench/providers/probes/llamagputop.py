"""`--llamagputop`: the latest snapshot of that monitor."""

from typing import Any

from simplebench.providers.faults import Fatal
from simplebench.providers.http import Endpoint
from simplebench.providers.probes.llama_server import model_name
from simplebench.providers.storable import amount, dig, label
from simplebench.records.runs import PROBED_CONFIG, PROBED_STATS


async def read_llamagputop(server: Endpoint) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its share of the config and of the statistics."""
    root = server.url.path.rstrip("/").removesuffix("/stats")
    reply = await server.fetch(server.at(f"{root}/stats"))
    name = dig(reply, "model") or dig(reply, "llama", "model") or dig(reply, "modelConfig", "model")
    config = {key: _plain(dig(reply, "modelConfig", key)) for key in PROBED_CONFIG}
    config["model"] = model_name(name)
    stats: dict[str, Any] = {key: amount(dig(reply, "modelStats", key)) for key in PROBED_STATS}
    stats["reasoning"] = label(dig(reply, "modelStats", "reasoning"))
    # Some versions give a share and others a percentage, which is what is stored.
    if (accepted := stats["draft-accepted-p"]) and accepted <= 1:
        stats["draft-accepted-p"] = round(accepted * 100, 6)
    if all(value is None for value in (config | stats).values()):
        raise Fatal(f"{server.address} gave no modelConfig or modelStats. Check llamagputop_url.")
    return config, stats


def _plain(value: Any) -> Any:
    is_number = isinstance(value, int) or amount(value) is not None
    return value if is_number else label(value)
