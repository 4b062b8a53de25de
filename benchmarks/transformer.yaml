# The thesis's main comparison, on all of Spanish and Finnish Tatoeba. docs/results.md has the table.
name: transformer
corpora:
  fi: {path: data/tatoeba/fi-en.tsv.gz}
  es: {path: data/tatoeba/es-en.tsv.gz}
size: tuned
architectures: [lstm_attention, transformer]
# As in tuning.yaml, so that no trial saw a test sentence.
splits: {valid: 1000, general: 1000, null_subject: 1000, gender: 200}
census_size: 500
compute: {threads: 1}
seeds: [1, 2, 3]
