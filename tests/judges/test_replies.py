import pytest
from hypothesis import given
from hypothesis import strategies as st

from judges.replies import read_verdict

READABLE = {
    "yes": [
        "yes",
        "Yes.",
        " YES\n",
        "**yes**",
        "'yes'",
        "Answer: yes",
        "**Verdict:** Yes",
        "The answer is yes.",
        '{"verdict": "yes"}',
        '```json\n{"verdict": "Yes", "why": "no doubt"}\n```',
        "Yes, the passage states it.",
        "no? let me see</think>\nyes",
    ],
    "partial": ["partial", "Partially supported.", "Partial. The passage gives no date."],
    "no": [
        "<think>yes?</think>no",
        "No, the passage alone does not entail the claim.",
        "No - there is no mention of it",
        "No\r\nThe passage is about cats.",
        "```\nno\n```",
    ],
}
UNREADABLE = [
    "Yes, partial",
    "Yes, partial, or no.",
    "Yesterday",
    "Not sure",
    "I'm sorry, I can't help with that.",
    "No, sorry, I cannot assist.",
    "",
    "<think>The answer is yes",
    "yes <think>or is it",
    "<think>yes</think>",
    "yes <think>wait</think> no",
    "No idea",
    "No-one knows",
    "Yes?",
    "yes/no",
    "Yes and no",
    "Yes\nNo",
    "No. Actually, yes.",
    "No, but it is partly right.",
    "Partial, or no",
    "Yes, but the date is missing.",
    "Yes. The passage doesn’t give the year.",
    "I would not say yes",
    '{"verdict": "yes", "verdict": "no"}',
    '{"verdict": "yes", "answer": "no"}',
    '{"verdict": true}',
    '{"note": "yes"}',
    '{"verdict": "yes"',
    '{"a":' * 5000,
    "y\0es",
    "\ud83d",
]


@pytest.mark.parametrize(
    ("reply", "verdict"), [(reply, verdict) for verdict in READABLE for reply in READABLE[verdict]]
)
def test_a_reply_that_says_one_thing_is_a_verdict(reply, verdict):
    assert read_verdict(reply) == verdict


@pytest.mark.parametrize("reply", UNREADABLE, ids=lambda reply: ascii(reply[:40]))
def test_any_other_reply_is_no_verdict(reply):
    assert read_verdict(reply) is None


@given(st.lists(st.sampled_from(["yes", "partial", "no", " ", ".", "\n", "{", "<think>", "\0"])))
def test_reasoning_never_changes_the_verdict(words):
    assert read_verdict(f"<think>{''.join(words)}</think>no") == "no"
