import threading
import time
from collections import Counter

import pytest

from nsmt_assets.backends.backend import Search, Source, Turn
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.outside.api import ApiModel
from nsmt_assets.errors import NsmtError
from nsmt_assets_tests.endpoints import Choice, Raw, Refusal, serving

KEY = "sk-test-0123456789abcdef"
LINES = [f"Linea {number}." for number in range(12)]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NSMT_CACHE", str(tmp_path))
    return tmp_path


def asked(body):
    return body["messages"][0]["content"]


def shout(body):
    return asked(body).upper()


def model_at(server, **settings):
    usual = {"model": "m", "language": "es", "key_env": None, "concurrency": 4}
    return ApiModel(api=server.url, **usual | {"prompt": "{source}"} | settings)


def translated(server, lines, said=None, **settings):
    report = (said if said is not None else []).append
    translator = model_at(server, **settings).translator(None, Device("cpu", 1), report)
    sources = [Source(line) if isinstance(line, str) else line for line in lines]
    return translator.translate(sources, Search()), translator.reply_kinds()


def test_the_prompt_takes_the_language_the_speaker_and_the_earlier_lines_as_mere_text():
    line = Source(
        "Di {speaker}.", speaker="Ana", before=[Turn("Hola {source}", "Luis"), Turn("Sí")]
    )
    with serving(lambda _: "Say it.") as server:
        translated(server, [line], prompt="{language}|{context}|{speaker}|{source}", context=2)
    assert asked(server.requests[0]) == "Spanish|Luis: Hola {source}\nSí|Ana|Di {speaker}."


def test_slow_answers_come_back_in_order_and_never_more_at_once_than_allowed():
    lock, waiting, full = threading.Lock(), Counter(), threading.Event()

    def slow(body):
        with lock:
            waiting["now"] += 1
            waiting["most"] = max(waiting["most"], waiting["now"])
        if waiting["now"] == 3:
            full.set()
        if asked(body) != LINES[0]:
            full.wait(30)
        time.sleep(0.05 * (asked(body) == LINES[1]))
        with lock:
            waiting["now"] -= 1
        return shout(body)

    with serving(slow) as server:
        assert translated(server, LINES, concurrency=3)[0] == [line.upper() for line in LINES]
    assert waiting["most"] == 3


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_asks():
    times = []

    def limited(body):
        times.append(time.monotonic())
        return Refusal(429, "Slow down", wait_ms=1200) if len(times) == 1 else shout(body)

    with serving(limited) as server:
        assert translated(server, ["Sí."])[0] == ["SÍ."]
    assert times[1] - times[0] >= 1.2


@pytest.mark.parametrize(
    "fault",
    [
        Raw(b'{"choices": [{"mess', promised=500),
        Raw(b"<html>Bad gateway</html>"),
        Raw(b'{"choices": []}'),
        Raw(b'{"choices": [{"message": {"content": 7}}]}'),
        Raw(b"[1, 2]"),
        Refusal(503, "Overloaded"),
    ],
)
def test_a_passing_fault_is_tried_again_and_never_taken_for_a_translation(fault):
    faults = [fault]
    with serving(lambda body: faults.pop() if faults else shout(body)) as server:
        assert translated(server, ["Sí."]) == (["SÍ."], [None])


def test_lasting_nonsense_stops_the_run_and_the_next_pays_only_for_the_rest():
    def answer(body):
        return Raw(b"<html>") if is_broken and asked(body) == LINES[5] else shout(body)

    with serving(answer) as server:
        is_broken = True
        with pytest.raises(NsmtError, match="does not answer as an OpenAI-compatible API"):
            translated(server, LINES, concurrency=1)
        is_broken, said = False, []
        server.requests.clear()
        sources = list(map(Source, LINES))
        assert model_at(server).requests(sources) == 7
        assert translated(server, LINES, said)[0] == [line.upper() for line in LINES]
        assert model_at(server).requests([*sources, Source("Otra."), Source(" ")]) == 1
        assert model_at(server, version="2").requests(sources) == len(LINES)
        assert model_at(server, options={"top_p": 0.5}).requests(sources) == len(LINES)
    assert sorted(map(asked, server.requests)) == sorted(LINES[5:])
    assert "Sending 7 requests" in said[0]


@pytest.mark.parametrize(
    ("status", "fix"), [(401, "Check the key"), (404, "the model's name"), (400, "model's name")]
)
def test_a_bad_key_or_model_costs_one_request_and_the_error_hides_the_key(status, fix, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    with (
        serving(lambda _: Refusal(status, f"No good: {KEY}")) as server,
        pytest.raises(NsmtError, match=fix) as error,
    ):
        translated(server, LINES, key_env="MY_KEY")
    assert [own["authorization"] for own in server.requests] == [f"Bearer {KEY}"]
    assert KEY not in str(error.value)


def test_a_key_is_sent_only_where_it_is_named_and_is_never_kept(monkeypatch, cache):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with serving(lambda _: f"Your key is {KEY}.") as server:
        outputs, _ = translated(server, ["Sí."], key_env="OPENAI_API_KEY")
    assert outputs == ["Your key is [key]."]
    assert [KEY in path.read_text() for path in cache.rglob("*.json")] == [False]
    with serving(shout) as server:
        translated(server, ["No."])
    assert KEY not in server.requests[0]["authorization"]


def test_refusals_cut_off_answers_and_reasoning_are_told_apart():
    replies = {
        "a": (Choice({"content": None, "refusal": "No."}), "", "refused"),
        "b": (Refusal(400, "Filtered", "content_filter"), "", "refused"),
        "c": (Choice({"content": "We have"}, "length"), "We have", "cut_off"),
        "d": (Choice({"content": "<think>He or"}, "length"), "", "cut_off"),
        "e": ("<think>He? No.</think>She left.", "She left.", "reasoned"),
        "f": (Choice({"content": "I go.", "reasoning_content": "Hm"}), "I go.", "reasoned"),
        "g": ("", "", "empty"),
        "h": ("We left.", "We left.", None),
    }
    with serving(lambda body: replies[asked(body)][0]) as server:
        outputs, kinds = translated(server, list(replies))
    found = zip(map(str.strip, outputs), kinds, strict=True)
    assert list(found) == [own[1:] for own in replies.values()]


def test_a_model_that_takes_no_temperature_is_asked_without_unless_the_user_set_one():
    def strict(body):
        return Refusal(400, "temperature is not supported") if "temperature" in body else "Yes."

    with serving(strict) as server:
        assert translated(server, ["Sí."])[0] == ["Yes."]
        with pytest.raises(NsmtError, match="temperature is not supported"):
            translated(server, ["Sí."], options={"temperature": 0.7})
