# The gender remedies over three seeds, in the language where the thesis gained most BLEU.
# docs/results.md has the table.
name: balancing
corpora:
  it: {path: data/tatoeba/it-en.tsv.gz}
size: tuned
architectures: [transformer]
splits: {valid: 500, general: 1000, null_subject: 500, gender: 200}
census_size: 500
compute: {threads: 1}
seeds: [1, 2, 3]
experiments:
  baseline: {}
  balanced: {she_share: 0.5}
  control: {control_for: balanced}
  counterfactual: {counterfactual: true}
