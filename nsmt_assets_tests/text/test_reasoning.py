import pytest

from nsmt_assets.text.reasoning import reasoning_spans, without_reasoning

ANSWER, DRAFT = "We missed the train.", "A first try: I missed the train."


@pytest.mark.parametrize(
    "reply",
    [
        "<think>\n{draft}\n</think>\n\n{answer}\n",
        "<THINK>{draft}</THINK> {answer}",
        "<thinking>{draft}</thinking>{answer}",
        "<seed:think>{draft}</seed:think>{answer}",
        "<thought>{draft}</thought>{answer}",
        "<reasoning>{draft}</reasoning>\n<answer>\n{answer}\n</answer>",
        "{draft}\n</think>\n\n{answer}",
        "<think>{draft}</think>{draft}</think>{answer}",
        "<think>{draft} <reasoning>a</reasoning> {draft}</think>{answer}",
        "{answer} <think>{draft}",
        "[THINK]{draft}[/THINK]{answer}",
        "◁think▷{draft}◁/think▷{answer}",
        "<|begin_of_thought|>{draft}<|end_of_thought|>\n\n"
        "<|begin_of_solution|>{answer}<|end_of_solution|>",
        "<|START_THINKING|>{draft}<|END_THINKING|><|START_RESPONSE|>{answer}<|END_RESPONSE|>",
        "<|inner_prefix|>{draft}<|inner_suffix|>{answer}",
        "<|channel>thought\n{draft}<channel|>{answer}",
        "<|channel|>analysis<|message|>{draft}<|end|>"
        "<|start|>assistant<|channel|>final<|message|>{answer}",
        "<|channel|>final<|message|>{answer}",
        "analysis{draft}assistantfinal{answer}",
    ],
)
def test_only_the_answer_is_left(reply):
    assert without_reasoning(reply.format(draft=DRAFT, answer=ANSWER)) == ANSWER


@pytest.mark.parametrize(
    "opening", ["<think>\n", "[THINK]", "<|channel|>analysis<|message|>", "analysis"]
)
def test_reasoning_that_never_closes_leaves_no_answer(opening):
    assert without_reasoning(f"{opening}{DRAFT}\n{DRAFT}") == ""


@pytest.mark.parametrize(
    "text",
    [" I think so. ", "[thinking] Where is he?", "analysis of the final", "<answer>a</answer>", ""],
)
def test_other_text_is_left_as_it_is(text):
    assert reasoning_spans(text) == []
    assert without_reasoning(text) == text


def test_spans_count_code_points_and_hold_the_tags():
    text = "😀<think>a\nb</think>c\n<think>d</think>e"
    assert reasoning_spans(text) == [(1, 19), (21, 37)]
