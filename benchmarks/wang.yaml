name: wang
corpora:
  zh: {path: data/tvsub, sample: 100000}
test_sets:
  dev: {zh: {path: data/tvsub, part: dev}}
splits: {validate_on: dev, general: 0, null_subject: 0, gender: 0}
size: quick
vocabulary_size: 4000
architectures: [lstm_attention]
census_size: 500
compute: {threads: 1}
recovery: {methods: [crf_parent], sample: 10000}
experiments:
  baseline: {}
  dps: {annotate: pronouns}
