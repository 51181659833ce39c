"""What the words in a table's cells mean: as the user says, or else as some language has them."""

import re
from collections.abc import Iterable, Mapping

from ratings.importing.cells import BLANKS, simplified
from ratings.importing.languages import bare, known_words, languages
from ratings.importing.options import MEANINGS, Options, word_setting
from ratings.importing.questions import Question
from ratings.messages.message import Joined, Message
from ratings.messages.refusals import Refusal

_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[ ./'-]){0,29}")
#: The letters that an English column may have. Any of them means something else elsewhere.
_ENGLISH_LETTERS = [set(letters) for letters in ("wld", "had", "abd", "yn", "tf", "x", "v")]
#: A result in one digit may be points, or the side that won.
DIGITS = {"0", "1", "2", "3"}


def is_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text.strip()))


def is_letter(text: str) -> bool:
    return len(letter := text.strip()) == 1 and letter.isalpha()


class Words:
    def __init__(self, own: Mapping[str, str], language: str) -> None:
        for meaning in own.values():
            if meaning not in MEANINGS:
                raise Refusal(
                    "no_such_meaning",
                    "A word cannot mean {meaning!r}. Choose from {meanings}.",
                    meaning=meaning,
                    meanings=Joined(list(MEANINGS)),
                )
        self._known = known_words(language)
        self._own = {simplified(word): meaning for word, meaning in own.items()}

    def in_english(self, text: str) -> str:
        """The cell's meaning, or the cell itself if that is no word of theirs or of a language."""
        if self._own and (meaning := self._own.get(simplified(text))):
            return meaning
        return self._known.get(bare(text), text.rstrip(". ")) if is_word(text) else text

    def doubtful_digits(self, column: Iterable[str]) -> list[str]:
        """0 is a loss beside 1 and ½, but beside 1 and 2 it may be a draw."""
        marks = {simplified(cell) for cell in column} - BLANKS
        is_coded = len(marks) > 1 and marks & {"2", "3"} and marks <= {*DIGITS, "x", "n"}
        return sorted(marks - self._own.keys()) if is_coded else []

    def doubtful_letters(
        self, column: Iterable[str], *, is_english: bool, has_foreign_headers: bool
    ) -> list[str]:
        """D is a draw beside W and L, but beside V it may be a defeat."""
        letters = {cell.strip().lower() for cell in column if is_letter(cell)}
        english = max((letters & known for known in _ENGLISH_LETTERS), key=len)
        # With no W beside it, L may be short for a home side such as "Local".
        is_lone_l = has_foreign_headers and "w" not in letters
        is_sure = len(english) > 1 or (is_english and english == letters)
        sure = (english if is_sure else {"w", "l"}) - ({"l"} if is_lone_l else set())
        doubtful = letters - self._own.keys() - sure
        # Any other letter is a slip, and only its own row is bad.
        in_use = {"x", *"".join(way for own in languages().values() for way in own.letters)}
        return sorted(doubtful & in_use)


def ask_about_letters(letters: list[str], column: str, language: str) -> Question:
    ways = [way for own in (languages()[language], *languages().values()) for way in own.letters]
    way = next((way for way in (*ways, "1x2", "1n2", "102") if set(letters) <= set(way)), "")
    meanings = dict(zip(way, ("win", "draw", "loss"), strict=False))
    guess = {letter.upper(): meanings[letter] for letter in letters if way}
    message = Message(
        "ambiguous_letters",
        "The column {column!r} has {letters}, which clubs use in different ways. "
        "Say what each means, as in {example}.",
        column=column,
        letters=Joined([letter.upper() for letter in letters]),
        example=word_setting(letters[0].upper(), meanings.get(letters[0], "win")),
    )
    return Question.guessing(message, Options(words=guess) if guess else None)
