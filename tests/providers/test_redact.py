from dataclasses import replace

import pytest

from simplebench.providers import faults
from simplebench.providers.redact import MARK, public_url, redact, remember
from tests.support.servers import Fault, serve
from tests.support.servers.asking import asking

KEY = "sk-proj-Ab1/Cd2+Ef3Gh4Ij5Kl6"


@pytest.mark.parametrize(
    "echo",
    [KEY, "sk-proj-Ab1%2FCd2%2BEf3Gh4Ij5Kl6", "sk-proj-********5Kl6", "sk-...5Kl6", KEY[:20]],
)
def test_every_echo_of_a_key_is_removed(echo):
    remember(KEY)
    assert redact(f"Bad key: {echo}. Wait... retry") == f"Bad key: {MARK}. Wait... retry"


@pytest.mark.parametrize(
    "url", ["http://u:p@h:1/v1?key=k#f", "http://u:p@ss@h:1/v1", "http://u:p/w@h:1/v1"]
)
def test_a_public_url_has_no_credentials(url):
    assert public_url(url) == "http://h:1/v1"


async def test_credentials_in_an_address_are_sent_but_never_shown(opened):
    with serve("openai", Fault(400, "no pass-4711 or query-4712 \x1b[2J")) as server:
        url = server.base_url.replace("//", "//someone:pass-4711@") + "?key=query-4712"
        provider = opened(replace(server.spec(), base_url=url))
        assert (await provider.describe()).address == server.base_url
        with pytest.raises(faults.Rejected) as raised:
            await provider.chat(asking())
    assert server.requests[0].query == {"key": "query-4712"}
    assert server.requests[0].headers["authorization"].startswith("Basic ")
    assert "-471" not in str(raised.value) and "\x1b" not in str(raised.value)
