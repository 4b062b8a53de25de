# Our remedy, in Japanese. docs/results.md has the table.
name: japanese_sample
corpora:
  ja: {path: data/tatoeba/ja-en.tsv.gz}
size: quick
architectures: [transformer]
splits: {valid: 2500, general: 1000, null_subject: 1000, gender: 0}
census_size: 500
compute: {threads: 1}
# Equal updates and no clock, so that a rerun trains the same models.
training: {max_updates: 2000, max_epochs: null, max_minutes: null}
seeds: [1, 2, 3]
experiments:
  baseline: {}
  wide_beam: {checkpoint_of: baseline, decoding: {beam: 20}}
  reread: {checkpoint_of: baseline, reread: 20}
