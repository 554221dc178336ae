//@ for T in f32 f64
//@ fence
// The real parts of (a + bi)(c + di) and (a + bi) / (c + di). The imaginary ones are those for b - ai.
// As in C99's Annex G, a number with an infinite part is an infinity even if the other part is NaN, and
// stays one where the plain formula would give NaN twice. So an orbit that overflows keeps an infinite modulus.

// What a part gives to the direction of its number.
fn bearing_T(part: T, other: T) -> T {
    let counts = !(is_nan_T(part) | is_infinite_T(other));
    return with_sign_T(select(select(T(0), part, counts), T(1), is_infinite_T(part)), part);
}

fn times_infinity_T(x: T) -> T {
    return select(with_sign_T(infinity_T(), x), nan_T(), is_zero_T(x) | is_nan_T(x));
}

//@ op cost 12
fn product_part_T(a: T, b: T, c: T, d: T) -> T {
    let ac = a * c;
    let bd = b * d;
    let plain = sub_T(ac, bd);
    if !is_nan_T(plain) { return plain; }
    let ad = a * d;
    let bc = b * c;
    let is_huge = is_infinite_T(ac) | is_infinite_T(bd) | is_infinite_T(ad) | is_infinite_T(bc);
    if !(is_huge & is_nan_T(ad + bc)) { return plain; }
    return times_infinity_T(sub_T(bearing_T(a, b) * bearing_T(c, d), bearing_T(b, a) * bearing_T(d, c)));
}

// Smith's method, which divides through by the divisor's larger part so that nothing overflows.
//@ op cost 30
fn quotient_part_T(a: T, b: T, c: T, d: T) -> T {
    let turned = magnitude_T(c) < magnitude_T(d);
    let larger = select(c, d, turned);
    let smaller = select(d, c, turned);
    let first = select(a, b, turned);
    let second = select(b, a, turned);
    let ratio = div_T(smaller, larger);
    let top = first + second * ratio;
    let plain = div_T(top, larger + smaller * ratio);
    if !is_nan_T(plain) { return plain; }

    if is_zero_T(larger) { return negated_if_T(has_sign_T(c), times_infinity_T(a)); }
    let is_huge = (is_infinite_T(a) | is_infinite_T(b)) & is_finite_T(larger);
    let is_tiny = (is_infinite_T(c) | is_infinite_T(d)) & is_finite_T(a) & is_finite_T(b);
    if !(is_tiny | (is_huge & is_nan_T(sub_T(second, first * ratio)))) { return plain; }
    let direction = bearing_T(a, b) * bearing_T(c, d) + bearing_T(b, a) * bearing_T(d, c);
    return select(times_infinity_T(direction), with_sign_T(T(0), direction), is_tiny);
}
