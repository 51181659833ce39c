"""The stop of an import that could read its file in more than one way."""

from typing import Self

from ratings.importing.options import Options
from ratings.messages.message import Message
from ratings.messages.refusals import Refusal


class Question(Refusal):
    #: The likeliest answer, if there is one.
    guess: Options | None = None

    @property
    def is_about_table(self) -> bool:
        """Whether columns' roles and words' meanings answer it, rather than another option."""
        return not self.guess or bool(self.guess.columns or self.guess.words)

    @classmethod
    def guessing(cls, message: Message, guess: Options | None) -> Self:
        question = cls.saying(message)
        question.guess = guess
        return question
