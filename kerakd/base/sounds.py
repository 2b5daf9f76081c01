"""What kerakd assumes about letters, for the Latin, Cyrillic and Greek scripts.

The typo simulator draws on these, and a model stores them as a table. In any other script every
letter is a consonant that sounds like no other, which costs only some recall of distant typos.
"""

import unicodedata

VOWELS = frozenset("aeiouyæøœı" + "аеиоуыэюяієьъ" + "αεηιουω")
LIKE_SOUNDS = ("ckq", "sz", "шщ", "сз")
KEYBOARDS = (("qwertyuiop", "asdfghjkl", "zxcvbnm"), ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"))


def bare(char: str) -> str:
    """Returns a letter in lower case, without its accents."""
    return unicodedata.normalize("NFD", char.lower())[0]


def sound(char: str) -> str:
    """Returns the letter that stands for all that sound like `char`, or "" for a vowel."""
    letter = bare(char)
    if letter in VOWELS:
        return ""
    return next((group[0] for group in LIKE_SOUNDS if letter in group), letter)
