# The same for Chinese, which has so few drops that every sentence is scored, by cross-validation.
name: recovery_zh_sample
corpora:
  zh: {path: data/tatoeba/zh-en.tsv.gz}
splits: {gender: 0, null_subject: 30}
census_size: 1000
experiments: {}
recovery: {folds: 2, sample: 10000}
