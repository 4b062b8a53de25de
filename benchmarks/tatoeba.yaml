# The thesis's comparisons, on 20,000 short pairs a language. docs/results.md has the tables.
name: tatoeba_sample
corpora:
  it: {path: data/tatoeba/it-en.tsv.gz, sample: 20000}
  es: {path: data/tatoeba/es-en.tsv.gz, sample: 20000}
  el: {path: data/tatoeba/el-en.tsv.gz, sample: 20000}
  fi: {path: data/tatoeba/fi-en.tsv.gz, sample: 20000}
size: quick
splits: {valid: 300, general: 0, null_subject: 800, gender: 200}
census_size: 500
compute: {threads: 1}
model: {dropout: 0.1}
# Equal updates and no clock, so that a rerun trains the same models.
training: {max_updates: 750, max_epochs: null, max_minutes: null}
experiments:
  baseline: {}
  balanced_50: {she_share: 0.5, architectures: [transformer]}
  control: {control_for: balanced_50, architectures: [transformer]}
