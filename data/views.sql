CREATE VIEW thesis_table_4 AS
SELECT language, synthetic, pairs_read, pairs, p.value::BIGINT AS published_pairs
FROM corpus_statistics JOIN corpora USING (language)
LEFT JOIN (FROM published WHERE source_table = '4') p USING (language)
ORDER BY language;
COMMENT ON VIEW thesis_table_4 IS 'Corpus sizes, beside Europarl v7''s in the thesis.';

CREATE VIEW thesis_table_5 AS
SELECT language, synthetic, foreign_mean_words, english_mean_words, foreign_mean_tokens,
       english_mean_tokens, f.value AS published_foreign, e.value AS published_english
FROM corpus_statistics JOIN corpora USING (language)
LEFT JOIN (FROM published WHERE metric = 'foreign_mean_length') f USING (language)
LEFT JOIN (FROM published WHERE metric = 'english_mean_length') e USING (language)
ORDER BY language;
COMMENT ON VIEW thesis_table_5 IS 'Mean sentence lengths. The thesis does not name its unit.';

CREATE VIEW thesis_table_6 AS
SELECT c.language, synthetic, pronoun, sentences, p.value::BIGINT AS published_sentences
FROM pronoun_counts c JOIN corpora USING (language)
LEFT JOIN published p ON source_table = '6' AND p.language = c.language AND metric = pronoun
ORDER BY ALL;
COMMENT ON VIEW thesis_table_6 IS 'Sentences by English subject pronoun.';

CREATE VIEW thesis_table_8 AS
WITH ours AS (
    SELECT language, experiment, architecture, synthetic, stale,
           max(value) FILTER (metric = 'bleu') AS bleu,
           max(value) FILTER (metric = 'bleu_tokenised') AS bleu_tokenised,
           max(value) FILTER (metric = 'stm') AS stm,
           max(value) FILTER (metric = 'thesis_wrong') AS thesis_wrong,
           max(value) FILTER (metric = 'thesis_missing') AS thesis_missing,
           max(value) FILTER (metric = 'correct') AS correct,
           max(value) FILTER (metric = 'wrong') AS wrong,
           max(value) FILTER (metric = 'missing') AS missing
    FROM scores LEFT JOIN experiments USING (experiment)
    WHERE test_set = 'null_subject' AND remedy IS NULL AND method IS NULL
    GROUP BY ALL
), theirs AS (
    SELECT language, system AS architecture,
           max(value) FILTER (metric = 'bleu') AS published_bleu,
           max(value) FILTER (metric = 'stm') AS published_stm,
           max(value) FILTER (metric = 'thesis_wrong') AS published_wrong,
           max(value) FILTER (metric = 'thesis_missing') AS published_missing
    FROM published WHERE source_table = '8'
    GROUP BY ALL
)
FROM ours LEFT JOIN theirs USING (language, architecture)
ORDER BY language, architecture, experiment;
COMMENT ON VIEW thesis_table_8 IS
    'Scores on the null-subject set. The published rates answer to thesis_wrong and thesis_missing; the comparison is approximate.';

CREATE VIEW thesis_table_12 AS
SELECT s.language, s.experiment, s.architecture, synthetic, s.stale, she_share, s.value AS bleu,
       s.ci_low, s.ci_high, p.value AS published_bleu,
       (SELECT min(p_holm) FROM comparisons c
        WHERE (c.language, c.test_set, c.metric) = (s.language, s.test_set, s.metric)
          AND c.architecture = s.architecture AND c.other_architecture = s.architecture
          AND [s.experiment, 'baseline'] IN ([c.experiment, other_experiment], [other_experiment, c.experiment])
       ) AS p_against_baseline,
       (SELECT min(p_holm) FROM comparisons c, experiments k
        WHERE (c.language, c.test_set, c.metric) = (s.language, s.test_set, s.metric)
          AND c.architecture = s.architecture AND c.other_architecture = s.architecture
          AND k.control_for = s.experiment
          AND [s.experiment, k.experiment] IN ([c.experiment, other_experiment], [other_experiment, c.experiment])
       ) AS p_against_control
FROM scores s JOIN experiments USING (experiment)
LEFT JOIN published p
       ON source_table = '12' AND p.language = s.language AND s.architecture = 'transformer'
      AND p.system = CASE WHEN remedy IS NULL THEN 'unbalanced'
                          WHEN balance_on = 'all' AND she_share = 0.5 THEN '50-50'
                          WHEN balance_on = 'all' AND she_share = 0.75 THEN '25-75' END
WHERE s.test_set = 'null_subject' AND s.metric = 'bleu' AND method IS NULL
ORDER BY s.language, s.architecture, remedy NULLS FIRST, s.experiment;
COMMENT ON VIEW thesis_table_12 IS
    'BLEU on the null-subject set by training set, tested against the experiment named baseline and against its control.';

CREATE VIEW thesis_figure_11 AS
SELECT language, synthetic, agreement, overt_clauses + shared_clauses AS with_subject,
       null_clauses AS without_subject, null_share, ci_low, ci_high
FROM census JOIN corpora USING (language)
ORDER BY ALL;
COMMENT ON VIEW thesis_figure_11 IS 'Overt and null subjects by person and number. The thesis prints no numbers for it.';

CREATE VIEW thesis_figure_12 AS
SELECT s.language, experiment, architecture, synthetic, s.metric, s.value, ci_low, ci_high, n,
       p.value AS published_value
FROM scores s LEFT JOIN experiments USING (experiment)
LEFT JOIN published p
       ON source_table = '8' AND (p.language, p.system, p.metric) = (s.language, architecture, s.metric)
WHERE test_set = 'null_subject' AND remedy IS NULL AND method IS NULL
  AND s.metric IN ('correct', 'undetermined', 'wrong', 'missing', 'restructured', 'thesis_wrong', 'thesis_missing')
ORDER BY ALL;
COMMENT ON VIEW thesis_figure_12 IS 'Verdicts on the null-subject set, and the thesis''s two rates.';

CREATE VIEW thesis_figure_13 AS
SELECT language, experiment, architecture, synthetic,
       regexp_extract(slice, 'cue=(\w+)', 1) AS cue,
       regexp_extract(slice, 'reference=(\w+)', 1) AS reference_gender,
       metric AS outcome, value AS share, ci_low, ci_high, n
FROM score_details JOIN corpora USING (language)
WHERE test_set = 'gender' AND seed IS NULL AND slice LIKE 'cue=%,reference=%'
ORDER BY ALL;
COMMENT ON VIEW thesis_figure_13 IS 'The subject chosen, by reference gender and cue. The thesis prints no numbers for it.';

CREATE VIEW score_changes AS
SELECT language, direction, experiment, architecture, test_set, metric, evaluated_at, run_id,
       lag(value) OVER w AS old_value, value AS new_value,
       concat_ws(', ',
           CASE WHEN training_data IS DISTINCT FROM lag(training_data) OVER w THEN 'training data' END,
           CASE WHEN checkpoint IS DISTINCT FROM lag(checkpoint) OVER w THEN 'checkpoint' END,
           CASE WHEN test_data <> lag(test_data) OVER w THEN 'test set' END,
           CASE WHEN outputs <> lag(outputs) OVER w THEN 'outputs' END,
           CASE WHEN scorer <> lag(scorer) OVER w THEN 'scorer' END) AS what_changed
FROM evaluations
WINDOW w AS (PARTITION BY language, direction, experiment, architecture, test_set, metric ORDER BY evaluated_at)
QUALIFY old_value <> new_value
ORDER BY evaluated_at, language, experiment, architecture, test_set, metric;
COMMENT ON VIEW score_changes IS 'One row each time a score moved, with which of its inputs differed.';

CREATE VIEW seen_in_training AS
WITH lines AS (
    SELECT language, experiment, architecture, test_set, line, bool_or(in_training) AS is_seen
    FROM sentences GROUP BY ALL
)
SELECT language, experiment, architecture, test_set, count(*) AS sentences,
       count(*) FILTER (is_seen) AS left_out, count(*) FILTER (NOT is_seen) AS scored
FROM lines GROUP BY ALL HAVING left_out > 0 ORDER BY ALL;
COMMENT ON VIEW seen_in_training IS
    'One row per model and test set that it was trained on some of. Where none is scored, scores has no row.';

CREATE VIEW chung_gildea_table_7 AS
SELECT r.language, gold, category, method, precision, recall, f1, ci_low, ci_high, n, folds,
       p.value AS published_f1
FROM recovery_scores r
LEFT JOIN published p ON source_table = 'CG7' AND p.system = method AND p.metric = category || ' f1'
ORDER BY r.language, category, r.rowid;
COMMENT ON VIEW chung_gildea_table_7 IS
    'Recovery of empty categories. The published F1 is on the Chinese Treebank, so it ranks nothing here.';

CREATE VIEW wang_table_5 AS
WITH cost AS (
    SELECT language, experiment AS trained_by, architecture, max(parameters) AS parameters,
           sum(epoch * target_symbols) / nullif(sum(seconds), 0) AS training_symbols_a_second
    FROM checkpoints JOIN training_sets USING (language, experiment) GROUP BY ALL
), decoding AS (
    SELECT language, experiment, architecture, sum(sentences) / sum(seconds) AS sentences_a_second,
           avg(rerank_weight) AS rerank_weight
    FROM decodings GROUP BY ALL
), ours AS (
    SELECT language, experiment, architecture, synthetic, stale,
           max(value) FILTER (test_set = 'general' AND metric = 'bleu') AS bleu,
           max(ci_low) FILTER (test_set = 'general' AND metric = 'bleu') AS ci_low,
           max(ci_high) FILTER (test_set = 'general' AND metric = 'bleu') AS ci_high,
           max(value) FILTER (test_set = 'null_subject' AND metric = 'correct') AS correct
    FROM scores WHERE direction = language || '-en' AND test_set IN ('general', 'null_subject')
    GROUP BY ALL
), theirs AS (
    SELECT system AS published_as,
           max(value) FILTER (metric = 'bleu' AND language = 'zh') AS published_bleu_zh,
           max(value) FILTER (metric = 'bleu' AND language = 'ja') AS published_bleu_ja,
           max(value) FILTER (metric = 'parameters') AS published_parameters,
           max(value) FILTER (metric = 'training_words_a_second') AS published_training_speed,
           max(value) FILTER (metric = 'sentences_a_second') AS published_decoding_speed
    FROM published WHERE source_table LIKE 'W%' GROUP BY ALL
)
SELECT language, experiment, architecture, oracle, synthetic, stale, parameters,
       training_symbols_a_second, sentences_a_second, rerank_weight, bleu, ci_low, ci_high, correct,
       theirs.*
FROM ours JOIN experiments e USING (experiment)
LEFT JOIN cost USING (language, trained_by, architecture)
LEFT JOIN decoding USING (language, experiment, architecture)
LEFT JOIN theirs USING (published_as)
ORDER BY language, architecture, e.rowid;
COMMENT ON VIEW wang_table_5 IS
    'Size, speed and scores of each model, beside Wang et al.''s Tables 5 to 8, which are on subtitles.';

CREATE VIEW attention_by_verdict AS
WITH parts AS (
    FROM attention UNPIVOT ((share, if_even) FOR part IN (
        (verb_ending, verb_ending_if_even) AS verb_ending, (verb, verb_if_even) AS verb,
        (gender_cue, gender_cue_if_even) AS gender_cue,
        (earlier_sentences, earlier_sentences_if_even) AS earlier_sentences,
        (restored_pronoun, restored_pronoun_if_even) AS restored_pronoun))
)
SELECT language, experiment, architecture, test_set, part, verdict, avg(share) AS share,
       avg(if_even) AS if_even, count(share) AS n
FROM parts GROUP BY ALL HAVING n > 0 ORDER BY ALL;
COMMENT ON VIEW attention_by_verdict IS
    'The mean attention on each part of the source, over the sites that have that part.';

CREATE VIEW drop_rates AS
WITH found AS (
    SELECT language, experiment, architecture, test_set, 'all' AS agreement, metric, value, ci_low,
           ci_high, n
    FROM scores
    UNION ALL
    SELECT language, experiment, architecture, test_set, slice[11:], metric, value, ci_low, ci_high, n
    FROM score_details WHERE seed IS NULL AND slice LIKE 'agreement=%'
)
SELECT language, experiment, architecture, test_set, agreement,
       max(value) FILTER (metric = 'dropped') AS dropped,
       max(value) FILTER (metric = 'human_dropped') AS human_dropped,
       max(value) FILTER (metric = 'drop_gap') AS drop_gap,
       max(ci_low) FILTER (metric = 'drop_gap') AS ci_low,
       max(ci_high) FILTER (metric = 'drop_gap') AS ci_high,
       max(n) FILTER (metric = 'dropped') AS n
FROM found WHERE metric IN ('dropped', 'human_dropped', 'drop_gap') GROUP BY ALL ORDER BY ALL;
COMMENT ON VIEW drop_rates IS
    'From English: the share of personal pronouns dropped by the model and by the references, and the gap with its interval.';

CREATE VIEW line_changes AS
WITH numbered AS (
    -- A line is known by its texts, since its number moves when another is added.
    SELECT *,
           dense_rank() OVER (PARTITION BY system_id, language, test_set ORDER BY evaluated_at) AS step,
           row_number() OVER (
               PARTITION BY system_id, seed, language, test_set, evaluated_at, source, reference
               ORDER BY line
           ) AS occurrence
    FROM line_history
), paired AS (
    SELECT a.*, b.output AS old_output, b.errors AS old_errors, b.reasons AS old_reasons
    FROM numbered a JOIN numbered b USING (system_id, language, test_set, source, occurrence, sites, signature)
    WHERE a.step = b.step + 1 AND a.seed IS NOT DISTINCT FROM b.seed
      AND a.reference IS NOT DISTINCT FROM b.reference
      AND a.output <> b.output AND a.errors <> b.errors
)
SELECT language, system_id, experiment, architecture, seed, test_set, line, evaluated_at,
       CASE WHEN errors < old_errors THEN 'fixed' ELSE 'broke' END AS change,
       source, reference, old_output, output AS new_output, old_errors, errors AS new_errors,
       CASE WHEN errors < old_errors THEN old_reasons ELSE reasons END AS reasons
FROM paired ORDER BY evaluated_at, language, system_id, seed, test_set, line;
COMMENT ON VIEW line_changes IS
    'One row per evaluation, system, seed and line whose new output has fewer or more errors than its last, by the same judge and reference.';

CREATE VIEW score_trend AS
WITH each AS (
    SELECT language, system_id, experiment, architecture, test_set, evaluated_at, run_id,
           system_version AS version, system_prompt AS prompt, test_data, outputs, scorer,
           max(value) FILTER (metric = 'restored') AS restored,
           max(ci_low) FILTER (metric = 'restored') AS ci_low,
           max(ci_high) FILTER (metric = 'restored') AS ci_high,
           max(value) FILTER (metric = 'wrong') AS wrong,
           max(value) FILTER (metric = 'missing') AS missing,
           max(value) FILTER (metric = 'bleu') AS bleu
    FROM evaluations GROUP BY ALL
), judges AS (
    SELECT language, system_id, test_set, evaluated_at, min(signature) AS judge
    FROM line_history GROUP BY ALL
), counts AS (
    SELECT language, system_id, test_set, evaluated_at,
           count(*) FILTER (change = 'fixed') AS fixed, count(*) FILTER (change = 'broke') AS broke
    FROM line_changes GROUP BY ALL
)
SELECT language, system_id, experiment, architecture, test_set, row_number() OVER w AS evaluation,
       evaluated_at, run_id, version, prompt, restored, ci_low, ci_high, wrong, missing, bleu,
       CASE WHEN judge = lag(judge) OVER w THEN coalesce(counts.fixed, 0) END AS fixed,
       CASE WHEN judge = lag(judge) OVER w THEN coalesce(counts.broke, 0) END AS broke,
       nullif(concat_ws(', ',
           CASE WHEN test_data <> lag(test_data) OVER w THEN 'test set' END,
           CASE WHEN outputs <> lag(outputs) OVER w THEN 'outputs' END,
           CASE WHEN scorer <> lag(scorer) OVER w THEN 'scorer' END), '') AS what_changed
FROM each LEFT JOIN judges USING (language, system_id, test_set, evaluated_at)
LEFT JOIN counts USING (language, system_id, test_set, evaluated_at)
WINDOW w AS (PARTITION BY language, system_id, test_set ORDER BY evaluated_at)
ORDER BY language, system_id, test_set, evaluated_at;
COMMENT ON VIEW score_trend IS
    'One row per evaluation, system and test set: its main scores, its version and prompt, and how many lines it fixed and broke.';
