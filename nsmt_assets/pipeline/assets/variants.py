"""The variants of a language, such as zh-TW, that a study states for its texts."""

from nsmt_assets.backends.backend import Variants
from nsmt_assets.pipeline.study.plan import StudyPlan


def variants_of(plan: StudyPlan, language: str) -> Variants:
    """A test set that is drawn from the corpus has the corpus's variant."""
    corpus = plan.study.corpora.get(language)
    of_corpus = corpus.variant if corpus else None
    stated = dict.fromkeys(plan.drawn_test_sets(language), of_corpus)
    stated |= {name: text.variant for name, text in plan.own_test_sets(language).items()}
    return Variants(of_corpus, {name: tag for name, tag in stated.items() if tag})
