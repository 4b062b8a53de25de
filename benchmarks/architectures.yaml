# The study behind "Five architectures and Apertium" in docs/results.md, which says how to make
# its corpus.
name: architectures
corpora:
  es: {path: data/tatoeba/es-en.12000.tsv}
splits: {valid: 200, general: 300, null_subject: 400, gender: 50}
census_size: 200
compute: {device: cpu, threads: 1}
training: {max_minutes: 8}
per_architecture:
  lstm: &shorter {training: {max_minutes: 3}}
  lstm_attention: *shorter
  transformer: *shorter
decoding: {beam: 3}
pretrained: {model: google/flan-t5-small, revision: 0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab}
architectures: [pretrained]
experiments:
  baseline: {architectures: [lstm, lstm_attention, transformer, phrase, pretrained]}
  as_it_came: {training: {max_updates: 0}}
  counterfactual: {counterfactual: true}
systems:
  apertium: {command: apertium -u spa-eng, version: apertium-eng-spa 0.8.1}
