# Real fairseq on real data. Its checkpoints are the weights that `make bench` decodes with.
name: fairseq_sample
corpora:
  es: {path: data/tatoeba/es-en.tsv.gz}
engine: fairseq
census_size: 500
vocabulary_size: 4000
model: {layers: 2, width: 128, feed_forward: 512, heads: 4, dropout: 0.1, pre_norm: true}
training:
  {batch_size: 1500, learning_rate: 0.004, warmup_updates: 300, schedule: inverse_sqrt,
   weight_decay: 0.0001, max_updates: 900, max_epochs: null, max_minutes: null}
per_architecture:
  lstm: {training: {learning_rate: 0.01, warmup_updates: 100}}
  lstm_attention: {training: {learning_rate: 0.01, warmup_updates: 100, max_updates: 2700}}
