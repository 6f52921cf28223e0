"""The options as typed keywords, so that editors complete them. A test keeps them complete."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from simplebench.records.base import Kind
from simplebench.records.settings import SandboxChoice, Thinking, ToolMode

if TYPE_CHECKING:
    from pandas import DataFrame

File = str | PathLike[str]
Files = File | Sequence[File]
# A model's name, or a function from messages to a reply.
Model = str | Callable[..., Any]
Suites: TypeAlias = "Files | Sequence[Mapping[str, Any]] | DataFrame"


class _Output(TypedDict, total=False):
    no_report: bool
    progress: Literal["auto", "plain", "jsonl", "none"]


class _Connection(_Output, total=False):
    base_url: str
    config: File
    max_cost: float
    minutes: float
    timeout: float
    retries: int


class ResumeKeywords(_Connection, total=False):
    max_requests: int
    engine: Literal["local", "ray"]
    shards: int


class RegradeKeywords(_Output, total=False):
    suite: Suites
    expected: str | Sequence[str]
    ignore: str | Sequence[str]
    plugin: Files
    sandbox: SandboxChoice
    sandbox_image: str
    out: File


class ItemKeywords(TypedDict, total=False):
    items: int
    level: int
    seed: int
    prompt: Files
    expected: str | Sequence[str]
    ignore: str | Sequence[str]
    plugin: Files
    config: File


class _ModelKeywords(_Connection, ItemKeywords, RegradeKeywords, total=False):
    exclude: str | Sequence[str]
    concurrency: int
    max_tokens: int
    context: int
    temperature: float
    thinking: Thinking | bool
    system: File
    schema: File | bool
    option: Mapping[str, Any] | Sequence[str]
    vary: Mapping[str, Sequence[Any]] | str | Sequence[str]
    tool_mode: ToolMode
    single_shot: bool
    logprobs: bool
    prompt_cache: bool
    price: Mapping[str, float]
    judge: Model
    alpha: float
    margin: float
    tag: str
    no_artifact: bool


class DuelKeywords(_ModelKeywords, total=False):
    trials: int


class PickKeywords(_ModelKeywords, total=False):
    all: bool
    for_: str | Sequence[str]
    max_requests: int
    max_memory: float | str
    max_latency: float | str


class RunKeywords(DuelKeywords, ResumeKeywords, total=False):
    all: bool
    sequence: File | bool
    skip: int
    kinds: Kind | Sequence[Kind]
    shard: str
    baseline: File
    fail_under: float
    max_slowdown: float
    max_drift: float
    rate: float
    max_open: int
    slo: str | Sequence[str] | Mapping[str, str | float]
    input_tokens: int
    output_tokens: int
    graded_items: int
    strict: bool
    allow_unpaired: bool
    llama_server: bool
    llamagputop: bool
    test_all: bool
    coding_lite: bool
    thinking_max: bool
    research_live: bool
