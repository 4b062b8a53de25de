# Ferlito's experiments: 20 models on Europarl v7, which need a GPU and days.
name: thesis
corpora:
  it: {download: europarl-v7}
  es: {download: europarl-v7}
  el: {download: europarl-v7}
  fi: {download: europarl-v7, segmentation: morfessor}
size: thesis
engine: fairseq
cleaning: {min_tokens: 1, max_tokens: 200, drop_untranslated: false}
splits: {valid: 1000, null_subject: 1000}
decoding: {beam: 5}
experiments:
  baseline: {}
  balanced_50: {she_share: 0.5, architectures: [transformer]}
  # The thesis's text says 2 to 1 and its Table 12 says 25-75; this follows the table.
  balanced_75: {she_share: 0.75, architectures: [transformer]}
