# The comparisons of Wang et al. (2018), and Chung and Gildea's (2010) markers, on Japanese Tatoeba.
# The view wang_table_5 has their published figures beside these.
name: pro-drop
corpora:
  ja: {download: opus/Tatoeba/v2023-04-12}
size: tiny
architectures: [lstm_attention]
splits: {gender: 0}
census_size: 3000
# Batches by sentences and no clock, so that every model sees the same pairs equally often.
training: {batch_unit: sentences, batch_size: 96, max_updates: 6000, max_epochs: null, max_minutes: null}
decoding: {beam: 10}
experiments:
  baseline: {}
  pro: {annotate: pro}
  dps: {annotate: pronouns}
  dps_oracle: {checkpoint_of: dps, oracle: true}
  enc_rec: {reconstruct: encoder}
  dec_rec: {reconstruct: decoder}
  both_rec: {reconstruct: both}
  dec_rec_training_only: {checkpoint_of: dec_rec, rerank: false}
  both_rec_training_only: {checkpoint_of: both_rec, rerank: false}
  both_rec_unlabelled: {reconstruct: {states: both, rebuild: source}}
  multi_source: {second_encoder: true}
  deeper: {annotate: pronouns, model: {layers: 3}}
  wider: {annotate: pronouns, model: {width: 208}}
  from_english: {direction: from_english}
