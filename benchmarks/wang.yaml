# Wang et al. (2018) on all of their subtitles that we have. docs/results.md has the tables.
name: wang
corpora:
  zh: {path: data/tvsub}
test_sets:
  dev: {zh: {path: data/tvsub, part: dev}}
  test: {zh: {path: data/tvsub, part: test}}
splits: {validate_on: dev, general: 0, null_subject: 0, gender: 0}
size: tuned
architectures: [lstm_attention]
vocabulary_size: 8000
census_size: 500
compute: {threads: 1, mixed_precision: true}
model: {layers: 1, width: 256}
training: {schedule: linear, learning_rate: 0.002, batch_size: 4000, max_epochs: 10}
experiments:
  baseline: {}
  # Each remedy trains one epoch more. So does `plain`, with which they are compared.
  plain: &continued {start_from: baseline, training: {max_epochs: 1, learning_rate: 0.0008}}
  dps: {<<: *continued, annotate: pronouns, recover: judge}
  dps_oracle: {checkpoint_of: dps, oracle: true}
  # On a seventh of these pairs, the weight 0.2 beat 1 on dev for both reconstructors.
  encoder: {<<: *continued, reconstruct: {states: encoder, weight: 0.2}, recover: judge}
  decoder: {<<: *continued, reconstruct: {states: decoder, weight: 0.2}, recover: judge}
  both: {<<: *continued, reconstruct: {states: both, weight: 0.2}, recover: judge}
  reread: {checkpoint_of: plain, reread: 20}
