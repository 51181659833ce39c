"""Names as a search compares them."""

import unicodedata

# Only the accents of Latin, Greek and Cyrillic: in other scripts a mark makes another letter.
_PLAIN = str.maketrans(
    dict.fromkeys(map(chr, range(0x300, 0x370)), "")
    | dict(zip("øłđðħŧı’", "olddhti'", strict=True))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
)


def searchable(name: str) -> str:
    """A name without its letter case, accents, outer spaces or Unicode form."""
    if name.isascii():
        return name.lower().strip()
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", name).casefold())
    return unicodedata.normalize("NFC", apart.translate(_PLAIN)).strip()
