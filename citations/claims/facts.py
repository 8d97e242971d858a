"""Whether a sentence with no citation states something that a source could confirm."""

import re

from citations.claims.stops import STOP

FEWEST_WORDS = 4

_SOURCES = (
    r"(?:passages?|sources?|documents?|documentation|contexts?|texts?|excerpts?|snippets?"
    r"|(?:search )?results|information|materials?|resources|references|articles?|knowledge base)"
)
_GIVEN = r"(?:provided|given|retrieved|supplied|above|cited|attached)"
_TELLS = (
    r"(?:say|state|mention|provide|contain|include|give|offer|specify|address|answer|cover|discuss"
    r"|describe|explain|indicate|detail|list|have|tell|make|seem|appear|support)"
)
_OPENER = (
    r"\A(?:(?:however|unfortunately|but|also|overall|finally|therefore|so|that said|note"
    r"|please note(?: that)?|in (?:summary|conclusion|short)|additionally|sorry|again)[,:]? )*"
)
_NOT_A_FACT = re.compile(
    "|".join(
        [
            # The assistant about itself, and refusals.
            rf"{_OPENER}(?:i|i'm|i've|i'd|i'll|my|as an ai|sorry|apologies)\b(?![-/.])",
            r"\b(?:i|we) (?:do not|don't|cannot|can't|could not|couldn't|did not|didn't"
            r"|(?:am|was|are|were) (?:unable|not able))"
            r" (?:to )?(?:know|find|answer|say|tell|provide|determine|help|confirm|have|see|give)",
            r"(?:, |\bbut )i (?:would|can|cannot|can't|will|recommend|suggest|think|believe)\b",
            r"\b(?:not enough|insufficient|no(?: \w+)?) (?:information|mention|context)\b",
            r"\b(?:not possible|impossible|difficult|hard) to (?:say|tell|answer|determine|give"
            r"|provide)|\bcannot be (?:answered|determined)"
            r"|\b(?:answer|prediction) cannot be",
            # Courtesies and lead-ins.
            rf"{_OPENER}(?:sure|certainly|of course|thanks?|hello|hi|(?:great|good) question)"
            r"\b[^.,!]{0,30}[.!]?\Z",
            rf"{_OPENER}(?:(?:sure|certainly)[,!] )?(?:here (?:is|are)|here's|below (?:is|are)"
            r"|the following|let's|let (?:me|us)|please|feel free|hope th|thank you|good luck)",
            r"\b(?:let (?:me|us) know|feel free to|(?:happy|glad) to help|hope (?:this|that) helps"
            r"|if you have (?:any )?(?:\w+ )?questions|as follows|(?:listed|outlined) below)\b",
            r"\bconsult(?:ing)? (?:with )?(?:a|an|your) ",
            # Remarks about the sources.
            rf"\b(?:the|these|those|this|your)(?: {_GIVEN}| available)? {_SOURCES}(?: \w+){{0,3}}"
            rf" (?:(?:(?:does|do|did)(?: not|n't)|fails? to)(?: \w+ly)? {_TELLS}"
            r"|lacks?|\w+ silent)",
            rf"\b(?:none|neither) of the(?:se)?(?: \w+)? {_SOURCES}",
            rf"(?:\bnot|n't)(?: \w+){{1,3}} (?:in|by|from|within) (?:the|these|any)(?: \w+){{0,2}}"
            rf" {_SOURCES}",
            rf"\b(?:found|available|described) in (?:these|the {_GIVEN}) {_SOURCES}",
            rf"\b(?:these|the {_GIVEN}) {_SOURCES} (?:\w+ly |only )?"
            r"(?:provide|offer|give|discuss|cover|focus|contain|describe)",
            r"\bthese (?:suggestions|recommendations|tips) (?:are|may)\b",
            r"\b(?:more|further)(?: \w+)? research is (?:needed|required)",
            r"\b(?:this|my|the above) (?:answer|response|summary|list) (?:is|was|does|may)\b",
            r"抱歉|对不起|我不知道|无法(?:回答|确定|找到)|(?:没有|未)(?:提到|提及|找到)|希望.{0,12}帮助"
            r"|わかりません|分かりません|申し訳|見つかりません",
            r"\b(?:lo siento|no lo sé|no (?:puedo|tengo|encuentro)|je ne (?:sais|peux|trouve)"
            r"|désolée?|ich (?:weiß|kann|habe)(?: \w+){0,4} (?:nicht|keine)|tut mir leid"
            r"|não (?:sei|posso|encontrei))\b",
        ]
    )
)
_ANNOUNCES = re.compile(
    r"(?<! and )\b(?:several|various|many|few|(?:number|variety|range) of|multiple|numerous|certain"
    r"|different|some|these|the following)(?: \w+){0,2} (?:ways|methods|steps|factors|reasons"
    r"|strategies|options|approaches|things|techniques|considerations|aspects|points|measures|tips"
    r"|scenarios|conditions|consequences|resources|exceptions)"
    r"(?:\.?\Z| (?:to|that|you|for|which|can|available)\b[^,;:]*\Z)"
)
_UNSPACED = re.compile(r"[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LONGEST_READ = 1000


def word_count(text: str) -> int:
    """Count the words. In scripts without spaces, two characters count as one."""
    return len(re.findall(r"\w\S*", _UNSPACED.sub(" ", text))) + len(_UNSPACED.findall(text)) // 2


def states_a_fact(sentence: str) -> bool:
    text = sentence[:_LONGEST_READ].replace("’", "'").strip("*_ ").lower()
    last = sentence.rstrip("*_\"”') ")[-1:]
    if last in "?？؟:：":
        return False
    has_digit = any(map(str.isdecimal, text))
    is_sentence = bool(STOP.match(last))
    fewest = 2 if has_digit and is_sentence else 3 if has_digit or is_sentence else FEWEST_WORDS
    if word_count(text) < fewest or (sentence.istitle() and not is_sentence and not has_digit):
        return False
    return not _NOT_A_FACT.search(text) and (has_digit or not _ANNOUNCES.search(text))
