//@ for T in f32 f64
//@ fence
// Random draws from distributions. Invalid parameters give NaN, as in R.

// The first word holds the leading bits, so f32 and f64 draws agree as far as f32 goes.
fn random_bits_T(words: RandomWords) -> Bits_T {
    if !IS_DOUBLE_T { return Bits_T(words.first); }
    return ((Bits_T(words.first) << 16u) << 16u) | Bits_T(words.second);
}

// The middle of one of 2^digits equal cells of (0, 1). Nothing here is rounded.
fn unit_cell_T(words: RandomWords, digits: u32) -> T {
    let fraction = random_bits_T(words) >> select(9u, 12u, IS_DOUBLE_T);
    let unused = FRACTION_BITS_T - digits;
    let from_one = bitcast<T>(bits_T(1.0) | ((fraction >> unused) << unused));
    return (from_one - 1.0) + power_of_two_T(-1 - i32(digits));
}

fn unit_T(words: RandomWords) -> T { return unit_cell_T(words, FRACTION_BITS_T); }

// In (0, 1], and as fine as 2^-63 near 0, so that tails are long in f32 too. It leaves out the
// lowest bit, which is a coin to toss.
fn fine_unit_T(words: RandomWords) -> T {
    return fma(T(words.second | 1u), 0x1p-64, T(words.first) * 0x1p-32);
}

// The inverse of the CDF. The coin gives the sign, and the other bits the two-sided tail.
fn standard_normal_T(words: RandomWords) -> T {
    let tail = fine_unit_T(words);
    let ratio = erfinv_ratio_T(neg_T(quick_log_T(tail * (2.0 - tail))));
    let size = fma(tail, -1.4142135623730951, 1.4142135623730951) * ratio;
    return negated_if_T(is_heads(words), size);
}

// Never 0. The coin chooses a tail, so that small draws are as fine as large ones.
fn standard_exponential_T(words: RandomWords) -> T {
    let tail = 0.5 * fine_unit_T(words);
    let is_small = is_heads(words);
    return neg_T(log_either_T(negated_if_T(is_small, tail), is_small));
}

// `digits` is less than T's own for draws that will be rounded to a narrower float.
//@ op cost 28
fn random_uniform_T(
    key0: u32, key1: u32, position: u32, draw: u32, low: T, high: T, digits: u32,
) -> T {
    let u = unit_cell_T(threefry(key0, key1, position, draw), min(digits, FRACTION_BITS_T));
    let is_valid = is_finite_T(low) & is_finite_T(high) & (low <= high);
    // A width that overflows is taken in halves.
    let overflows = !is_finite_T(high - low);
    let scale = select(T(1), T(0.5), overflows);
    let result = scale * low + (scale * high - scale * low) * u;
    return select(nan_T(), select(result, result + result, overflows), is_valid);
}

fn is_location_and_scale_T(location: T, scale: T) -> bool {
    return !is_nan_T(location) & is_finite_T(scale) & (scale >= 0.0);
}

//@ op cost 44
fn random_normal_T(key0: u32, key1: u32, position: u32, draw: u32, mean: T, sd: T) -> T {
    let z = standard_normal_T(threefry(key0, key1, position, draw));
    return select(nan_T(), mean + sd * z, is_location_and_scale_T(mean, sd));
}

//@ op cost 52
fn random_log_normal_T(key0: u32, key1: u32, position: u32, draw: u32, meanlog: T, sdlog: T) -> T {
    return exp_T(random_normal_T(key0, key1, position, draw, meanlog, sdlog));
}

//@ op cost 52
fn random_logistic_T(key0: u32, key1: u32, position: u32, draw: u32, location: T, scale: T) -> T {
    let words = threefry(key0, key1, position, draw);
    let tail = 0.5 * fine_unit_T(words);
    let z = negated_if_T(is_heads(words), logit_T(tail, false));
    return select(nan_T(), location + scale * z, is_location_and_scale_T(location, scale));
}

//@ op cost 48
fn random_exponential_T(key0: u32, key1: u32, position: u32, draw: u32, rate: T) -> T {
    let x = standard_exponential_T(threefry(key0, key1, position, draw));
    return select(nan_T(), quotient_T(x, rate), lt_T(0.0, rate));
}

// Marsaglia and Tsang's method, for a shape of at least 1: d (1 + y)^3, where y is nearly normal.
fn standard_gamma_T(key: RandomWords, shape: T) -> T {
    let d = shape - 1.0 / 3.0;
    let spread = 1.0 / (3.0 * sqrt(d));
    for (var attempt = 0u; attempt < MOST_ATTEMPTS; attempt++) {
        let z = standard_normal_T(substream(key, attempt, 0u));
        let y = z * spread;
        if y <= -1.0 { continue; }
        // The log of the chance of acceptance is z^2 / 3 times this, whose terms nearly cancel.
        var excess = (y * y) * fma(y, fma(y, -1.0 / 6.0, 0.2), -0.25);
        if !is_within_T(y, 0.02) { excess = ((log1p_ratio_T(y) - 1.0) / y + 0.5) - y / 3.0; }
        if quick_log_T(fine_unit_T(substream(key, attempt, 1u))) <= ((z * z) / 3.0) * excess {
            let v = 1.0 + y;
            return select(d * ((v * v) * v), fma(d, y * fma(y, y + 3.0, 3.0), d), y > -0.25);
        }
    }
    return d;
}

//@ op cost 240
fn random_gamma_T(key0: u32, key1: u32, position: u32, draw: u32, shape: T, scale: T) -> T {
    if !le_T(0.0, shape) | !le_T(0.0, scale) { return nan_T(); }
    if (shape == 0.0) | (scale == 0.0) { return 0.0; }
    if is_infinite_T(shape) | is_infinite_T(scale) { return infinity_T(); }
    let key = threefry(key0, key1, position, draw);
    let x = scale * standard_gamma_T(key, select(shape, shape + 1.0, shape < 1.0));
    if shape >= 1.0 { return x; }
    return x * exp_T(neg_T(standard_exponential_T(substream(key, 0u, 2u))) / shape);
}

//@ op cost 240
fn random_chi_squared_T(key0: u32, key1: u32, position: u32, draw: u32, df: T) -> T {
    if !is_finite_T(df) { return nan_T(); }
    return random_gamma_T(key0, key1, position, draw, 0.5 * df, 2.0);
}

// A binomial distribution with p <= 1/2, or its limit at p = 0, the Poisson.
struct Counts_T { size: T, p: T, mean: T }

// For a mean below 10, a search up from 0.
fn searched_count_T(key: RandomWords, counts: Counts_T) -> T {
    let at_zero = exp_T(neg_T(counts.mean) * log1p_ratio_T(neg_T(counts.p)));
    // Rounding can leave the probabilities' sum short of a draw, and then another is made.
    for (var attempt = 0u; attempt < 8u; attempt++) {
        var rest = unit_T(substream(key, attempt, 0u));
        var chance = at_zero;
        for (var k = T(0); k < 64.0; k = k + 1.0) {
            if rest <= chance { return k; }
            if k >= counts.size { break; }
            rest = rest - chance;
            let growth = fma(neg_T(k), counts.p, counts.mean) / ((k + 1.0) * (1.0 - counts.p));
            chance = chance * growth;
        }
    }
    return 0.0;
}

// The log of the Poisson probability of k, given the gap k - mean.
fn log_poisson_T(k: T, gap: T) -> T {
    if k == 0.0 { return gap; }
    let share = neg_T(gap) / k;
    let ratio = log1p_ratio_T(share);
    let deviance = (neg_T(gap) * share) * ((ratio * ratio) * exp_remainder_T(share * ratio));
    return (fma(-0.5, quick_log_T(k), -LOG_ROOT_TWO_PI_T) - stirling_error_T(k)) - deviance;
}

// The log of the probability of floor(mean) + offset, but for a constant.
fn log_count_weight_T(counts: Counts_T, offset: T) -> T {
    let base = floor_T(counts.mean);
    let gap = offset - (counts.mean - base);
    var sum = T(0);
    for (var n = 0; n <= i32(is_finite_T(counts.size)); n++) {
        let k = select(base + offset, counts.size - (base + offset), n == 1);
        sum = sum + log_poisson_T(k, negated_if_T(n == 1, gap));
    }
    return sum;
}

// Hoermann's transformed rejection with squeeze, for a mean of at least 10. Counts are offsets from
// the mean, which keeps them exact where the mean is too large for that.
fn rejected_count_T(key: RandomWords, counts: Counts_T) -> T {
    let base = floor_T(counts.mean);
    let fraction = counts.mean - base;
    let sd = sqrt(counts.mean * (1.0 - counts.p));
    let b = fma(2.53, sd, 1.15);
    let a = fma(0.01, counts.p, fma(0.0248, b, -0.0873));
    for (var attempt = 0u; attempt < MOST_ATTEMPTS; attempt++) {
        let u = unit_T(substream(key, attempt, 0u)) - 0.5;
        let v = fine_unit_T(substream(key, attempt, 1u));
        let margin = 0.5 - abs_T(u);
        let offset = floor_T(fma(2.0 * a / margin + b, u, fraction + 0.5));
        let k = base + offset;
        if (k < 0.0) | (k > counts.size) { continue; }
        if (margin >= 0.07) & (v <= 0.92 - 4.2 / b) { return k; }

        var weights = array<T, 2>(offset, floor_T(fraction + counts.p));
        for (var n = 0; n < 2; n++) { weights[n] = log_count_weight_T(counts, weights[n]); }
        let hat = (2.83 + 5.1 / b) * (sd / (a / (margin * margin) + b));
        if log_T(v * hat) <= weights[0] - weights[1] { return k; }
    }
    return base;
}

fn random_count_T(key: RandomWords, counts: Counts_T) -> T {
    if counts.mean < 10.0 { return searched_count_T(key, counts); }
    return rejected_count_T(key, counts);
}

//@ op cost 300
fn random_binomial_T(key0: u32, key1: u32, position: u32, draw: u32, size: T, p: T) -> T {
    let is_size = is_finite_T(size) & is_whole_T(size) & (size >= 0.0);
    if !is_size | !le_T(0.0, p) | !le_T(p, 1.0) { return nan_T(); }
    let lesser = min(p, 1.0 - p);
    let counts = Counts_T(size, lesser, size * lesser);
    let count = random_count_T(threefry(key0, key1, position, draw), counts);
    return select(count, size - count, p > 0.5);
}

//@ op cost 260
fn random_poisson_T(key0: u32, key1: u32, position: u32, draw: u32, mean: T) -> T {
    if !le_T(0.0, mean) | is_infinite_T(mean) { return nan_T(); }
    return random_count_T(threefry(key0, key1, position, draw), Counts_T(infinity_T(), 0.0, mean));
}
