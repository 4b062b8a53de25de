# The study behind the Japanese tables of docs/results.md: part of `pro-drop`, on a smaller budget.
name: japanese_sample
corpora:
  ja: {path: data/tatoeba/ja-en.tsv.gz}
size: tiny
architectures: [lstm_attention]
splits: {gender: 0}
census_size: 1000
compute: {threads: 1}
training:
  {batch_unit: sentences, batch_size: 64, max_updates: 4400, max_epochs: null, max_minutes: null}
recovery: {sample: 8000}
experiments:
  baseline: {}
  pro: {annotate: pro}
  dps: {annotate: pronouns}
  dps_oracle: {checkpoint_of: dps, oracle: true}
  enc_rec: {reconstruct: encoder}
  dec_rec: {reconstruct: decoder}
  both_rec: {reconstruct: both}
  both_rec_training_only: {checkpoint_of: both_rec, rerank: false}
  from_english: {direction: from_english}
