# Wang et al. (2018) on their own subtitles. docs/results.md has the tables.
name: wang
corpora:
  zh: {path: data/tvsub, sample: 60000}
test_sets:
  dev: {zh: {path: data/tvsub, part: dev}}
  test: {zh: {path: data/tvsub, part: test}}
splits: {validate_on: dev, general: 0, null_subject: 0, gender: 0}
size: quick
architectures: [lstm_attention]
census_size: 500
compute: {threads: 1}
# Equal updates and no clock, so that a rerun trains the same models.
training: {max_updates: 2200, max_epochs: null, max_minutes: null}
recovery: {methods: [crf_parent, detector], sample: 25000}
experiments:
  baseline: {}
  longer: &continued {start_from: baseline, training: {max_updates: 500, learning_rate: 0.004}}
  dps: {<<: *continued, annotate: pronouns}
  dps_oracle: {checkpoint_of: dps, oracle: true}
  encoder_low: {<<: *continued, reconstruct: {states: encoder, weight: 0.2}}
  encoder_high: {<<: *continued, reconstruct: {states: encoder, weight: 1}}
  decoder_low: {<<: *continued, reconstruct: {states: decoder, weight: 0.2}}
  decoder_high: {<<: *continued, reconstruct: {states: decoder, weight: 1}}
  # 0.2 was the better weight on dev, for each of the two.
  both: {<<: *continued, reconstruct: {states: both, weight: 0.2}}
  reread: {checkpoint_of: longer, reread: 20}
