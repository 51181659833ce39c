import struct
import zlib
from base64 import b64decode
from io import BytesIO

import pytest
from PIL import Image

from ratings.site.branding import read_logo

GREY, COLOUR, GREY_AND_ALPHA, COLOUR_AND_ALPHA = 0, 2, 4, 6


def deep_png(kind, pixels, clear=()):
    """One row, at 16 bits a channel. Pillow cannot write most of these."""

    def words(values):
        return struct.pack(f">{len(values)}H", *values)

    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + zlib.crc32(content).to_bytes(4)

    chunks = [
        b"IHDR" + struct.pack(">2I5B", len(pixels), 1, 16, kind, 0, 0, 0),
        *([b"tRNS" + words(clear)] if clear else []),
        b"IDAT" + zlib.compress(b"\0" + b"".join(map(words, pixels))),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


@pytest.mark.parametrize(
    ("kind", "pixels", "clear", "expected"),
    [
        (GREY, [[0x4000], [0xFFFF]], (), ["404040ff", "ffffffff"]),
        (GREY, [[0x4000], [0x8000]], [0x8000], ["404040ff", "80808000"]),
        (GREY_AND_ALPHA, [[0x4000, 0x8000]], (), ["40404080"]),
        (COLOUR, [[0x1000, 0x2000, 0x3000]], (), ["102030ff"]),
        (COLOUR, [[0, 0, 0], [0x1000, 0x2000, 0]], [0x1000, 0x2000, 0], ["000000ff", "10200000"]),
        (COLOUR_AND_ALPHA, [[0x1000, 0x2000, 0x3000, 0x8000]], (), ["10203080"]),
    ],
)
def test_a_16_bit_logo_keeps_its_shades_and_its_transparency(kind, pixels, clear, expected):
    logo = Image.open(BytesIO(b64decode(read_logo(deep_png(kind, pixels, clear)))))
    assert logo.tobytes().hex(" ", 4).split() == expected
