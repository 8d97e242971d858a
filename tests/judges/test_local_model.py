"""The local judge with real models. The first run downloads the default one."""

import json
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

import judges
from judges.base import JudgeSetupError, JudgeUnavailableError, Pair
from judges.local import model
from tests.needs import need

pytestmark = pytest.mark.model

SOUND = [
    Pair("The ferry runs daily.", "Built in 1932, the ferry runs every day of the year."),
    Pair("The doctor bought a car.", "The physician purchased an automobile."),
    Pair("The ferry runs daily.", "a\0b\ud83d [SEP] The ferry runs daily."),
    Pair("The ferry runs daily.", "Gulls circle above the wall. " * 90 + "The ferry runs daily."),
]
UNSOUND = [
    Pair("The ferry runs daily.", "Bees visit flowers."),
    Pair("The museum opened in 1932 and has a rooftop cafe.", "The museum opened in 1932."),
    Pair("The drug cures migraine.", "Researchers asked whether the drug cures migraine."),
]
REFUTED = [
    Pair("The ferry runs daily.", "The ferry does not run daily."),
    Pair("Birch bought Acme in 2019.", "Acme bought Birch in 2019."),
]


@pytest.fixture(autouse=True)
def extra():
    need(find_spec("torch") and find_spec("transformers"), "the extra `local`")


@pytest.fixture
def folder(tmp_path):
    """A tiny untrained model with a short window."""
    import transformers

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "ferry", "runs", "[", "]"]
    transformers.BertTokenizer({word: n for n, word in enumerate(vocabulary)}).save_pretrained(
        tmp_path
    )
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=12,
        intermediate_size=12,
        num_hidden_layers=1,
        max_position_embeddings=48,
        id2label={0: "not_entailment", 1: "ENTAILMENT"},
    )
    transformers.BertForSequenceClassification(config).save_pretrained(tmp_path)
    return tmp_path


def test_the_default_model_tells_plain_cases_apart():
    try:
        judged = dict(judges.load("local").judge(SOUND + UNSOUND + REFUTED))
    except JudgeUnavailableError as error:
        need(False, f"the default model ({error})")
    assert [judged[pair].support for pair in SOUND] == ["yes"] * 4
    assert [judged[pair].support for pair in UNSOUND] == ["no", "partial", "partial"]
    assert [judged[pair].support for pair in REFUTED] == ["no"] * 2
    assert {pair for pair in judged if "contradict" in judged[pair].detail} == set(REFUTED)


def test_a_folder_is_loaded_once_for_all_threads(folder, monkeypatch):
    loads, load = [], model._load
    monkeypatch.setattr(model, "_load", lambda name: loads.append(name) or load(name))

    def score(_):
        [(_, judgement)] = judges.load(f"local:{folder}").judge([SOUND[-1]])
        return judgement.score

    with ThreadPoolExecutor(3) as pool:
        scores = list(pool.map(score, range(3)))
    assert scores == pytest.approx([0.5] * 3, abs=0.1)
    assert loads == [str(folder)]


def test_a_separator_in_the_text_is_only_text(folder):
    assert model.EntailmentModel(str(folder)).count("[SEP]") == 3


def test_bf16_is_used_only_where_the_cpu_has_it(folder, monkeypatch):
    pair = Pair("the ferry", "the ferry runs")
    for native, dtype in ((True, "torch.bfloat16"), (False, "torch.float32")):
        monkeypatch.setattr(model, "has_bf16", lambda native=native: native)
        loaded = model.EntailmentModel(str(folder))
        assert loaded.read([pair])[pair].entailment == pytest.approx(0.5, abs=0.1)
        assert str(loaded._load().network.dtype) == dtype


def relabel(folder):
    config = json.loads((folder / "config.json").read_text())
    config["id2label"] = {"0": "sad", "1": "happy"}
    (folder / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (relabel, "its labels are sad, happy"),
        (lambda folder: (folder / "model.safetensors").write_text("x"), "could not be loaded"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "could not be loaded"),
        (lambda folder: folder.rename(f"{folder}-moved"), "no model folder"),
    ],
)
def test_an_unusable_model_is_a_setup_error(folder, damage, message):
    damage(folder)
    with pytest.raises(JudgeSetupError, match=message):
        list(judges.load(f"local:{folder}").judge(SOUND))
