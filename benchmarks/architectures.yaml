# The study behind "Five architectures and Apertium" in docs/results.md.
name: architectures
corpora:
  es: {path: data/tatoeba/es-en.tsv.gz, sample: 12000}
splits: {valid: 200, general: 300, null_subject: 400, gender: 50}
census_size: 200
compute: {device: cpu, threads: 1}
# No clock, so that a rerun trains the same models.
training: {max_minutes: null}
per_architecture:
  pretrained: {training: {max_updates: 100}}
decoding: {beam: 3}
pretrained: {model: google/flan-t5-small, revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab}
architectures: [pretrained]
experiments:
  baseline: {architectures: [lstm, lstm_attention, transformer, phrase, pretrained]}
  as_it_came: {training: {max_updates: 0}}
  counterfactual: {counterfactual: true}
systems:
  apertium: &rules {command: apertium -u spa-eng, version: apertium-eng-spa 0.8.1}
  apertium_annotated: {<<: *rules, annotate: true}
