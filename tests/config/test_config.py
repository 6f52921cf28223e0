import pytest

from simplebench import SimplebenchError
from simplebench.config.file import load_config
from simplebench.config.options import RunOptions, as_flag
from simplebench.config.targets import resolve_targets

CONFIG = """
max-tokens = 100
temperature = 0.5
option = {top_k = 5, top_p = 0.5}

[models.hot]
model = "vllm/qwen"
base_url = "http://127.0.0.1:1/v1"
api_key_env = "HOT_KEY"
temperature = 1.0
system = "terse.txt"
option = {top_p = 0.9}
price = {input = 1, output = 2}

[models.plain]
model = "qwen3:8b"
thinking = false
"""


@pytest.fixture
def targets(tmp_path):
    def resolve(text=CONFIG, **options):
        (tmp_path / "terse.txt").write_text("\ufeffBe terse.\n", encoding="utf-8")
        (tmp_path / "c.toml").write_text(text, encoding="utf-8")
        return resolve_targets(RunOptions.parse(options), load_config(tmp_path / "c.toml"))

    return resolve


def test_flags_outrank_a_named_model_which_outranks_the_defaults(targets):
    hot, plain = targets(model=["hot", "plain"], option=["top_k=7"])
    settings = hot.spec.settings
    assert (hot.label, hot.spec.model, settings.system) == ("hot", "vllm/qwen", "Be terse.")
    assert (settings.max_tokens, settings.temperature) == (100, 1.0)
    assert settings.options == {"top_k": 7, "top_p": 0.9}
    assert (plain.spec.model, plain.spec.settings.thinking) == ("ollama/qwen3:8b", "off")
    assert targets(model="hot", temperature=0)[0].spec.settings.temperature == 0


def test_no_model_means_the_embedded_one(targets):
    assert [target.spec.provider for target in targets("")] == ["local"]


def test_a_file_from_notepad_reads_the_same(targets):
    saved = "\ufeff" + CONFIG.replace("\n", "\r\n")
    assert targets(saved, model="hot") == targets(model="hot")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CONFIG, {"model": "hot", "base_url": "http://127.0.0.1:2"}, "to another address"),
        ("", {"model": ["a", "vllm/b"], "base_url": "http://127.0.0.1:2"}, "ollama and vllm"),
        ("", {"model": ["a", "ollama/a"]}, "given twice"),
        ("temprature = 1", {}, "Did you mean 'temperature'"),
        ("level = 11", {}, "level cannot be 11"),
        ("[models.qwen2.5]\nmodel = 'a'", {}, "A name with a dot goes in quotes"),
        ("[models.a]\nmodel = 'a'\nprice = {input = 1}", {}, "models.a.price.output"),
        ("model = ", {}, "not valid TOML"),
        ("", {"system": "absent.txt"}, "Cannot read absent.txt"),
    ],
)
def test_bad_configs_name_the_cause(targets, text, options, message):
    with pytest.raises(SimplebenchError, match=message):
        targets(text, **options)


@pytest.mark.parametrize("line", ["api_key = 'sk-dummy-1'", "api_key_env = 'sk-dummy-1'"])
def test_a_key_in_the_config_is_refused_without_being_shown(targets, line):
    with pytest.raises(SimplebenchError, match="environment variable") as refusal:
        targets(f"[models.a]\nmodel = 'openai/a'\n{line}")
    assert "sk-dummy" not in str(refusal.value)


@pytest.mark.parametrize(
    "option", ["api_key=sk-dummy-1", 'extra_headers={"Authorization": "Bearer sk-dummy-1"}']
)
def test_a_key_among_the_options_is_refused_without_being_shown(option):
    with pytest.raises(SimplebenchError, match="looks like a credential") as refusal:
        RunOptions.parse({"option": [option]})
    assert "sk-dummy" not in str(refusal.value)


def test_option_values_get_their_json_type():
    typed = ["top_k=5", 'stop=["a"]', "name=007", "text=a=b", "mirostat=false"]
    parsed = RunOptions.parse({"option": typed}).option
    assert parsed == {"top_k": 5, "stop": ["a"], "name": "007", "text": "a=b", "mirostat": False}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tag": "../x"}, "--tag cannot be '../x'"),
        ({"shard": "5/4"}, "I from 1 to N"),
        ({"fail_under": 80}, "--fail-under cannot be 80"),
        ({"temperature": float("nan")}, "--temperature"),
        ({"thinking": "hard"}, "'off', 'on', 'low'"),
        ({"option": ["top_k"]}, "KEY=VALUE"),
        ({"concurrency": 0}, "--concurrency cannot be 0"),
    ],
)
def test_bad_flags_are_named_as_flags(given, message):
    with pytest.raises(SimplebenchError, match=message):
        RunOptions.parse(given, as_flag)
