"""Trains a small transformer for the Python leaderboard, and saves its own timings as JSON.

Usage: model.py (plain | shapes | stacks) REPORT. The last two run torch.profiler around the steps.
"""

import contextlib
import json
import sys
import time

import torch
from torch import nn

STEPS = 200


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
    model = nn.Sequential(nn.Embedding(100, 32), nn.TransformerEncoder(layer, 2), nn.Linear(32, 100))
    optimizer = torch.optim.Adam(model.parameters())
    tokens = torch.randint(100, (4, 16))

    def step() -> float:
        start = time.perf_counter()
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten()).backward()
        optimizer.step()
        return time.perf_counter() - start

    for _ in range(5):
        step()
    theirs = torch.profiler.profile(record_shapes=True, with_stack=sys.argv[1] == "stacks")
    with contextlib.nullcontext() if sys.argv[1] == "plain" else theirs:
        steps = [step() for _ in range(STEPS)]
        ended = time.monotonic()
    if sys.argv[1] != "plain":
        theirs.export_chrome_trace("profile")
    with open(sys.argv[2], "w") as report:
        json.dump({"step": steps, "ended": [ended]}, report)


if __name__ == "__main__":
    main()
