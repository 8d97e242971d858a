"""Just enough English to see that "grew" and "growing" are one word."""

import re
from functools import lru_cache

_FUNCTION_WORDS = """
    a about according across additionally after against along already also although am among an
    and another any approximately are around as at be because been before being besides between
    both but by can could did do does done during e each eg either etc even example finally for
    from further furthermore g had has have having he hence her here hers him his how however i
    ie if in include included includes including indeed instance instead into is it its itself
    just like may me meanwhile might moreover my of on one onto or other others our out over
    overall own per rather s shall she should since so some such than that the their them
    themselves then there thereby therefore these they this those though through throughout thus
    to too toward towards under up upon us various very via was we well were what when where
    whereas whether which while who whom whose why will with within would yet you your
    al como con de del el en es la las los para por que se su un una y
    au aux dans des du est et le les pour qui sur une
    auf das dem den der ein eine für im ist mit und von zu
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_IRREGULAR_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, die died dying death,
    draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt, fight fought,
    find found, fly flew flown, foot feet, get got, give gave given, go went gone goes going,
    grow grew grown growth, hold held, keep kept, know knew known, lead led, leave left,
    life lives, lose lost loss, make made, man men, mean meant, meet met, mouse mice, pay paid,
    person people, rise rose risen, run ran, say said, see saw seen, sell sold, send sent,
    show shown, sing sang sung, speak spoke spoken, spend spent, stand stood, take took taken,
    teach taught, tell told, think thought, tooth teeth, use used uses using, win won,
    woman women, write wrote written, not no never,
    1 first 1st, 2 two second 2nd, 3 three third 3rd, 4 four fourth 4th, 5 five fifth 5th,
    6 six sixth 6th, 7 seven seventh 7th, 8 eight eighth 8th, 9 nine ninth 9th, 10 ten tenth 10th,
    11 eleven, 12 twelve
"""
_IRREGULAR = {
    form: forms.split()[0] for forms in _IRREGULAR_FORMS.split(",") for form in forms.split()
}
_PLURAL = re.compile(r"(?<=\w\w[^sui])s\Z")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ing|ed|en|ly)\Z|(?<=\w{4})(?:er|est|ment|ness|ation|at(?:e|ed|ing)|ion|ity|ive"
    r"|al|ally)\Z|(?<=[а-я]{3})(?:[аяы]ми|[ое]го|[аеиоуыюя][вемхйяю]?|ь)\Z"
)
_TAIL = re.compile(r"(?<=\w{3})[aeio]\Z|(?<=([a-z]))\1\Z")
_LONGEST = 40


def stem(word: str) -> str:
    """Return the stem of a lower-case word. It is for comparing, and need not be a word itself."""
    return _stem(word[:_LONGEST])


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    word = _IRREGULAR.get(word, word)
    if not word.isalpha():
        return word
    word = _PLURAL.sub("", word).replace("iz", "is").replace("yz", "ys").replace("our", "or")
    word = _ENDING.sub("", _ENDING.sub("", word))
    return _TAIL.sub("", _TAIL.sub("", word.removesuffix("y") if len(word) > 3 else word))
