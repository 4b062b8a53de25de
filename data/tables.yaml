# The tables of results.duckdb. Each column is "TYPE comment"; a column with no entry of its own
# takes the one under `shared`. Columns may be added, but never renamed or removed.
shared:
  language: TEXT The language that is not English.
  direction: TEXT The direction of translation, such as it-en.
  experiment: TEXT The experiment, or an outside system's name.
  architecture: TEXT The model's architecture. Null for an outside system.
  seed: BIGINT The training seed. Null for an outside system.
  test_set: TEXT general, null_subject, gender, shared_null_subject, or a set of the user's.
  metric: TEXT The metric's name, as in `nsmt score`.
  value: DOUBLE The score, as the mean over seeds. BLEU and chrF run to 100, the rest to 1.
  ci_low: DOUBLE The lower end of the 95% interval.
  ci_high: DOUBLE The upper end of the 95% interval.
  n: BIGINT How many sentences, sites or verbs were judged.
  spread: DOUBLE The sample standard deviation over seeds. Null for one seed.
  seeds: BIGINT How many runs the value is the mean of.
  resampled: TEXT What the interval resamples, sentence or document.
  signature: TEXT sacreBLEU's signature.
  synthetic: BOOLEAN Whether the corpus or the test set comes from the starter grammar.
  in_training: BIGINT Test sentences that the checkpoint was trained on. Null where unknown.
  evaluated_at: TIMESTAMP When the score was worked out, in UTC.
  run_id: TEXT The Dagster run that did the work.
  checkpoint: TEXT The start of the SHA-256 of the weights, one for each seed.
  training_data: TEXT The fingerprint of what the checkpoint was trained on.
  test_data: TEXT The fingerprint of the test set's sentences and sites.
  outputs: TEXT The fingerprint of the translations.
  scorer: TEXT The fingerprint of the scorer's version and its parsers.
  stale: BOOLEAN Whether an input has changed since. The table partitions says which.
  line: BIGINT The sentence's number in its test set, from 1.
  doc: TEXT The sentence's document, where known.
  source: TEXT The source sentence.
  reference: TEXT The reference translation.
  output: TEXT The system's translation.
  reference_gender: TEXT he or she, where the reference has one and the source subject has none.
  gender_cue: TEXT ambiguous, or the kind of word that tells the gender.
  agreement: TEXT Person and number, such as 1sg, or unknown.
  epoch: DOUBLE Passes over the training set.
  updates: BIGINT Steps of the optimiser.
  seconds: DOUBLE The time taken.

tables:
  scores:
    comment: One row per system, test set and metric.
    columns:
      {language, direction, experiment, architecture, test_set, metric, value, ci_low, ci_high, n,
       spread, seeds, resampled, signature, synthetic, in_training, evaluated_at, run_id,
       checkpoint, training_data, test_data, outputs, scorer, stale}
  evaluations:
    comment: Every row that scores has ever held. Rows are only added.
    columns:
      {language, direction, experiment, architecture, test_set, metric, value, ci_low, ci_high, n,
       spread, seeds, resampled, signature, synthetic, in_training, evaluated_at, run_id,
       checkpoint, training_data, test_data, outputs, scorer}
  score_details:
    comment: Scores by slice, and by seed where there are several.
    columns:
      {language, direction, experiment, architecture, test_set, metric,
       slice: "TEXT Such as person=1, clause=relative or cue=ambiguous,reference=she. Null for the whole set.",
       seed: BIGINT One seed. Null for the mean over all of them.,
       value, ci_low, ci_high, n, spread}
  comparisons:
    comment: One row per test set, metric and pair of systems.
    columns:
      {language, direction, test_set, metric, experiment, architecture,
       other_experiment: TEXT The experiment or outside system compared with.,
       other_architecture: TEXT Its architecture.,
       difference: DOUBLE This system's score minus the other's.,
       ci_low, ci_high,
       p: DOUBLE By paired approximate randomisation; two-sided.,
       p_holm: "DOUBLE Corrected over all pairs of this language, test set and metric.",
       stale}
  sentences:
    comment: One row per system, seed and test sentence.
    columns:
      {language, experiment, architecture, seed, test_set, line, doc, source, reference, output,
       bleu: DOUBLE BLEU of this sentence alone. Its mean is not the corpus's BLEU.,
       chrf: DOUBLE chrF of this sentence alone.,
       stm: DOUBLE The subtree metric.,
       sites: BIGINT How many subjects the source drops.,
       hedged: BOOLEAN Whether the output says he/she or the like.,
       commentary: BOOLEAN Whether the output seems to talk about its translation.,
       in_training: BOOLEAN Whether the checkpoint was trained on the source or the reference.,
       reference_gender, gender_cue,
       gender_outcome: "TEXT he, she, it, you, they, passive or other.",
       she_log_odds: DOUBLE log P(reference with she) minus log P(reference with he).}
  verdicts:
    comment: One row per system, seed and site.
    columns:
      {language, experiment, architecture, seed, test_set, line, source, reference, output,
       verb: TEXT The source's finite verb.,
       verb_start: BIGINT Its first code point in source; from 0.,
       verb_end: BIGINT The code point after it.,
       person: "BIGINT 1, 2 or 3. Null where unknown.",
       number: TEXT Sing or Plur. Null where unknown.,
       clause_type: "TEXT main, coordinate, complement, adverbial or relative.",
       admits: TEXT The English subjects that the site allows.,
       cue: TEXT The kind of word that tells the subject's gender.,
       expected: TEXT The reference's subject.,
       expected_start: BIGINT Its first code point in reference; from 0.,
       expected_end: BIGINT The code point after it.,
       cue_start: BIGINT The first code point in source of the word that tells the gender.,
       cue_end: BIGINT The code point after it.,
       antecedent: TEXT The word of an earlier sentence that shows who or what is meant.,
       subject: TEXT The output's subject.,
       subject_start: BIGINT Its first code point in output; from 0.,
       subject_end: BIGINT The code point after it.,
       verdict: "TEXT correct, undetermined, wrong, missing or restructured.",
       detail: "TEXT Why, such as person, number, gender, passive or not_translated."}
  test_sentences:
    comment: One row per test sentence that is scored.
    columns:
      {language, test_set, line, doc, source, reference,
       sites: "TEXT Its sites, such as abbiamo:1pl.",
       gold: BOOLEAN Whether the sites were given and not detected.,
       reference_gender, gender_cue}
  person_mix:
    comment: One row per test set and agreement.
    columns:
      {language, test_set, agreement, sites: BIGINT Sites with this agreement.,
       share: DOUBLE Their share of the set's sites.}
  corpora:
    comment: One row per language of the study.
    columns:
      {language, synthetic, validated: BOOLEAN Whether the detector has measured rules for it.}
  corpus_statistics:
    comment: One row per clean corpus.
    columns:
      language:
      pairs_read: BIGINT Pairs before cleaning.
      pairs: BIGINT Pairs after cleaning.
      documents: BIGINT Distinct documents.
      foreign_tokens: BIGINT Moses tokens of the source side.
      foreign_mean_tokens: DOUBLE Moses tokens a source sentence.
      foreign_mean_words: DOUBLE Words between spaces a source sentence.
      foreign_types: BIGINT Distinct source tokens.
      english_tokens: BIGINT Moses tokens of the English side.
      english_mean_tokens: DOUBLE Moses tokens an English sentence.
      english_mean_words: DOUBLE Words between spaces an English sentence.
      english_types: BIGINT Distinct English tokens.
  dropped_pairs:
    comment: One row per pair that cleaning dropped.
    columns:
      {language, line: BIGINT The line in the corpus's file.,
       reason: "TEXT empty, too_short, too_long, length_ratio, no_letters or identical_sides.",
       foreign: TEXT The source side., english: TEXT The English side.}
  split_sizes:
    comment: One row per split.
    columns: {language, split: TEXT The split's asset., pairs: BIGINT Its pairs.}
  census:
    comment: One row per agreement, and one for all, in a sample of the corpus.
    columns:
      language:
      agreement: TEXT Person and number, such as 1sg; unknown; or all.
      overt_clauses: BIGINT Clauses with a subject of their own.
      shared_clauses: BIGINT Clauses that share another's.
      null_clauses: BIGINT Clauses that drop theirs.
      impersonal_clauses: BIGINT Clauses that can have none.
      imperative_clauses: BIGINT Commands.
      null_share: DOUBLE null / (null + overt + shared).
      ci_low:
      ci_high:
      sentences: BIGINT The sample's size.
  pronoun_counts:
    comment: One row per English subject pronoun.
    columns:
      {language, pronoun: "TEXT he, she, it, they or you.",
       sentences: BIGINT Sentences that have it as a subject; estimated where parsed is a sample.,
       ci_low, ci_high,
       candidates: BIGINT Sentences that hold the word.,
       parsed: BIGINT How many of them were parsed.}
  gender_balance:
    comment: One row per training set and context.
    columns:
      {language, experiment: TEXT The experiment. Null for the training split as it is.,
       context: "TEXT all, overt, cued or ambiguous.",
       he: BIGINT Sentences with he and no she., she: BIGINT Sentences with she and no he.,
       she_share: DOUBLE she / (he + she).}
  experiments:
    comment: One row per experiment.
    columns:
      {experiment,
       remedy: "TEXT she_share, control_for, counterfactual or placeholder. Null for none.",
       she_share: DOUBLE The share of she that was asked for.,
       balance_on: TEXT all or ambiguous.,
       control_for: TEXT The experiment whose loss of data this one copies.,
       method: "TEXT from_english, reconstruct, second_encoder, annotate or context. Null for none.",
       labels: "TEXT What its labelled source holds, such as *pro* or pronouns.",
       oracle: BOOLEAN Whether its test labels were projected from the references.,
       trained_by: TEXT The experiment whose checkpoints it uses.,
       published_as: TEXT The system in published that it answers to.}
  training_sets:
    comment: One row per experiment's training set.
    columns:
      {language, experiment, pairs: BIGINT Pairs trained on.,
       source_symbols: BIGINT Source symbols after segmenting.,
       target_symbols: BIGINT Target symbols after segmenting.,
       vocabulary: BIGINT Distinct symbols of both sides.}
  checkpoints:
    comment: One row per trained model.
    columns:
      {language, experiment, architecture, seed, engine: TEXT What trained it.,
       parameters: BIGINT Its weights., epoch, updates, seconds,
       best_valid_loss: DOUBLE The validation loss of the weights that were kept.,
       stopped_by: TEXT The setting that ended training.,
       device: TEXT cpu or cuda., threads: BIGINT CPU threads used., training_data, stale}
  learning_curves:
    comment: One row per validation.
    columns:
      {language, experiment, architecture, seed, epoch, updates, seconds,
       train_loss: DOUBLE Smoothed loss a symbol since the last validation; in nats.,
       valid_loss: DOUBLE The same on the validation split.,
       learning_rate: DOUBLE At the last update.}
  decodings:
    comment: One row per model's translation of the test sets.
    columns:
      {language, experiment, architecture, seed, sentences: BIGINT Sentences translated., seconds,
       rerank_weight: DOUBLE The reconstructor's weight; tuned on the validation split.}
  recovery_scores:
    comment: One row per method of recovery and empty category, on held-out sentences.
    columns:
      {language, method: TEXT The method; or projection on the starter grammar.,
       category: "TEXT Such as *pro* or *PRO*; or *pro* and its pronoun, where both must be right.",
       gold: "TEXT Where the labels scored against come from: human, projected or synthetic.",
       precision: DOUBLE Right among those found. Null if none was.,
       recall: DOUBLE Right among the gold., f1: DOUBLE Their harmonic mean., ci_low, ci_high,
       n: BIGINT Gold labels., sentences: BIGINT Sentences scored.,
       folds: BIGINT Of cross-validation; 1 for a single held-out fifth.}
  attention:
    comment: One row per site whose output has a subject, for an experiment's first seed.
    columns:
      {language, experiment, architecture, seed, test_set, line,
       verb_start: BIGINT With line; joins to verdicts., verdict: TEXT The site's verdict.,
       verb_ending: DOUBLE The share of attention on the verb's last symbol.,
       verb: DOUBLE On the whole verb.,
       gender_cue: DOUBLE On words that tell the gender. Null where there are none.,
       earlier_sentences: DOUBLE On the context. Null where there is none.,
       restored_pronoun: DOUBLE On inserted labels. Null where there are none.,
       verb_ending_if_even: DOUBLE The same share if all symbols got equal weight.,
       verb_if_even: DOUBLE Likewise., gender_cue_if_even: DOUBLE Likewise.,
       earlier_sentences_if_even: DOUBLE Likewise., restored_pronoun_if_even: DOUBLE Likewise.,
       symbols: TEXT The source's symbols; as JSON.,
       weights: TEXT The weight on each as the subject is written; as JSON.}
  attention_maps:
    comment: The whole attention of the first few short sentences of each verdict.
    columns:
      {language, experiment, architecture, seed, test_set, line, source, output,
       verdict: TEXT The verdict of the site that it was chosen for.,
       symbols: TEXT The source's symbols; as JSON.,
       output_symbols: TEXT The output's symbols; as JSON.,
       weights: TEXT A row for each output symbol; as JSON.}
  interventions:
    comment: One row per model, on pairs of starter sentences that differ in the verb's person.
    columns:
      {language, experiment, architecture, seed,
       follows: DOUBLE The share of pairs in which both English subjects fit their verb.,
       ci_low, ci_high, n: BIGINT Pairs. They are synthetic.}
  systems:
    comment: One row per outside system, with the user's notes.
    columns:
      {system: TEXT Its name; the experiment in other tables.,
       kind: "TEXT file, command or huggingface.", origin: TEXT The command or the model's name.,
       version: TEXT As the user noted it., date: TEXT As the user noted it.,
       prompt: TEXT As the user noted it., warning: TEXT What to keep in mind.}
  scorer_agreement:
    comment: One row per language whose verdicts the user has judged blind.
    columns:
      {language, sites: BIGINT Sites judged.,
       agreement: DOUBLE The share on which user and scorer agree., kappa: DOUBLE Cohen's kappa.}
  partitions:
    comment: One row per partition of each asset, built or not.
    columns:
      {asset: TEXT The asset's key., language, architecture,
       state: "TEXT fresh, stale, missing or failed.", reason: TEXT Why.,
       version: TEXT The fingerprint of its content.,
       built_at: TIMESTAMP When its build began; in UTC., run_id, seconds,
       warnings: TEXT What the build warned of.}
  published:
    comment: Figures from the literature, as printed. None was measured here.
    columns:
      {credit: TEXT Who measured it., source_table: TEXT Its table in Ferlito's thesis; or CG or W and the table in Chung and Gildea or in Wang et al.,
       language, direction, system: TEXT The system or training set., metric: TEXT What it is.,
       value: DOUBLE As printed; percentages as shares.}
  about:
    comment: One row.
    columns:
      {study: TEXT The study's name., format: BIGINT The version of this file's format.,
       built_at: TIMESTAMP When the file was built; in UTC.}
