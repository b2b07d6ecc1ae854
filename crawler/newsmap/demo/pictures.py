"""The paper's photographs: little seascapes, painted on request."""

import math
import random
import struct
import zlib

WIDTH, HEIGHT = 480, 300
_HORIZON = 200
_SHADES = 50  # The palette starts with the sky's shades, and the sea's follow.
_SUN, _FAR, _NEAR, _SAIL = range(2 * _SHADES, 2 * _SHADES + 4)
# High sky, low sky, sea, sun and land.
_WEATHERS = (
    ("5b86b0", "f7d6ad", "35688a", "fff4d6", "27454f"),
    ("6fb3d6", "e2f2f2", "2a7f9b", "fffbe8", "3f7358"),
    ("4a4577", "f29a6b", "3c3f6b", "ffe2a0", "262440"),
    ("14213d", "47658c", "16294a", "eef1e6", "0c1526"),
    ("9db3b5", "f0ead8", "668f94", "ffffff", "55705f"),
    ("d98a7c", "fbe3b5", "5d8a94", "fff7e0", "5b4a4e"),
)


def seascape(seed: int) -> bytes:
    """A PNG file, the same for the same `seed`."""
    chance = random.Random(seed)
    sun_x, sun_y, boat_x = chance.randrange(140, 340), chance.randrange(60, 130), chance.randrange(190, 290)
    phase, side = chance.uniform(0, 7), chance.choice((0, WIDTH))
    backdrop = bytes(y * _SHADES // _HORIZON for y in range(_HORIZON))
    backdrop += bytes(_SHADES + y * _SHADES // (HEIGHT - _HORIZON) for y in range(HEIGHT - _HORIZON))
    columns = bytearray(backdrop * WIDTH)

    def paint(x: int, top: float, bottom: float, colour: int) -> None:
        columns[x * HEIGHT + int(top) : x * HEIGHT + int(bottom)] = [colour] * (int(bottom) - int(top))

    for x in range(WIDTH):
        half = math.sqrt(max(30**2 - (x - sun_x) ** 2, 0))
        paint(x, sun_y - half, sun_y + half, _SUN)
        paint(x, _HORIZON - 22 - 14 * math.sin(x / 70 + phase) - 5 * math.sin(x / 23), _HORIZON, _FAR)
        inland = abs(x - side)
        cliff = 130 * math.sqrt(max(1 - inland / 170, 0))
        paint(x, 245 - cliff, 245 + cliff * 0.4, _NEAR)
        if 72 <= inland < 90 and seed % 2:  # A lighthouse.
            paint(x, 80, 160, _SAIL)
            paint(x, 66 + abs(inland - 81), 84, _NEAR)
        if -24 < (aft := x - boat_x) < 32 and seed % 3:
            paint(x, 180 + abs(aft) * (2.3 if aft < 0 else 1.7), 236, _SAIL)
            paint(x, 239, 248 - max(abs(aft - 4) - 20, 0), _NEAR)
    rows = b"".join(b"\0" + columns[y::HEIGHT] for y in range(HEIGHT))
    return _png(_palette(*map(bytes.fromhex, _WEATHERS[seed % len(_WEATHERS)])), rows)


def _palette(high: bytes, low: bytes, sea: bytes, sun: bytes, land: bytes) -> bytes:
    def mix(first: bytes, second: bytes, share: float) -> bytes:
        return bytes(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))

    shares = [shade / _SHADES for shade in range(_SHADES)]
    sky = b"".join(mix(high, low, share) for share in shares)
    water = b"".join(mix(mix(low, sea, 0.6), sea, share) for share in shares)
    return sky + water + sun + mix(low, land, 0.4) + land + sun


def _png(palette: bytes, rows: bytes) -> bytes:
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 3, 0, 0, 0)  # Eight bits a pixel, from the palette.
    chunks = (b"IHDR" + header, b"PLTE" + palette, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
