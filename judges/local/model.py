"""An entailment model. Only this module touches torch, and only once there is a pair to read."""

import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from judges.base import JudgeError, JudgeSetupError, JudgeUnavailableError, Pair

INSTALL_HINT = "The local judge needs its extra: pip install 'reviewqueue[local]'"
LONGEST_INPUT = 512  # Tokens. Attention grows with the square of it.
BATCH_TOKENS = 1024

_ENTAILS = {"entailment", "entailed", "supported", "supports", "consistent"}
_CONTRADICTS = {"contradiction", "contradicted", "refuted", "refutes"}
_loading = threading.Lock()  # transformers changes process-wide state while it loads.


class Reading(NamedTuple):
    """What the model makes of one pair, as probabilities."""

    entailment: float
    contradiction: float  # 0 from a model with no such label.
    tokens: int


@dataclass(frozen=True, slots=True)
class _Loaded:
    tokenizer: Any
    network: Any
    entails: list[int]
    contradicts: list[int]


class EntailmentModel:
    def __init__(self, name: str) -> None:
        self.name = name
        # One caller at a time: tokenizers are not thread-safe, and a batch uses every core.
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None

    def room(self) -> int:
        """Say how many tokens a claim and a passage may have together."""
        with self._lock:
            loaded = self._load()
            positions = getattr(loaded.network.config, "max_position_embeddings", LONGEST_INPUT)
            longest = min(LONGEST_INPUT, loaded.tokenizer.model_max_length, positions)
            return int(longest - loaded.tokenizer.num_special_tokens_to_add(pair=True))

    def count(self, text: str) -> int:
        with self._lock:
            return len(self._load().tokenizer.tokenize(text, verbose=False))

    def read(self, pairs: Sequence[Pair]) -> dict[Pair, Reading]:
        """Read pairs that each fit in `room()`, in batches of like length."""
        lengths = {pair: self.count(pair.claim) + self.count(pair.passage) for pair in pairs}
        readings: dict[Pair, Reading] = {}
        for batch in batches(lengths):
            with self._lock:
                readings.update(zip(batch, _read(self._load(), batch), strict=True))
        return readings

    def _load(self) -> _Loaded:
        if self._loaded is None:
            with _loading:
                self._loaded = _load(self.name)
        return self._loaded


def batches(lengths: dict[Pair, int]) -> Iterator[list[Pair]]:
    batch: list[Pair] = []
    for pair in sorted(lengths, key=lengths.__getitem__):
        padded = lengths[pair] * (len(batch) + 1)
        padding = padded - lengths[pair] - sum(lengths[other] for other in batch)
        if batch and (padded > BATCH_TOKENS or padding > BATCH_TOKENS // 10):
            yield batch
            batch = []
        batch.append(pair)
    if batch:
        yield batch


def has_bf16() -> bool:
    """Say whether the CPU computes in bfloat16 itself.

    Emulated, it is many times slower than fp32.
    """
    import torch

    if hasattr(torch.cpu, "get_capabilities"):
        capabilities = torch.cpu.get_capabilities()
        return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
    return bool(torch.cpu._is_avx512_bf16_supported())


def _read(loaded: _Loaded, batch: list[Pair]) -> list[Reading]:
    import torch

    passages, claims = [pair.passage for pair in batch], [pair.claim for pair in batch]
    inputs = loaded.tokenizer(passages, claims, padding=True, return_tensors="pt")
    with torch.inference_mode():
        rows = loaded.network(**inputs).logits.float().softmax(-1)
    return [
        Reading(float(row[loaded.entails].sum()), float(row[loaded.contradicts].sum()), int(tokens))
        for row, tokens in zip(rows, inputs["attention_mask"].sum(-1), strict=True)
    ]


def _load(name: str) -> _Loaded:
    try:
        tokenizer, network = _find(name)
    except JudgeError:
        raise
    except ImportError as error:
        raise JudgeSetupError(f"{INSTALL_HINT} ({error})") from error
    except Exception as error:  # A damaged or foreign model fails in many libraries' own ways.
        raise _load_error(name, error) from error
    labels = {index: str(label).lower() for index, label in network.config.id2label.items()}
    entails = [index for index, label in labels.items() if label in _ENTAILS]
    if not entails or len(labels) < 2:
        raise JudgeSetupError(
            f"{name} is not an entailment model: its labels are {', '.join(labels.values())}. "
            "`id2label` in its config.json must name `entailment` or `supported`, and another."
        )
    contradicts = [index for index, label in labels.items() if label in _CONTRADICTS]
    return _Loaded(tokenizer, network, entails, contradicts)


def _find(name: str) -> tuple[Any, Any]:
    """Return a folder, or the copy from an earlier download, or else the model hub's."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        return _open(str(folder), download=False)
    if folder.is_absolute() or name.startswith("."):
        raise JudgeSetupError(f"There is no model folder {name}.")
    try:
        return _open(name, download=False)
    except (OSError, ValueError):
        print(f"Downloading the model {name}. This happens once.", file=sys.stderr, flush=True)
        return _open(name, download=True)


def _open(name: str, *, download: bool) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer
    from transformers.utils import logging

    options = {"local_files_only": not download, "trust_remote_code": False}
    bars_were_on = logging.is_progress_bar_enabled()
    if not download:
        logging.disable_progress_bar()
    try:
        dtype = torch.bfloat16 if has_bf16() else torch.float32
        network = AutoModelForSequenceClassification.from_pretrained(name, dtype=dtype, **options)
        # Split, so that "[SEP]" in a passage is text and not the end of the passage.
        tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True, **options)
    finally:
        if bars_were_on:
            logging.enable_progress_bar()
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 2:
        raise OSError("Its tokenizer files are missing.")  # transformers makes up an empty one.
    return tokenizer, network.eval()


def _load_error(name: str, error: BaseException) -> JudgeError:
    said = str(error).strip().partition("\n")[0]
    if _is_outage(error):
        return JudgeUnavailableError(
            f"The model {name} could not be downloaded. Without a network, copy it here and "
            f"name the judge local:FOLDER. {said}"
        )
    return JudgeSetupError(f"The model {name} could not be loaded. Check its name. {said}")


def _is_outage(error: BaseException | None) -> bool:
    """Look down the chain of causes, since transformers turns them all into `OSError`."""
    while error:
        if status := getattr(getattr(error, "response", None), "status_code", None):
            return bool(status == 429 or status >= 500)
        # By name, because the hub's HTTP library differs between its versions.
        kinds = {kind.__name__ for kind in type(error).__mro__}
        if kinds & {"TransportError", "ConnectionError", "TimeoutError"}:
            return True
        error = error.__cause__
    return False
