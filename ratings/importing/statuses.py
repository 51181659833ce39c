"""What a column such as Status, Deleted or Rated says about whether its row is to be imported."""

import re

from ratings.importing import cells, outcomes

#: Under these headers a yes leaves the row out, and under the others a no does.
_OUT_IF_YES = re.compile(
    r"(is|was)?(deleted|removed|void(ed)?|cancell?ed|annulled|invalid|excluded?|ignored?"
    r"|postponed|unrated|unranked|friendly|casual|practice)"
)
_OUT_IF_NO = re.compile(
    r"(is|was)?(played|valid|rated|ranked|count(s|ed)|completed?|finished|confirmed|approved)"
)
_STRUCK_OUT = re.compile(
    r"void(ed)?|deleted|annulled|invalid|aborted|rejected|duplicate|not (counted|rated)"
    r"|(does not|doesn't) count"
)


def is_flag(header: str) -> bool:
    return bool(_OUT_IF_YES.fullmatch(header) or _OUT_IF_NO.fullmatch(header))


def is_struck_out(plain: str) -> bool:
    return outcomes.is_called_off(plain) or bool(_STRUCK_OUT.fullmatch(plain))


def leaves_out(header: str, text: str) -> bool:
    """Both are in English, and the header is squashed."""
    if (plain := cells.simplified(text)) in cells.BLANKS:
        return False
    if _OUT_IF_YES.fullmatch(header) and outcomes.says_yes(plain):
        return True
    if _OUT_IF_NO.fullmatch(header) and cells.says_no(plain):
        return True
    return is_struck_out(plain)
