# The trials behind the size `tuned`: four for each architecture, of the same length, on Finnish.
# They are compared by validation loss, so only the checkpoints are built. See docs/results.md.
name: tuning
corpora:
  fi: {path: data/tatoeba/fi-en.tsv.gz}
size: quick
architectures: [lstm_attention, transformer]
splits: {valid: 1000, general: 1000, null_subject: 1000, gender: 200}
census_size: 500
compute: {threads: 1}
training:
  {batch_size: 2000, warmup_updates: 300, schedule: inverse_sqrt, patience: 2, max_epochs: 12,
   max_minutes: null}
per_architecture:
  lstm_attention: {model: {layers: 2}}
  transformer: {model: {layers: 3, pre_norm: true}}
experiments:
  rate_8_dropout_20: {training: {learning_rate: 0.008}, model: {dropout: 0.2}}
  rate_8_dropout_10: {training: {learning_rate: 0.008}, model: {dropout: 0.1}}
  rate_16_dropout_10: {training: {learning_rate: 0.016}, model: {dropout: 0.1}}
  # Each one's fourth trial was chosen from its first three.
  rate_4_dropout_10:
    {architectures: [lstm_attention], training: {learning_rate: 0.004}, model: {dropout: 0.1}}
  post_norm:
    architectures: [transformer]
    training: {learning_rate: 0.012}
    model: {dropout: 0.1, pre_norm: false}
