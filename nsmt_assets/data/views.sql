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
    WHERE test_set = 'null_subject' AND remedy IS NULL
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
WHERE s.test_set = 'null_subject' AND s.metric = 'bleu'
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
WHERE test_set = 'null_subject' AND remedy IS NULL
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
