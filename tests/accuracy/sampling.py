"""Inputs that cover a float format, and the rows of the reference file."""

import math
import random
import struct
from dataclasses import dataclass
from typing import TypeVar

from mpmath import mp, mpf

T = TypeVar("T")


@dataclass(frozen=True)
class Format:
    name: str
    precision: int
    least_exponent: int
    greatest_exponent: int

    @property
    def log_range(self) -> float:
        """A little more than the log of the greatest float."""
        return 0.7 * self.greatest_exponent

    def rounded(self, x: float) -> float:
        if self.precision == 53:
            return x
        try:
            return struct.unpack("f", struct.pack("f", x))[0]
        except OverflowError:
            return math.copysign(math.inf, x)

    def positive(self) -> float:
        """Of any size, subnormals included."""
        return self.below(self.greatest_exponent)

    def below(self, exponent: int) -> float:
        return math.ldexp(1 + random.random(), random.randrange(self.least_exponent, exponent))

    def near(self, x: float) -> float:
        """At any distance from x, down to the last bit."""
        return x * (1 + signed(2 ** random.uniform(-self.precision - 1, -1)))

    def row(self, arguments: list[float], exact: mpf, floor: float = 0) -> str:
        """The result is two doubles. An error is relative to it, or to `floor` if that is more."""
        high = float(exact)
        if math.isinf(self.rounded(high)):
            high = self.rounded(high)
        low = float(exact - high) if math.isfinite(high) else 0.0
        return " ".join(map(repr, [*arguments, high, low, float(floor)]))


FORMATS = [Format("f32", 24, -149, 128), Format("f64", 53, -1074, 1024)]


def signed(x: float) -> float:
    return random.choice([x, -x])


def spread(low: float, high: float) -> float:
    """Uniform in the logarithm."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


def either(*values: T) -> T:
    return random.choice(values)


def log_normal_tail(z: mpf) -> mpf:
    """The log of the standard normal's upper tail, for z >= 0."""
    if z > 1e6:
        return -z * z / 2 - mp.log(z * mp.sqrt(2 * mp.pi)) + mp.log1p(3 / z**4 - 1 / z**2)
    return mp.log(mp.erfc(z / mp.sqrt(2)) / 2)


def normal_tail_point(log_tail: mpf) -> mpf:
    """The inverse of that, by Newton's method."""
    z = mp.sqrt(max(-2 * log_tail - mp.log(-4 * mp.pi * log_tail), 0))
    while z < 1e15:
        at_z = log_normal_tail(z)
        step = (at_z - log_tail) * mp.exp(at_z + z * z / 2) * mp.sqrt(2 * mp.pi)
        z += step
        if abs(step) <= 1e-12 * z + 1e-40:
            break
    return z
