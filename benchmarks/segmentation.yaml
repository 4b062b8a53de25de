# The study behind the Finnish table of docs/results.md: `segmentation`, on a smaller budget.
name: segmentation_sample
corpora:
  fi: {path: data/tatoeba/fi-en.tsv.gz}
size: tiny
architectures: [lstm_attention]
splits: {gender: 0}
census_size: 1000
compute: {threads: 1}
training:
  {batch_unit: sentences, batch_size: 64, max_updates: 1200, max_epochs: null, max_minutes: null}
experiments:
  bpe: {}
  morfessor: {segmentation: morfessor}
  characters: {segmentation: characters}
