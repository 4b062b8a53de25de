# The study behind the Spanish recovery table of docs/results.md. It trains no translation model.
name: recovery_sample
corpora:
  es: {path: data/tatoeba/es-en.tsv.gz}
splits: {gender: 0, null_subject: 100}
census_size: 1000
experiments: {}
recovery: {sample: 6000}
