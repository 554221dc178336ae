"""References for the elementary and special functions."""

import math
from collections.abc import Callable, Iterator
from random import randint, uniform

from mpmath import mp, mpf
from sampling import Format, either, normal_tail_point, signed, spread

# The oracle, and a draw of its arguments.
Case = tuple[Callable[..., mpf], Callable[[], list[float]]]

# The floats that are closest to a multiple of pi / 2.
HARDEST_ANGLES = {"f32": 16367173 * 2.0**72, "f64": 6381956970095103 * 2.0**797}


def elementary(form: Format) -> dict[str, Case]:
    def real() -> list[float]:
        return [signed(either(form.positive(), spread(1e-9, 1e9), uniform(0, 3), form.near(1)))]

    def positive() -> list[float]:
        return [either(abs(real()[0]), 10.0 ** randint(-30, 30))]

    def exponent() -> list[float]:
        return [either(real()[0], uniform(-2, 2), 1.1 * signed(uniform(0, form.log_range)))]

    def angle() -> list[float]:
        turn = round(spread(1, 1e8)) * math.pi / 2
        return [either(*real(), *real(), uniform(-10, 10), turn, form.near(turn),
                       either(HARDEST_ANGLES[form.name], form.positive()))]

    def half_turns() -> list[float]:
        return [either(*real(), uniform(-4, 4), form.near(randint(1, 40) / 4))]

    def unit() -> list[float]:
        return [signed(either(form.below(0), spread(1e-9, 1), uniform(0, 1), form.near(1)))]

    def point() -> list[float]:
        [x] = real()
        return [x, either(real()[0], x * signed(spread(0.1, 10)))]

    def power() -> list[float]:
        x = either(form.positive(), uniform(0.5, 2))
        return [x, uniform(-form.log_range, form.log_range) / math.log(x)]

    return {
        "sqrt": (mp.sqrt, positive),
        "rsqrt": (lambda x: 1 / mp.sqrt(x), positive),
        "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), real),
        "hypot": (mp.hypot, point),
        "pow": (mp.power, power),
        "exp": (lambda x: mp.exp(bounded(x)), exponent),
        "expm1": (lambda x: mp.expm1(bounded(x)), exponent),
        "log": (mp.log, positive),
        "log1p": (mp.log1p, lambda: either(real, unit)()),
        "log2": (lambda x: mp.log(x, 2), positive),
        "log10": (mp.log10, positive),
        "log_base": (mp.log, lambda: positive() + positive()),
        "sin": (mp.sin, angle),
        "cos": (mp.cos, angle),
        "tan": (mp.tan, angle),
        "sinpi": (mp.sinpi, half_turns),
        "cospi": (mp.cospi, half_turns),
        "tanpi": (lambda x: mp.sinpi(x) / mp.cospi(x), half_turns),
        "asin": (mp.asin, unit),
        "acos": (mp.acos, unit),
        "atan": (mp.atan, real),
        "atan2": (mp.atan2, point),
        "sinh": (lambda x: mp.sinh(bounded(x)), exponent),
        "cosh": (lambda x: mp.cosh(bounded(x)), exponent),
        "tanh": (lambda x: mp.tanh(bounded(x)), lambda: either(exponent, unit)()),
        "asinh": (mp.asinh, real),
        "acosh": (mp.acosh, positive),
        "atanh": (mp.atanh, unit),
    }


def bounded(x: mpf) -> mpf:
    """Beyond this no float can tell one exponential from another."""
    return max(min(x, 2000), -2000)


def erfcinv(y: mpf) -> mpf:
    if not 0 < y < 2:
        raise ValueError
    return mp.sign(1 - y) * normal_tail_point(mp.log(min(y, 2 - y) / 2)) / mp.sqrt(2)


def erfinv(x: mpf) -> mpf:
    return x * mp.sqrt(mp.pi) / 2 if abs(x) < 1e-12 else erfcinv(1 - x)


def trigamma(x: mpf) -> mpf:
    return mp.psi(1, x) if x > 0 else (mp.pi / mp.sinpi(x)) ** 2 - mp.psi(1, 1 - x)


def digamma(x: mpf) -> mpf:
    return mp.psi(0, x) if x > 0 else mp.psi(0, 1 - x) - mp.pi * mp.cospi(x) / mp.sinpi(x)


def lgamma(x: mpf) -> mpf:
    return mp.re(mp.loggamma(x))


def lbeta(a: mpf, b: mpf) -> mpf:
    with mp.extraprec(max(mp.mag(a + b), 0)):
        return lgamma(a) + lgamma(b) - lgamma(a + b)


def lchoose(n: mpf, k: mpf) -> mpf:
    if n >= 0 and abs(n - mp.nint(n)) <= 1e-7 * max(n, 1):
        n = mp.nint(n)
    if n < 0:
        return -mp.log(k) - lbeta(k, -n)
    with mp.extraprec(max(mp.mag(n + k), 0)):
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def special(form: Format) -> dict[str, Case]:
    def real() -> list[float]:
        return [signed(either(form.positive(), spread(1e-3, 1e4), uniform(0, 8),
                              uniform(0, form.log_range / 2.4), form.near(randint(1, 30))))]

    def error() -> list[float]:
        return [signed(either(form.below(7), uniform(0, 3), uniform(0, form.log_range**0.5)))]

    def unit() -> float:
        return either(form.below(0), spread(1e-20, 1), uniform(0, 1), form.near(1))

    def shape() -> float:
        return either(form.positive(), spread(1e-3, 1e3), spread(1e-15, 1e15), uniform(0, 4))

    def choice() -> list[float]:
        n = either(round(spread(2, 1e15)), signed(spread(1e-3, 1e5)), randint(2, 60))
        k = either(spread(2, 1e6), abs(n) * uniform(0, 1), abs(n) - randint(1, 5))
        return [n, max(2, round(k))]

    return {
        "gamma": (lambda x: mp.gamma(min(x, 2000)), real),
        "lgamma": (lgamma, real),
        "digamma": (digamma, real),
        "trigamma": (trigamma, real),
        "lbeta": (lbeta, lambda: [shape(), shape()]),
        "lchoose": (lchoose, choice),
        "erf": (mp.erf, error),
        "erfc": (mp.erfc, error),
        "erfinv": (erfinv, lambda: [signed(unit())]),
        "erfcinv": (erfcinv, lambda: [either(unit(), unit(), 2 - unit())]),
    }


def has_zero_near(name: str, arguments: list[float]) -> bool:
    """Where it has, a result below 1 is judged by its absolute error."""
    return name in ("digamma", "lbeta", "lchoose") or (name == "lgamma" and arguments[0] < 0)


def rows(name: str, case: Case, form: Format, count: int) -> Iterator[str]:
    """Draws outside the domain, and poles, are left to the comparison with R."""
    oracle, draw = case
    while count:
        arguments = [form.rounded(float(x)) for x in draw()]
        if not all(math.isfinite(x) and x != 0 for x in arguments):
            continue
        try:
            exact = oracle(*map(mpf, arguments))
        except (ValueError, ZeroDivisionError):
            continue
        if isinstance(exact, mpf) and mp.isfinite(exact):
            count -= 1
            yield form.row(arguments, exact, has_zero_near(name, arguments))
