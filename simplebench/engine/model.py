"""A model's provider, server facts and prices, which the runs of one command share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import takewhile

from simplebench.config.targets import Target
from simplebench.engine.features import check_takes_schema
from simplebench.engine.limits import ASSUMED_MAX_TOKENS, RequestLimit, reply_limit
from simplebench.errors import IncompleteError, SimplebenchError
from simplebench.providers.base import ModelSpec
from simplebench.providers.faults import BadSetting, ProviderError
from simplebench.providers.prices import rates_for
from simplebench.providers.redact import redact
from simplebench.providers.registry import open_provider
from simplebench.records.messages import Message
from simplebench.records.results import Result
from simplebench.records.runs import ServerInfo
from simplebench.records.settings import Selection

CONTEXT_FOR_THINKING = 16_000


def as_user_error(fault: ProviderError) -> SimplebenchError:
    error_type = SimplebenchError if isinstance(fault, BadSetting) else IncompleteError
    return error_type(redact(str(fault)))


@contextmanager
def faults_as_user_errors() -> Iterator[None]:
    try:
        yield
    except ProviderError as fault:
        raise as_user_error(fault) from None


class SentPrompts:
    """The prompts that a server may still have in its cache."""

    def __init__(self) -> None:
        self._keys: set[int] = set()

    def note(self, exchange: Sequence[Message]) -> bool:
        """Remember an exchange's first request, and return whether it was sent before."""
        first_request = takewhile(lambda message: not message.finish, exchange)
        key = hash(tuple((one.content, *(i.sha256 for i in one.images)) for one in first_request))
        known = key in self._keys
        self._keys.add(key)
        return known

    def clear(self) -> None:
        self._keys.clear()


class DraftTokens:
    """Counts the tokens that speculative decoding drafted and accepted."""

    _drafted = _accepted = 0

    def add(self, result: Result) -> None:
        for attempt in result.attempts:
            if (sent := attempt.server) and sent.draft_tokens and sent.draft_accepted is not None:
                self._drafted += sent.draft_tokens
                self._accepted += sent.draft_accepted

    def accepted_percent(self) -> float | None:
        return 100 * self._accepted / self._drafted if self._drafted else None

    def clear(self) -> None:
        self._drafted = self._accepted = 0


class Model:
    def __init__(self, target: Target, *, capped: bool = False) -> None:
        """`capped`: the command has `--max-cost`, so the cost of a request must be bounded."""
        self.rates = rates_for(target.spec)
        self.server = ServerInfo()
        self.sent_prompts = SentPrompts()
        self.requests = RequestLimit()
        self.drafts = DraftTokens()
        self.checked = False
        self.lacks_logprobs = False
        # The model of `--judge`.
        self.judge: Model | None = None
        self.loaded_by_us = False
        self._capped = capped
        self._limit_assumed = False
        self.target = self._with_reply_limit(target) if capped else target
        self.settings = self.target.spec.settings
        with faults_as_user_errors():
            self.provider = open_provider(self.target.spec)

    def try_switch_to(self, target: Target) -> bool:
        """Switch to `target` if the open provider can serve it, and return whether it can."""
        target = self._with_reply_limit(target) if self._capped else target
        if _provider_spec(target) != _provider_spec(self.target):
            return False
        self.target, self.settings = target, target.spec.settings
        return True

    def _with_reply_limit(self, target: Target) -> Target:
        if self.rates is None:
            raise unknown_price(target)
        if reply_limit(target.spec.settings, self.rates):
            return target
        self._limit_assumed = True
        settings = target.spec.settings.model_copy(update={"max_tokens": ASSUMED_MAX_TOKENS})
        return replace(target, spec=replace(target.spec, settings=settings))

    async def check(self) -> None:
        """Raise an error within seconds if the server, key, model or a setting cannot be used."""
        with faults_as_user_errors():
            self.server = await self.provider.describe()
            if (schema := self.settings.response_schema) and schema.definition:
                check_takes_schema(self.target.spec, self.server)
        if self.judge and not self.judge.checked:
            try:
                await self.judge.check()
            except SimplebenchError as error:
                raise type(error)(f"--judge {self.judge.target.name}: {error}") from None
        self.lacks_logprobs = self.settings.logprobs and not self.server.logprobs
        if self.lacks_logprobs:
            raise SimplebenchError(
                f"{self.target.name} gives no log-probabilities. Leave --logprobs out; "
                "`simplebench compare` still reports which replies changed."
            )
        self.checked = True

    def check_same_weights(self, before: ServerInfo) -> None:
        for name in ("digest", "weights_file", "parameter_size", "quantization"):
            old, new = getattr(before, name), getattr(self.server, name)
            if old and new and old != new:
                raise SimplebenchError(
                    f"The model's {name} was {old[:40]} and is {new[:40]} now, so old and new "
                    "results cannot be mixed. Restore the model, or start a new run."
                )

    async def load(self) -> None:
        load_ms = await self.provider.load()
        self.loaded_by_us |= load_ms is not None
        if self.server.loaded is not None:
            await self.refresh_server_info()
        self.server = self.server.model_copy(update={"load_ms": load_ms})

    async def refresh_server_info(self) -> None:
        """Ask again for facts that a server has only for a loaded model, such as its context."""
        with suppress(ProviderError):
            now = await self.provider.describe()
            known = {name: value for name, value in now if value is not None}
            self.server = self.server.model_copy(update=known)

    async def unload(self) -> bool:
        """Unload the model, and return whether the server confirmed it."""
        self.loaded_by_us = False
        with suppress(ProviderError):
            if await self.provider.unload():
                self.sent_prompts.clear()
                self.server = self.server.model_copy(update={"loaded": False, "load_ms": None})
                return True
        return False

    def warnings(self) -> Iterator[str]:
        server, label = self.server, self.target.name
        thinks = server.thinking and self.settings.thinking != "off"
        if thinks and server.context and server.context < CONTEXT_FOR_THINKING:
            yield (
                f"{label} is a thinking model with only {server.context:,} tokens of context, so "
                "replies may be cut off. Give it 16k or more (on Ollama: --context 16384)."
            )
        if server.gpu_fraction and server.gpu_fraction < 1:
            yield (
                f"Only {min(server.gpu_fraction, 0.99):.0%} of {label} is on the GPU, which slows "
                "it down. A smaller quantisation or --context may fit whole."
            )
        if server.slots and server.slots < self.settings.concurrency:
            yield (
                f"The server takes {server.slots} requests at once, fewer than --concurrency "
                f"{self.settings.concurrency}, so first-token times include waiting in its queue."
            )
        if self.settings.output_tokens and not server.ignores_eos:
            yield (
                f"{label} may end its replies early, so --output-tokens is only an upper limit. "
                "If its server takes ignore_eos, add --option ignore_eos=true."
            )
        if self._limit_assumed:
            yield (
                f"--max-cost needs a bound on each reply, so those of {label} are limited to "
                f"{ASSUMED_MAX_TOKENS:,} tokens. Set another with --max-tokens."
            )


def _provider_spec(target: Target) -> ModelSpec:
    """Return the spec without the settings that a provider does not keep between requests."""
    unused = dict.fromkeys([*Selection.model_fields, "prompt_cache"])
    settings = target.spec.settings.model_copy(update=unused)
    return replace(target.spec, settings=settings)


def unknown_price(target: Target) -> SimplebenchError:
    line = "price = {input = 1.25, output = 10.0}"
    fix = f"Add `{line}` to [models.{target.name}] in {target.config}"
    if target.config is None:
        section = f'[models.mine] with `model = "{target.spec.model}"` and `{line}`'
        fix = f"Add {section} to simplebench.toml and use --model mine"
    if target.spec.self_hosted:
        return SimplebenchError(
            f"--max-cost needs the price of {target.name}, which runs on your own hardware and is "
            f"not billed. Leave --max-cost out. To count a cost of your own: {fix}."
        )
    return SimplebenchError(
        f"--max-cost needs the price of {target.name}, which is unknown. {fix} (dollars for a "
        "million tokens). List prices come with the 'litellm' extra."
    )
