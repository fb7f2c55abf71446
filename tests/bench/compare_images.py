#!/usr/bin/env python3
"""Compares two binary PPM images: compare_images.py A.ppm B.ppm

Prints one line of JSON. Exits with 0 if the images match, 1 if they do not, and 2 if they cannot
be compared. The limits let llvmpipe and softpipe match, and fail a picture that is moved by half a pixel.
"""

import json
import math
import operator
import re
import sys
from collections import Counter

MAX_PERCENT_OVER_2 = 5.0
MAX_PERCENT_OVER_8 = 0.2
MIN_PSNR_DB = 40.0

GAP = rb"(?:\s|#[^\n]*\n)+"
HEADER = re.compile(rb"P6" + GAP + rb"(\d+)" + GAP + rb"(\d+)" + GAP + rb"255\s")


def read_ppm(path):
    """Returns ((width, height), RGB bytes)."""
    with open(path, "rb") as file:
        data = file.read()
    header = HEADER.match(data)
    if not header:
        raise ValueError(f"{path}: not a binary PPM with a maximum value of 255")
    width, height = int(header[1]), int(header[2])
    pixels = data[header.end():]
    if not pixels or len(pixels) != width * height * 3:
        raise ValueError(f"{path}: {len(pixels)} bytes of pixels do not make a {width}x{height} image")
    return (width, height), pixels


def compare(a, b):
    """A pixel's difference is that of its worst channel. PSNR is None for identical images."""
    errors = bytes(map(abs, map(operator.sub, a, b)))
    worst = Counter(map(max, errors[0::3], errors[1::3], errors[2::3]))
    mean_square = sum(error * error * count for error, count in Counter(errors).items()) / len(errors)

    def percent_over(limit):
        return 100 * sum(count for error, count in worst.items() if error > limit) / (len(errors) // 3)

    over_2, over_8 = percent_over(2), percent_over(8)
    psnr = 10 * math.log10(255**2 / mean_square) if mean_square else math.inf
    return {
        "percent_over_2": round(over_2, 4),
        "percent_over_8": round(over_8, 4),
        "percent_over_20": round(percent_over(20), 4),
        "psnr_db": round(psnr, 2) if mean_square else None,
        "match": over_2 <= MAX_PERCENT_OVER_2 and over_8 <= MAX_PERCENT_OVER_8 and psnr >= MIN_PSNR_DB,
    }


def compare_files(a, b):
    (size_a, pixels_a), (size_b, pixels_b) = read_ppm(a), read_ppm(b)
    if size_a != size_b:
        raise ValueError("sizes differ: {}x{} and {}x{}".format(*size_a, *size_b))
    return compare(pixels_a, pixels_b)


def main():
    try:
        if len(sys.argv) != 3:
            raise ValueError("usage: compare_images.py A.ppm B.ppm")
        result = compare_files(*sys.argv[1:])
    except (OSError, ValueError) as error:
        print(f"compare_images: {error}", file=sys.stderr)
        return 2
    print(json.dumps(result))
    return 0 if result["match"] else 1


if __name__ == "__main__":
    sys.exit(main())
