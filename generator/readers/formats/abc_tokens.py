"""The tokens of ABC's music lines."""

import re
from fractions import Fraction

_LENGTH = r"\d{0,4}/{0,6}\d{0,4}"
NOTE = re.compile(rf"(\^\^?|__?|=)?([A-Ga-g])([,']*)({_LENGTH})(-?)")
# Word processors curl the quotes of chord symbols and the apostrophes of high notes.
_CURLED = re.compile(r'("[^"]*")|[“”„]|[‘’′]')
_ENDING = r"\d(?:[,-]\d)*"
MARKS = r'![^!]*!|"[^"]*"'
TOKEN = re.compile(
    rf"""(?P<field>\[[A-Za-z]:(?![|:])[^\]]*\])
    |(?P<words>"[^"]*"|![\w.<>()+/=]{{1,30}}!|\+(?:[a-z.]*[h-z][a-z.()]*|D\.[CS]\.|f+|\d)\+)
    |(?P<bar>:*\[?\|[|\]]*:*(?:\ ?\[?{_ENDING})?|::+|\[{_ENDING}|\["[^"]*"(?![^\[\]|]*\])|:\])
    |(?P<tuplet>\(\d(?::\d?){{0,2}})
    |(?P<graces>\{{[^}}]*\}})
    |(?P<chord>(?:\[[^\[\]|]*\]|\+[^+|]*\+){_LENGTH})
    |(?P<note>(?:\^\^?|__?|=)?[A-Ga-g][,']*{_LENGTH})
    |(?P<rest>[zxZX]{_LENGTH})
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |(?P<wrong>["{{\[i-jl-rt])
    |(?P<sign>\S)""",
    re.VERBOSE,
)


def straightened(line: str) -> str:
    return _CURLED.sub(lambda found: found[1] or ('"' if found[0] in "“”„" else "'"), line)


def parse_length(text: str) -> Fraction:
    above, slash, below = text.partition("/")
    parts = int(below.lstrip("/") or 2 ** text.count("/")) if slash else 1
    if not parts or not int(above or 1):
        raise ValueError(f"a note cannot have the length {text}")
    return Fraction(int(above or 1), parts)
