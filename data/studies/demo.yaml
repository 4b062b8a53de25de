# Synthetic: the starter grammar's sentences, and models small enough to train in seconds.
# For Spanish and Greek, add es and el here.
name: demo
corpora:
  it: {starter: 6000}
  fi: {starter: 6000, segmentation: morfessor}
size: tiny
vocabulary_size: 300
splits: {valid: 100, general: 150, null_subject: 150, gender: 50}
census_size: 500
model: {width: 64, feed_forward: 128, dropout: 0}
training: {batch_size: 400, max_updates: 500, warmup_updates: 60, learning_rate: 0.006}
per_architecture:
  lstm: {training: {max_updates: 350, learning_rate: 0.012}}
  lstm_attention: {training: {max_updates: 350, learning_rate: 0.012}}
test_sets:
  suite: {it: {starter: 100}, fi: {starter: 100}}
experiments:
  baseline: {}
  balanced_50: {she_share: 0.5, architectures: [transformer]}
  counterfactual: {counterfactual: true, architectures: [transformer], languages: [it]}
  no_guessing: {placeholder: true, architectures: [transformer], languages: [it]}
