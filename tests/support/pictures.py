"""Makes small images without Pillow."""

import base64
import random
import struct
import zlib


def png(shade=0, width=4, height=3):
    return _png_of([bytes([shade]) * width] * height)


def noisy_png(size, seed):
    """Return an image of about `size` bytes, which no compression makes smaller."""
    rng, side = random.Random(seed), round(size**0.5)
    return _png_of([rng.randbytes(side) for _ in range(side)])


def _png_of(rows):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def encoded(data):
    return base64.b64encode(data).decode()


def data_url(data):
    return f"data:image/png;base64,{encoded(data)}"
