"""A site's own logo and colour, made fit to show."""

import re
from base64 import b64encode
from io import BytesIO
from typing import TYPE_CHECKING, NamedTuple

from ratings.messages.refusals import Refusal

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_LOGO_BYTES = 4 * 2**20
_MAX_LOGO_PIXELS = 25_000_000
_LOGO_BOX = (512, 192)

_WHITE, _BLACK = "#ffffff", "#000000"
# The stylesheet's darkest ground in the light scheme, and its lightest in the dark one.
_LIGHT_GROUND, _DARK_GROUND = "#f1f3f8", "#1a2133"
_READABLE = 4.6  # WCAG's AA asks for 4.5


class Palette(NamedTuple):
    action: str  # under white text
    hover: str
    light_accent: str  # as text
    dark_accent: str
    light_wash: str  # under any text
    dark_wash: str


def read_logo(content: bytes) -> str:
    """A small PNG, in base 64. Drawing it afresh drops all but the picture."""
    from PIL import Image, ImageOps  # here, since few processes ever need it

    if len(content) > MAX_LOGO_BYTES:
        raise Refusal(
            "logo_too_large",
            "The logo is over {most} MiB.",
            most=MAX_LOGO_BYTES // 2**20,
            field="logo",
        )
    try:
        with Image.open(BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF"]) as image:
            if image.width * image.height > _MAX_LOGO_PIXELS:
                raise Image.DecompressionBombError
            logo = _in_rgba(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise Refusal(
            "logo_has_too_many_pixels",
            "The logo has over {most:,} pixels.",
            most=_MAX_LOGO_PIXELS,
            field="logo",
        ) from None
    except (OSError, SyntaxError, ValueError):
        raise Refusal(
            "not_a_logo", "The logo is not a whole PNG, JPEG, WebP or GIF.", field="logo"
        ) from None
    logo.thumbnail(_LOGO_BOX)
    logo.info.clear()
    logo.save(png := BytesIO(), "PNG")
    return b64encode(png.getvalue()).decode()


def _in_rgba(image: "Image") -> "Image":
    clear = image.info.get("transparency")
    if isinstance(clear, tuple) and max(clear) > 255:
        # Pillow has cut 16-bit colours to 8 bits, but not the one that stands for transparent.
        image.info["transparency"] = tuple(channel >> 8 for channel in clear)
    if image.mode != "I;16":
        return image.convert("RGBA")
    # Pillow would clip 16-bit grey to 8 bits, which turns all but the darkest shades white.
    grey, levels = image.convert("I"), range(2**16)
    logo = grey.point([level >> 8 for level in levels], "L")
    logo.putalpha(grey.point([0 if level == clear else 255 for level in levels], "L"))
    return logo.convert("RGBA")


def read_colour(text: str) -> str:
    if not (found := re.fullmatch(r"#?([0-9a-f]{3}|[0-9a-f]{6})", text.strip().lower())):
        raise Refusal(
            "not_a_colour",
            "Write the colour like #0b7a5c, not {given!r}.",
            given=text,
            field="colour",
        )
    return "#" + (found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1]))


def palette_of(colour: str) -> Palette:
    """Each shade is as near to the colour as readable text allows."""
    action = _shade(colour, _BLACK, against=[_WHITE])
    light_wash, dark_wash = _mix(action, _WHITE, 0.92), _mix(action, "#121725", 0.82)
    return Palette(
        action,
        _mix(action, _BLACK, 0.18),
        _shade(colour, _BLACK, against=[_LIGHT_GROUND, light_wash]),
        _shade(colour, _WHITE, against=[_DARK_GROUND, dark_wash, _mix(action, "#0d1020", 0.65)]),
        light_wash,
        dark_wash,
    )


def contrast(one: str, other: str) -> float:
    """WCAG's ratio, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _shade(colour: str, towards: str, against: list[str]) -> str:
    shades = (_mix(colour, towards, step / 50) for step in range(51))
    return next(s for s in shades if all(contrast(s, ground) >= _READABLE for ground in against))


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def _luminance(colour: str) -> float:
    channels = (value / 255 for value in bytes.fromhex(colour[1:]))
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
