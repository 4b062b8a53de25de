# The presets behind `size`. Changing a value here makes the checkpoints of that size stale.
tiny:
  vocabulary_size: 4000
  training:
    batch_size: 1000
    batch_unit: tokens
    warmup_updates: 200
    schedule: linear
    label_smoothing: 0.1
    weight_decay: 0.05
    clip_norm: 1.0
    patience: 10
    max_epochs: 12
    max_minutes: 15
  lstm:
    model: {layers: 1, width: 128, dropout: 0.15, share_embeddings: true, input_feeding: false}
    training: {learning_rate: 0.004}
  transformer:
    model:
      {layers: 1, width: 128, feed_forward: 384, heads: 4, dropout: 0.05, share_embeddings: true,
       pre_norm: false}
    training: {learning_rate: 0.003}

small:
  vocabulary_size: 8000
  training:
    batch_size: 3000
    batch_unit: tokens
    warmup_updates: 800
    schedule: linear
    label_smoothing: 0.1
    weight_decay: 0.05
    clip_norm: 1.0
    patience: 10
    max_epochs: 30
    max_minutes: 240
  lstm:
    model: {layers: 2, width: 256, dropout: 0.2, share_embeddings: true, input_feeding: false}
    training: {learning_rate: 0.002}
  transformer:
    model:
      {layers: 3, width: 256, feed_forward: 1024, heads: 4, dropout: 0.1, share_embeddings: true,
       pre_norm: false}
    training: {learning_rate: 0.001}

# The thesis's section 5.2, with the optimiser's settings from its author's README.
thesis:
  vocabulary_size: 32000
  training:
    batch_size: 64
    batch_unit: sentences
    learning_rate: 0.0005
    warmup_updates: 4000
    schedule: inverse_sqrt
    label_smoothing: 0.1
    weight_decay: 0.0001
    clip_norm: 0.0
    patience: 25
  lstm:
    model: {layers: 2, width: 256, dropout: 0.2, share_embeddings: false, input_feeding: true}
  transformer:
    model:
      {layers: 6, width: 512, feed_forward: 1024, heads: 4, dropout: 0.3, share_embeddings: false,
       pre_norm: false}

# The best recipe that was found for a few minutes of a CPU. docs/speed.md describes it.
quick:
  vocabulary_size: 4000
  training:
    batch_size: 900
    batch_unit: tokens
    optimiser: muon
    averaged: true
    warmup_updates: 50
    schedule: linear
    label_smoothing: 0.1
    weight_decay: 0.05
    clip_norm: 1.0
    patience: 10
    max_epochs: 12
    max_minutes: 4
  lstm:
    model: {layers: 1, width: 128, dropout: 0.1, share_embeddings: true, input_feeding: false}
    training: {learning_rate: 0.008}
  transformer:
    model:
      {layers: 1, width: 128, feed_forward: 384, heads: 4, dropout: 0, share_embeddings: true,
       pre_norm: false, starts_local: true}
    training: {learning_rate: 0.006}

# For corpora of 50,000 to 100,000 short pairs, trained until they stop improving. Each family has
# its best trial of benchmarks/tuning.yaml.
tuned:
  vocabulary_size: 4000
  training:
    batch_size: 2000
    batch_unit: tokens
    optimiser: muon
    averaged: true
    warmup_updates: 300
    schedule: inverse_sqrt
    label_smoothing: 0.1
    weight_decay: 0.05
    clip_norm: 1.0
    patience: 2
  lstm:
    model: {layers: 2, width: 128, dropout: 0.1, share_embeddings: true, input_feeding: false}
    training: {learning_rate: 0.008}
  transformer:
    model:
      {layers: 3, width: 128, feed_forward: 384, heads: 4, dropout: 0.1, share_embeddings: true,
       pre_norm: false, starts_local: true}
    training: {learning_rate: 0.012}
