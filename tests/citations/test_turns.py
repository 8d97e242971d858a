"""What an earlier assistant turn wrote is no evidence, in a string prompt as in chat messages."""

import pytest

from citations import check
from citations.explain import locate_in_prompt
from citations.formats import parse_record

SHOWN = "The pool is heated to 28 degrees all winter."
DROPPED = "Towels can be hired at the desk for 3 euros."
LATER = "The sauna closes at nine in the evening."
FIRST, SAID, SECOND = (
    f"[1] {SHOWN}\nIs it warm?",
    f"It is. [2] {DROPPED}",
    f"[3] {LATER}\nAnd later?",
)


def tagged(user, assistant, end, start=""):
    return f"{start}{user}{{}}{end}{assistant}{{}}{end}{user}{{}}{end}{assistant}"


def llama_3(role):
    return f"<|start_header_id|>{role}<|end_header_id|>\n\n"


TOKENS = {
    "chatml": tagged("<|im_start|>user\n", "<|im_start|>assistant\n", "<|im_end|>\n"),
    "phi-4": tagged("<|im_start|>user<|im_sep|>", "<|im_start|>assistant<|im_sep|>", "<|im_end|>"),
    "llama-3": tagged(llama_3("user"), llama_3("assistant"), "<|eot_id|>", "<|begin_of_text|>"),
    "llama-2": "<s>[INST] <<SYS>>\nBe brief.\n<</SYS>>\n\n{} [/INST] {} </s><s>[INST] {} [/INST]",
    "mistral-tools": "<s>[INST]{}[/INST]{}</s>[TOOL_RESULTS]{}[/TOOL_RESULTS]",
    "gemma": tagged("<start_of_turn>user\n", "<start_of_turn>model\n", "<end_of_turn>\n", "<bos>"),
    "phi-3": tagged("<|user|>\n", "<|assistant|>\n", "<|end|>\n"),
    "harmony": "<|start|>user<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}"
    "<|end|><|start|>functions.search to=assistant<|message|>{}<|end|><|start|>assistant",
    "deepseek": tagged("<｜User｜>", "<｜Assistant｜>", "", "Be brief."),
    "granite": tagged(
        "<|start_of_role|>user<|end_of_role|>",
        "<|start_of_role|>assistant<|end_of_role|>",
        "<|end_of_text|>\n",
    ),
    "command": tagged(
        "<|START_OF_TURN_TOKEN|><|USER_TOKEN|>",
        "<|START_OF_TURN_TOKEN|><|CHATBOT_TOKEN|>",
        "<|END_OF_TURN_TOKEN|>",
    ),
}
TEMPLATES = TOKENS | {
    "human": tagged("\n\nHuman: ", "\n\nAssistant: ", ""),
    "roles": "system: Be brief.\nuser: {}\nassistant: {}\nuser: {}",
    "buffer": "Be brief.\n\nCurrent conversation:\nHuman: {}\nAI: {}\nHuman: {}\nAI:",
    "vicuna": "A chat with a helpful assistant. USER: {} ASSISTANT: {}</s>USER: {} ASSISTANT:",
    "alpaca": tagged("### Instruction:\n", "### Response:\n", "\n\n"),
    "windows": tagged("User: ", "Assistant: ", "\r\n\r\n"),
}


def record(prompt, cited, chunks=(SHOWN, DROPPED, LATER)):
    claims = [{"text": "It is so.", "citations": [it]} for it in cited]
    return {"prompt": prompt, "chunks": list(chunks), "claims": claims}


def outcomes(*arguments, **named):
    return [row["reason"] or row["provenance"] for row in check(record(*arguments, **named))]


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_only_the_assistants_turn_is_left_out(template):
    prompt = template.format(FIRST, SAID, SECOND)
    assert outcomes(prompt, "123") == ["pass", "not_in_prompt", "pass"]
    assert outcomes(prompt, "123", chunks=()) == ["pass", "provenance_failed", "pass"]


@pytest.mark.parametrize("name", ["chatml", "human"])
def test_a_quote_from_that_turn_is_named_and_marked(name):
    prompt = TEMPLATES[name].format(FIRST, "Hello.\n\nSwimming caps are a must.", SECOND)
    logged = record(prompt, [{"chunk_id": "1", "quote": "Swimming caps are a must."}])
    [row] = check(logged)
    assert row["reason"] == "span_outside_context"
    assert "an earlier assistant turn" in row["detail"]
    answer = parse_record(logged)
    view = locate_in_prompt(answer, answer.claims[0].citations[0])
    assert [prompt[slice(*mark.span)] for mark in view.marks] == ["Swimming caps are a must."]
    assert not any("caps" in prompt[slice(*mark.span)] for mark in view.context)


@pytest.mark.parametrize("inner", TEMPLATES.values(), ids=TEMPLATES)
@pytest.mark.parametrize("outer", ["chatml", "llama-2", "human", "buffer"])
def test_a_dialogue_in_a_chunk_stays_evidence(inner, outer):
    dialogue = inner.format("Can I hire a towel here?", "Yes, for 3 euros.", "Thank you, goodbye.")
    chunks = (f"From the front desk\n{dialogue}".strip(), DROPPED, LATER)
    prompt = TEMPLATES[outer].format(f"[1] {chunks[0]}\nIs it so?", SAID, SECOND)
    assert outcomes(prompt, "123", chunks) == ["pass", "not_in_prompt", "pass"]


@pytest.mark.parametrize("name", ["chatml", "llama-2", "human", "roles"])
@pytest.mark.parametrize(
    "frame", ["Sources\n\n{}\n\nQuestion: why?", "Human: Read this.\n{}\n\nAssistant:"]
)
def test_a_dialogue_in_a_document_stays_evidence_with_no_chunks_logged(name, frame):
    dialogue = TEMPLATES[name].format("Can I hire a towel?", DROPPED, "Thanks.").strip()
    prompt = frame.format(f"[1] A call to the desk\n{dialogue}\n\n[2] {LATER}")
    cited = [{"chunk_id": "1", "quote": DROPPED}, "2"]
    assert outcomes(prompt, cited, chunks=()) == ["pass", "pass"]


@pytest.mark.parametrize(
    "template",
    [
        "User: Hello\nAssistant: {said}\n\n{evidence}\n\nUser: And later?\nAssistant:",
        "So far\n\nUser: Hello\n\nAssistant: {said}\n\nSources:\n{evidence}\n\nUser: And later?",
        "User: Hello\nAssistant: {said}\n{evidence}\nQuestion: And later?",
        "User: Hello\nAssistant: {said}\nObservation: {evidence}\nAssistant:",
    ],
)
def test_evidence_that_follows_a_pasted_history_is_not_part_of_it(template):
    prompt = template.format(said=SAID, evidence=f"[1] {SHOWN}\n[3] {LATER}")
    assert outcomes(prompt, "123") == ["pass", "not_in_prompt", "pass"]
