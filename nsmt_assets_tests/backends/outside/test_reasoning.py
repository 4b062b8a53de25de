"""Chat models that write a given reply, through transformers' own search and tokeniser."""

import pytest

from nsmt_assets.backends import registry
from nsmt_assets.backends.backend import Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets_tests.backends.families import transformers
from nsmt_assets_tests.pipeline.building import Bench

tokenizers = pytest.importorskip("tokenizers")

SOURCE, ANSWER = "Abbiamo perso il treno.", "We missed the train."
DRAFT = "I missed the train.\n" * 8
TURN = "U{{ messages[0].content }}<eos>A"
CHANNELS = ["<|channel|>", "<|message|>", "<|end|>", "<|start|>"]


def save_chat_model(folder, template=TURN, special=(), positions=512):
    """Its symbols are bytes."""
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {symbol: number for number, symbol in enumerate(["<eos>", *letters])}
    ends = dict.fromkeys(("unk_token", "bos_token", "eos_token"), "<eos>")
    tokenizer = transformers.GPT2Tokenizer(vocabulary, [], **ends)
    tokenizer.add_tokens(list(special), special_tokens=True)
    tokenizer.chat_template = template
    sizes = {"n_embd": 4, "n_layer": 1, "n_head": 1, "bos_token_id": 0, "eos_token_id": 0}
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_positions=positions, **sizes)
    for part in (tokenizer, transformers.GPT2LMHeadModel(config)):
        part.save_pretrained(folder / "model")
    return tokenizer


@pytest.fixture
def script(monkeypatch):
    """Makes the model write the reply for the source in its prompt. Gives what it has written."""
    generate = transformers.GPT2LMHeadModel.generate

    def write(tokenizer, replies):
        prompts, written = [], {}

        def next_symbol(numbers):
            text = tokenizer.decode(numbers)
            if not any(numbers[: len(prompt)] == prompt for prompt in prompts):
                prompts.append(numbers)
            start = next(len(prompt) for prompt in prompts if numbers[: len(prompt)] == prompt)
            source = next(source for source in replies if source in text)
            written[source] = text
            return [*tokenizer.encode(replies[source])[len(numbers) - start :], 0][0]

        def scripted(model, **arguments):
            def allowed(row, numbers):
                return [next_symbol(numbers.tolist())]

            return generate(model, **arguments, prefix_allowed_tokens_fn=allowed)

        monkeypatch.setattr(transformers.GPT2LMHeadModel, "generate", scripted)
        return written

    return write


def translate(folder, *sources, **keys):
    backend = registry.outside("it", folder, huggingface="model", **keys)
    translator = backend.translator(None, Device("cpu", 1), print)
    return translator.translate([Source(text) for text in sources], Search())


@pytest.mark.parametrize(
    ("reply", "template", "special"),
    [
        (f"<think>\n{DRAFT}</think>\n\n{ANSWER}\n", TURN, []),
        (f"<think>\n{DRAFT}</think>\n\n{ANSWER}", None, []),
        (f"{DRAFT}</think>\n\n{ANSWER}", TURN + "<think>\n\n", []),
        (f"{DRAFT}</think>{ANSWER}", TURN + "{# </think> #}", []),
        (f"[THINK]{DRAFT}[/THINK]{ANSWER}", TURN, ["[THINK]", "[/THINK]"]),
        (f"◁think▷{DRAFT}◁/think▷{ANSWER}", TURN, []),
        (
            f"<|channel|>analysis<|message|>{DRAFT}<|end|>"
            f"<|start|>assistant<|channel|>final<|message|>{ANSWER}<|end|>",
            TURN,
            CHANNELS,
        ),
    ],
    ids=["tags", "no chat", "opened", "only closed", "special", "bytes", "channels"],
)
def test_reasoning_longer_than_any_answer_is_left_out(reply, template, special, script, tmp_path):
    script(save_chat_model(tmp_path, template, special), {SOURCE: reply, "Piove.": "It rains."})
    outputs = translate(tmp_path, SOURCE, "Piove.")
    # Under a template that opens the reasoning, the second reply never leaves it.
    assert outputs == [ANSWER, "" if "<think>" in str(template) else "It rains."]


@pytest.mark.parametrize(("spare", "output"), [(0, ANSWER), (-1, "")])
def test_reasoning_has_a_limit_and_the_answer_its_own_length(
    spare, output, script, tmp_path, monkeypatch
):
    reasoning = f"<think>{DRAFT}</think>"
    monkeypatch.setattr("nsmt_assets.backends.replies.MOST_REASONING", len(reasoning) + spare)
    script(save_chat_model(tmp_path), {SOURCE: reasoning + ANSWER})
    assert translate(tmp_path, SOURCE) == [output]


@pytest.mark.parametrize("spare", [-9, 5])
def test_a_reply_that_outgrows_the_model_s_positions_gives_no_draft(spare, script, tmp_path):
    reasoning = f"<think>{DRAFT}</think>"
    positions = len(SOURCE) + 3 + len(reasoning) + spare
    script(save_chat_model(tmp_path, positions=positions), {SOURCE: reasoning + ANSWER})
    assert translate(tmp_path, SOURCE) == [""]


def test_a_template_s_switch_turns_reasoning_off(script, tmp_path):
    switch = "{% if enable_thinking is false %}<think></think>{% else %}<think>{% endif %}"
    written = script(save_chat_model(tmp_path, TURN + switch), {SOURCE: ANSWER})
    assert translate(tmp_path, SOURCE) == [ANSWER]
    assert f"<think></think>{ANSWER}" in written[SOURCE]


def test_tags_in_the_prompt_or_the_source_open_no_reasoning(script, tmp_path):
    marked = {"<thought>Piove.</thought>": "<thought>It rains.</thought>"}
    script(save_chat_model(tmp_path), {SOURCE: ANSWER, **marked})
    outputs = translate(tmp_path, SOURCE, *marked, prompt="{source}\nWrite no <think>")
    assert outputs == [ANSWER, *marked.values()]


def test_a_study_says_which_lines_have_no_answer(script, tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch)
    bench.write("src.it", SOURCE, "Piove.")
    replies = {SOURCE: f"<think>a</think>{ANSWER}", "Piove.": "<think>It rains."}
    script(save_chat_model(tmp_path), replies)
    bench.study(
        test_sets={"t": {"it": {"source": "src.it"}}}, systems={"hf": {"huggingface": "model"}}
    )
    bench.build("translations")
    built = bench.built("hf/translations", "it")
    assert built.table("translations")["output"].to_list() == [ANSWER, ""]
    assert "empty, such as line 2" in " ".join(built.manifest.warnings)
    assert built.manifest.fingerprint["settings"]["reasoning"], "Cut replies must go stale."
