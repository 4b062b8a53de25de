# Chung and Gildea (2010) in Japanese: recovery against people's labels, then phrase-based
# translation with what was recovered. docs/results.md has the tables.
name: keyaki
corpora:
  ja: {path: data/tatoeba/ja-en.tsv.gz}
architectures: [phrase]
splits: {valid: 500, general: 1000, null_subject: 1000, gender: 0}
census_size: 500
compute: {threads: 1}
recovery:
  treebanks: {ja: data/zeros/ja-train-trees.tar.xz}
  methods: [patterns_minimal, patterns_context, patterns_words, crf_words, crf_tags, crf_parent,
            parser, detector, judge]
  sample: 5000
experiments:
  baseline: {}
  patterns: {annotate: pro, recover: patterns_context}
  crf: {annotate: pro, recover: crf_parent}
  parser: {annotate: pro, recover: parser}
  judge: {annotate: pronouns, recover: judge}
