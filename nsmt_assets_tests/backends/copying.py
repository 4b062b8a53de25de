"""A task that a tiny model learns in seconds: to copy the source."""

import random
from dataclasses import replace

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.config import EOS, ModelConfig, TrainConfig
from nsmt_assets.backends.native.engine import TrainingJob, load_engine

CPU = Device("cpu", 1)
CONFIG = TrainConfig(
    1, 200, "tokens", 0.01, 20, "linear", 0.1, 0.01, 1.0, patience=50, max_updates=40
)


def sentences(seed, count):
    draw = random.Random(seed)
    return [[*draw.choices(range(3, 9), k=draw.randint(2, 4)), EOS] for _ in range(count)]


def job_for(data, folder, architecture="transformer", dropout=0.1, model=None, **settings):
    folder.mkdir(exist_ok=True)
    config = ModelConfig(architecture, 9, 9, 1, 32, dropout, True, 32, 2, pre_norm=False)
    return TrainingJob(
        replace(config, **model or {}), replace(CONFIG, **settings), data, folder, folder
    )


def train(
    data, folder, architecture="transformer", report=print, device=CPU, engine="torch", **settings
):
    return load_engine(engine).train(
        job_for(data, folder, architecture, **settings), device, report
    )
