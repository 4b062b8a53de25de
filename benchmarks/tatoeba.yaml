# The study behind the Tatoeba tables of docs/results.md, which says what to put in data/.
name: tatoeba_sample
corpora:
  it: {path: data/tatoeba/it-en.tsv.gz}
  es: {path: data/tatoeba/es-en.tsv.gz}
  el: {path: data/tatoeba/el-en.tsv.gz}
  fi: {path: data/tatoeba/fi-en.tsv.gz, segmentation: morfessor}
size: tiny
splits: {gender: 500}
census_size: 3000
compute: {threads: 1}
# Equal updates for every model, and no clock, so that a rerun trains the same models.
training: {max_updates: 2400, max_epochs: null, max_minutes: null}
per_language:
  it: {model: {dropout: 0.15}}
  el: {model: {dropout: 0.15}}
experiments:
  baseline: {}
  balanced_50: {she_share: 0.5, <<: &gender {languages: [es, fi], architectures: [transformer]}}
  ambiguous_50: {she_share: 0.5, balance_on: ambiguous, <<: *gender}
  balanced_75: {she_share: 0.75, <<: *gender}
  control: {control_for: balanced_50, <<: *gender}
  counterfactual: {counterfactual: true, <<: *gender}
  placeholder: {placeholder: true, <<: *gender}
  # Two more seeds of the best remedy, for Spanish alone.
  counterfactual_again: {counterfactual: true, languages: [es], architectures: [transformer], seeds: [2, 3]}
