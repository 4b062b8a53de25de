from nsmt_assets.results.board import Board, Gap, Score, System
from nsmt_assets.results.report.answer import SAW_TEST_DATA, verdict_on


def test_no_lead_is_worked_out_from_scores_on_different_sentences():
    """On the ten sites that both are scored on, the system with the higher score is the worse."""
    new = System("new", scores={("restored", None): Score(0.8, 0.7, 0.9, 100)})
    old = System("old", marks=[SAW_TEST_DATA], scores={("restored", None): Score(0.7, 0.4, 1, 10)})
    gaps = {("new", "old", "restored"): Gap(-0.6, -0.9, -0.3, 0.01)}
    finding = verdict_on(Board("it", systems=[new, old], gaps=gaps))
    assert finding.lead == "No one system is shown to be best."
    assert finding.text == (
        "new has the top score, 80.0% of 100 dropped subjects, but not all are scored on the same "
        "sentences."
    )
