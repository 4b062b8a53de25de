"""The columns that several tables have."""

from typing import Annotated

from nsmt_assets.text.rows import Timestamp

Language = Annotated[str, "The language that is not English."]
Direction = Annotated[str, "The direction of translation, such as it-en."]
Experiment = Annotated[str, "The experiment, or an outside system's name."]
Architecture = Annotated[str | None, "The model's architecture. Null for an outside system."]
Seed = Annotated[int | None, "The training seed. Null for an outside system."]
TestSet = Annotated[
    str, "general, null_subject, gender, shared_null_subject, or a set of the user's."
]
Metric = Annotated[str, "The metric's name, as in `nsmt score`."]
Value = Annotated[
    float, "The score, as the mean over seeds. BLEU and chrF run to 100, the rest to 1."
]
Low = Annotated[float | None, "The lower end of the 95% interval."]
High = Annotated[float | None, "The upper end of the 95% interval."]
Count = Annotated[int, "How many sentences, sites or verbs were judged."]
Spread = Annotated[float | None, "The sample standard deviation over seeds. Null for one seed."]
Seeds = Annotated[int, "How many runs the value is the mean of."]
Resampled = Annotated[str, "What the interval resamples, sentence or document."]
Signature = Annotated[str | None, "sacreBLEU's signature."]
Synthetic = Annotated[bool, "Whether the corpus or the test set comes from the starter grammar."]
InTraining = Annotated[
    int | None,
    "Test sentences that the score leaves out, since some seed was trained on them. Null where "
    "unknown.",
]
EvaluatedAt = Annotated[Timestamp, "When the score was worked out, in UTC."]
RunId = Annotated[str, "The Dagster run that did the work."]
Weights = Annotated[str | None, "The start of the SHA-256 of the weights, one for each seed."]
TrainingData = Annotated[str | None, "The fingerprint of what the checkpoint was trained on."]
TestData = Annotated[str, "The fingerprint of the test set's sentences and sites."]
Outputs = Annotated[str, "The fingerprint of the translations."]
Scorer = Annotated[str, "The fingerprint of the scorer's version and its parsers."]
Stale = Annotated[
    bool | None, "Whether an input has changed since. The table partitions says which."
]
Line = Annotated[int, "The sentence's number in its test set, from 1."]
Doc = Annotated[str | None, "The sentence's document, where known."]
Source = Annotated[str, "The source sentence."]
Reference = Annotated[str | None, "The reference translation."]
Output = Annotated[str, "The system's translation."]
Epoch = Annotated[float, "Passes over the training set."]
Updates = Annotated[int, "Steps of the optimiser."]
Seconds = Annotated[float, "The time taken."]
Domain = Annotated[str | None, "The sentence's kind of text, such as news, where known."]
