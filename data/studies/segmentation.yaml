# The thesis's last open question: does the segmentation change how well subjects are restored?
name: segmentation
corpora:
  fi: {download: opus/Tatoeba/v2023-04-12}
size: tiny
architectures: [lstm_attention]
census_size: 3000
# Batches by sentences and no clock, so that every model sees the same pairs equally often.
training: {batch_unit: sentences, batch_size: 96, max_updates: 6000, max_epochs: null, max_minutes: null}
experiments:
  bpe: {}
  morfessor: {segmentation: morfessor}
  characters: {segmentation: characters}
