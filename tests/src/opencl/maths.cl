// REAL is float or double.
#define NEAR(value, expected) CHECK(fabs((value) / (expected) - 1) < (sizeof(REAL) == 4 ? 1e-6 : 1e-14))

kernel void maths(global int* checks, int zero) {
    const REAL x = 0.75f + zero, y = 2.5f + zero, nan = NAN, inf = INFINITY;
    NEAR(acos(x), 0.7227342478134157);
    NEAR(asin(x), 0.848062078981481);
    NEAR(asinh(x), 0.6931471805599453);
    NEAR(atan(x), 0.6435011087932844);
    NEAR(atanh(x), 0.9729550745276566);
    NEAR(cbrt(x), 0.9085602964160697);
    NEAR(cos(x), 0.7316888688738209);
    NEAR(cosh(x), 1.2946832846768448);
    NEAR(erf(x), 0.7111556336535151);
    NEAR(erfc(x), 0.28884436634648486);
    NEAR(exp(x), 2.117000016612675);
    NEAR(exp2(x), 1.681792830507429);
    NEAR(expm1(x), 1.1170000166126748);
    NEAR(lgamma(x), 0.203280951431295);
    NEAR(log(x), -0.2876820724517809);
    NEAR(log10(x), -0.12493873660829993);
    NEAR(log1p(x), 0.5596157879354227);
    NEAR(log2(x), -0.4150374992788438);
    NEAR(sin(x), 0.6816387600233341);
    NEAR(sinh(x), 0.82231673193583);
    NEAR(sqrt(x), 0.8660254037844386);
    NEAR(tan(x), 0.9315964599440725);
    NEAR(tanh(x), 0.6351489523872873);
    NEAR(degrees(x), 42.97183463481174);
    NEAR(radians(x), 0.013089969389957472);
    NEAR(acosh(y), 1.566799236972411);
    NEAR(tgamma(-y), -0.9453087204829417);
    NEAR(exp10(x), 5.623413251903491);
    NEAR(rsqrt(x), 1.1547005383792515);
    NEAR(sinpi(x), 0.7071067811865476);
    NEAR(cospi(x), -0.7071067811865475);
    NEAR(atan2(x, -y), 2.8501358591119264);
    NEAR(hypot(x, y), 2.6100766272276377);
    NEAR(pow(-y, 3), -15.625);
    NEAR(powr(y, x), 1.9881768219176266);
    NEAR(pown(y, -2), 0.16);
    NEAR(native_divide(x, y), 0.3);
    NEAR(half_recip(y), 0.4);
    NEAR(native_exp(x), 2.117000016612675);
    NEAR(smoothstep(0, y, x), 0.216);
    CHECK(round(y) == 3 && round(-y) == -3 && rint(y) == 2 && round(x - 0.375f) == 0 && round(inf) == inf);
    CHECK(floor(-x) == -1 && ceil(x) == 1 && trunc(-y) == -2 && signbit(ceil(-x)) && copysign(y, -x) == -y);
    CHECK(fmod(-y, x) == -0.25 && fmod(y, -x) == 0.25 && fmod(x, inf) == x && isnan(fmod(x, 0)));
    CHECK(fmin(nan, x) == x && fmax(x, nan) == x && fmin(x, y) == x && fmax(x, y) == y && fdim(x, y) == 0);
    CHECK(min(x, y) == x && max(x, y) == y && clamp(y, 0, 1) == 1 && clamp(-y, 0, 1) == 0 && fdim(y, x) == 1.75);
    CHECK(fma(x, y, 1) == 2.875 && mad(x, y, 1) == 2.875 && mix(x, y, 2) == 4.25 && step(x, y) == 1);
    CHECK(sign(-y) == -1 && sign(nan) == 0 && ldexp(x, 4) == 12 && ldexp(x, 9999) == inf && ldexp(x, -9999) == 0);
    CHECK(isinf(tgamma(x - x)) && !isfinite(nan) && isnan(sqrt(-x)) && isnan(powr(-y, 2)));
    REAL other;
    int exponent;
    CHECK(modf(-y, &other) == -0.5 && other == -2 && frexp(-y, &exponent) == -0.625 && exponent == 2);
    CHECK(sincos(x, &other) == sin(x) && other == cos(x) && sizeof(sqrt(4)) == 8);
}
