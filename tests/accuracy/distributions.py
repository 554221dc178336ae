"""References for the densities, CDFs and quantiles."""

import decimal
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from random import gauss, randint, uniform

from mpmath import mp, mpf
from sampling import Format, either, log_normal_tail, normal_tail_point, signed, spread

decimal.getcontext().prec = 90
with mp.workdps(40):
    NODES, WEIGHTS = mp.gauss_quadrature(20, "legendre01")
# The logs of the lower and the upper tail.
Tails = tuple[mpf, mpf]


@dataclass(frozen=True)
class Distribution:
    # A point, and then the parameters.
    draw: Callable[[], list[float]]
    log_density: Callable[..., mpf]
    log_tails: Callable[..., Tails]
    # From both log tails and the parameters: the quantile, and the size of its terms.
    quantile: Callable[..., tuple[mpf, mpf]] | None = None


def exp(x: mpf) -> mpf:
    return mp.exp(max(min(x, 5000), -5000))


def tails(log_tail: mpf, is_lower: bool) -> Tails:
    other = mp.log1p(-exp(log_tail)) if log_tail < -1 else mp.log(-mp.expm1(log_tail))
    return (log_tail, other) if is_lower else (other, log_tail)


def fraction(first: Decimal, terms: Iterable[tuple[Decimal, Decimal]], least_shape: mpf) -> mpf:
    """The log of first + a1 / (b1 + a2 / (b2 + ...)), by Lentz's method."""
    tolerance = Decimal(1e-26 * min(1.0, float(least_shape)))
    value, c, d, settled = first, first, Decimal(0), 0
    for a, b in terms:
        c, d = b + a / c, 1 / (b + a * d)
        value *= c * d
        settled = settled + 1 if abs(c * d - 1) < tolerance else 0
        if settled == 3:
            break
    return mp.log(mpf(str(value)))


def gamma_kernel(z: mpf, a: mpf) -> mpf:
    return a * mp.log(z) - z - mp.loggamma(a)


def gamma_tails(z: mpf, a: mpf) -> Tails:
    sd = mp.sqrt(a)
    if a > 1e5 and abs(z - a) < sd:
        # The fractions are slow here, so integrate the density from further out.
        start = a - 2 * sd
        points = [start + (z - start) * node for node in NODES]
        rise = mp.fdot(WEIGHTS, [mp.exp(gamma_kernel(t, a)) / t for t in points]) * (z - start)
        return tails(mp.log(mp.exp(gamma_tails(start, a)[0]) + rise), True)
    x, s = Decimal(str(z)), Decimal(str(a))
    if z < a + 1:
        terms = (((-(s + n // 2) if n % 2 else n // 2) * x, s + n) for n in itertools.count(1))
        return tails(gamma_kernel(z, a) - fraction(s, terms, a), True)
    terms = ((n * (s - n), x - s + 2 * n + 1) for n in itertools.count(1))
    return tails(gamma_kernel(z, a) - fraction(x - s + 1, terms, mpf(1)), False)


def beta_kernel(x: mpf, y: mpf, a: mpf, b: mpf) -> mpf:
    return a * mp.log(x) + b * mp.log(y) + mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)


def beta_tails(x: mpf, y: mpf, a: mpf, b: mpf) -> Tails:
    is_lower = x * (b + 1) < y * (a + 1)
    t, p, q = (Decimal(str(value)) for value in ((x, a, b) if is_lower else (y, b, a)))

    def term(n: int) -> tuple[Decimal, Decimal]:
        m = n // 2
        top = -(p + m) * (p + q + m) if n % 2 else m * (q - m)
        return top * t / ((p + (n - 1)) * (p + n)), Decimal(1)

    divisor = fraction(Decimal(1), map(term, itertools.count(1)), a if is_lower else b)
    return tails(beta_kernel(x, y, a, b) - mp.log(a if is_lower else b) - divisor, is_lower)


def student_point(t: mpf, df: mpf) -> tuple[mpf, mpf, mpf, mpf]:
    return df / (df + t * t), t * t / (df + t * t), df / 2, mpf(0.5)


def normal_density(z: mpf) -> mpf:
    return -z * z / 2 - mp.log(2 * mp.pi) / 2


def normal_tails(z: mpf) -> Tails:
    return tails(log_normal_tail(abs(z)), z < 0)


def normal_point(lower: mpf, upper: mpf) -> mpf:
    return mp.sign(lower - upper) * normal_tail_point(min(lower, upper))


def shifted(z: mpf, location: mpf, scale: mpf) -> tuple[mpf, mpf]:
    return location + scale * z, abs(location) + scale


def distributions(form: Format) -> dict[str, Distribution]:
    reach = (2 * form.log_range) ** 0.5

    def score() -> float:
        return either(gauss(0, 1), gauss(0, 3), uniform(-reach, reach), signed(spread(1e-9, 1e6)))

    def scale() -> float:
        return either(1, spread(0.01, 100), spread(1e-25, 1e25))

    def shape() -> float:
        return either(spread(1e-25, 0.01), spread(0.01, 2), spread(0.5, 25), randint(1, 50) / 2,
                      spread(15, 300), spread(100, 1e6), spread(1e6, 1e15))

    def other_shape() -> float:
        return spread(1e15, 3e38) if uniform(0, 1) < 0.1 else shape()

    def located(z: float) -> list[float]:
        sd = scale()
        mean = either(0, sd * gauss(0, 1), sd * signed(spread(1, 1e4)))
        return [mean + sd * z, mean, sd]

    def log_normal() -> list[float]:
        sd, mean = either(1, spread(1e-3, 10)), either(0, gauss(0, 10))
        return [float(exp(mean + sd * score())), mean, sd]

    def interval() -> list[float]:
        high, low, _ = located(spread(0.1, 10))
        share = either(uniform(0, 1), spread(1e-9, 1), form.near(1))
        return either([low + (high - low) * share, low, high], [form.positive(), 0, high - low])

    def exponential() -> list[float]:
        rate = scale()
        return [either(form.positive(), spread(1e-3, form.log_range) / rate), rate]

    def around(mean: float, sd: float) -> float:
        return either(mean + sd * score(), mean + sd * score(), mean + uniform(0, 3),
                      mean * spread(0.2, 5), spread(1e-3, form.log_range), form.positive())

    def gamma(unit: float) -> list[float]:
        a = shape()
        return [around(a, a**0.5) * unit, a, unit]

    def chi_squared() -> list[float]:
        x, a, _ = gamma(2)
        return [x, 2 * a]

    def proportion(a: float, b: float) -> float:
        n = a + b
        share = around(min(a, b), (a * b / n) ** 0.5) / n
        return either(uniform(0, 1), *3 * [share if a < b else 1 - share])

    def beta() -> list[float]:
        a, b = shape(), other_shape()
        return [proportion(a, b), a, b]

    def count() -> float:
        return round(either(spread(0.3, 30), shape()))

    def binomial() -> list[float]:
        k, rest = count(), round(other_shape()) + 1
        return [k, k + rest, proportion(k + 1, rest)]

    def poisson() -> list[float]:
        k = count()
        return [k, around(k + 1, (k + 1) ** 0.5)]

    return {
        "norm": Distribution(
            lambda: located(score()),
            lambda x, m, s: normal_density((x - m) / s) - mp.log(s),
            lambda x, m, s: normal_tails((x - m) / s),
            lambda lower, upper, m, s: shifted(normal_point(lower, upper), m, s)),
        "logis": Distribution(
            lambda: located(either(score(), signed(uniform(0, form.log_range)))),
            lambda x, m, s: -abs(x - m) / s - 2 * mp.log1p(exp(-abs(x - m) / s)) - mp.log(s),
            lambda x, m, s: tails(-abs(x - m) / s - mp.log1p(exp(-abs(x - m) / s)), x < m),
            lambda lower, upper, m, s: shifted(lower - upper, m, s)),
        "unif": Distribution(
            interval,
            lambda x, a, b: -mp.log(b - a),
            lambda x, a, b: tails(mp.log(min(x - a, b - x) / (b - a)), x - a < b - x),
            lambda lower, upper, a, b: (a * exp(upper) + b * exp(lower),
                                        abs(a) * exp(upper) + abs(b) * exp(lower))),
        "exp": Distribution(
            exponential,
            lambda x, rate: mp.log(rate) - x * rate,
            lambda x, rate: tails(-x * rate, False),
            lambda _, upper, rate: (-upper / rate, 0)),
        "lnorm": Distribution(
            log_normal,
            lambda x, m, s: normal_density((mp.log(x) - m) / s) - mp.log(s * x),
            lambda x, m, s: normal_tails((mp.log(x) - m) / s),
            lambda lower, upper, m, s: (exp(m + s * normal_point(lower, upper)), 0)),
        "gamma": Distribution(
            lambda: gamma(scale()),
            lambda x, a, s: gamma_kernel(x / s, a) - mp.log(x),
            lambda x, a, s: gamma_tails(x / s, a)),
        "chisq": Distribution(
            chi_squared,
            lambda x, df: gamma_kernel(x / 2, df / 2) - mp.log(x),
            lambda x, df: gamma_tails(x / 2, df / 2)),
        "beta": Distribution(
            beta,
            lambda x, a, b: beta_kernel(x, 1 - x, a, b) - mp.log(x * (1 - x)),
            lambda x, a, b: beta_tails(x, 1 - x, a, b)),
        "t": Distribution(
            lambda: [either(score(), score(), signed(form.positive())), other_shape()],
            lambda t, df: beta_kernel(*student_point(t, df)) - mp.log(abs(t)),
            lambda t, df: tails(beta_tails(*student_point(t, df))[0] - mp.ln2, t < 0)),
        "binom": Distribution(
            binomial,
            lambda k, n, p: beta_kernel(p, 1 - p, k + 1, n - k + 1) - mp.log(p * (1 - p) * (n + 1)),
            lambda k, n, p: beta_tails(p, 1 - p, k + 1, n - k)[::-1]),
        "pois": Distribution(
            poisson,
            lambda k, mean: gamma_kernel(mean, k + 1) - mp.log(mean),
            lambda k, mean: gamma_tails(mean, k + 1)[::-1]),
    }


def is_inside(name: str, arguments: list[float]) -> bool:
    """The ends of the support and invalid parameters are left to the comparison with R."""
    x, first, last = arguments[0], arguments[1], arguments[-1]
    return all(map(math.isfinite, arguments)) and {
        "norm": True, "logis": True, "t": x != 0, "unif": first < x < last, "beta": 0 < x < 1,
        "binom": x < first and 0 < last < 1, "pois": last > 0,
    }.get(name, x > 0)


def rows(name: str, model: Distribution, form: Format, count: int) -> Iterator[tuple[str, str]]:
    """Each row with its section: R's name for the function, and then its options."""
    draws = iter(lambda: [form.rounded(float(x)) for x in model.draw()], None)
    for arguments in itertools.islice((xs for xs in draws if is_inside(name, xs)), count):
        exact = list(map(mpf, arguments))
        log_density = model.log_density(*exact)
        yield f"d{name}", form.row(arguments, exp(log_density))
        yield f"d{name} log", form.row(arguments, log_density, 1)
        for tail, log_p in zip(["lower", "upper"], model.log_tails(*exact)):
            yield f"p{name} {tail}", form.row(arguments, exp(log_p))
            yield f"p{name} {tail} log", form.row(arguments, log_p)
        if model.quantile:
            tail, option = either("lower", "upper"), either("", " log")
            size = either(form.below(-1), spread(1e-20, 1), uniform(0, 1), 1 - spread(1e-15, 1))
            p = form.rounded(-either(size, spread(0.1, 2000), form.positive()) if option else size)
            if p not in (0, 1):
                with mp.workdps(45):
                    both = tails(mpf(p) if option else mp.log(p), tail == "lower")
                    quantile = model.quantile(*both, *exact[1:])
                yield f"q{name} {tail}{option}", form.row([p, *arguments[1:]], *quantile)
