"""The local judge's time, as a ratio to one fp32 pass of its model, one pair at a time.

python -m tests.benchmarks.local_judge_speed PAIRS.jsonl... [--pairs N]
"""

import argparse
import time
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import judges
from judges.local.model import has_bf16
from judges.local.recipes import DEFAULT_MODEL
from tests.benchmarks.local_judge import read_rows


def seconds(work, pairs):
    work(pairs[:1])  # Loading and warming up are not counted.
    # CPU time, so that other work on the machine does not move the ratio.
    started = time.process_time()
    work(pairs)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--pairs", type=int, default=16, help="from each file")
    options = parser.parse_args()
    pairs = [row.pair for path in options.files for row in read_rows(path)[: options.pairs]]
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_MODEL)
    network = AutoModelForSequenceClassification.from_pretrained(DEFAULT_MODEL, dtype=torch.float32)

    @torch.inference_mode()
    def one_pass(pairs):
        for claim, passage in pairs:
            network(
                **tokenizer(passage, claim, truncation=True, max_length=512, return_tensors="pt")
            )

    plain = seconds(one_pass, pairs)
    local = seconds(lambda pairs: list(judges.load("local").judge(pairs)), pairs)
    print(f"{len(pairs)} pairs, {torch.get_num_threads()} threads, bf16: {has_bf16()}")
    print(f"CPU seconds: one pass {plain:.1f}, local {local:.1f}; ratio {local / plain:.2f}")


if __name__ == "__main__":
    main()
