# The study behind the Europarl table of docs/results.md, which says what to put in data/.
name: europarl_sample
corpora:
  it: {path: data/europarl/it-en.tsv.gz}
size: tiny
census_size: 3000
compute: {threads: 1}
model: {dropout: 0.15}
training: {max_updates: 1600, max_epochs: null, max_minutes: null}
