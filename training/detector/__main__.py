"""Train the learned detector. data/detector/README.md lists the data that it needs."""

import argparse
import random
from itertools import chain, count, islice
from pathlib import Path

import torch

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.subjects.detection.learned import WEIGHTS
from nsmt_assets.subjects.detection.network import Network, Shape
from nsmt_assets.subjects.detection.weights import load_network, save_weights
from training.detector.fitting import batches, fit
from training.detector.mixture import MIXTURE, lessons


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.detector", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the shipped weights")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--updates", type=int, default=6200)
    parser.add_argument(
        "--resume", type=int, default=0, metavar="UPDATE", help="the last one that was printed"
    )
    parser.add_argument("--share", type=float, default=1.0, help="of the data, for a trial")
    parser.add_argument("--depth", type=int, default=Shape.depth, help="the encoder's layers")
    parser.add_argument(
        "--threads", type=int, default=1, help="more are faster, and round otherwise"
    )
    args = parser.parse_args()
    if lacking := [
        name for own in MIXTURE.values() for name in own if not any(args.data.glob(name))
    ]:
        parser.error(f"{args.data} lacks {', '.join(lacking)}.")

    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    found = [one for code in MIXTURE for one in lessons(args.data, code, args.seed, args.share)]
    torch.manual_seed(args.seed)
    draw = random.Random(args.seed)
    unfinished = args.out.with_suffix(".unfinished")
    if args.resume:
        network = load_network(unfinished, merged=False)
    else:
        network = Network(ENCODER.load(args.depth), Shape(args.depth))
    args.out.parent.mkdir(parents=True, exist_ok=True)
    passes = chain.from_iterable(batches(found, draw) for _ in count())
    ordered = list(islice(passes, args.updates))
    fit(network, ordered, draw, lambda: save_weights(network, unfinished), args.resume)
    unfinished.replace(args.out)


if __name__ == "__main__":
    main()
