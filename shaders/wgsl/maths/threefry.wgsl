// Threefry-2x32-20, from Salmon, Moraes, Dror and Shaw's "Parallel random numbers: as easy as
// 1, 2, 3". It needs only 32-bit additions, rotations and XORs.
//
// Every sampler begins with the same four parameters: the key's two words, and as the counter the
// element's position and the number of the draw.

struct RandomWords { first: u32, second: u32 }

fn threefry_round(x: RandomWords, rotation: u32) -> RandomWords {
    let sum = x.first + x.second;
    return RandomWords(sum, ((x.second << rotation) | (x.second >> (32u - rotation))) ^ sum);
}

// Four rounds, and then the key is added in.
fn threefry_rounds(start: RandomWords, is_odd: bool, key0: u32, key1: u32) -> RandomWords {
    var x = threefry_round(start, select(13u, 17u, is_odd));
    x = threefry_round(x, select(15u, 29u, is_odd));
    x = threefry_round(x, select(26u, 16u, is_odd));
    x = threefry_round(x, select(6u, 24u, is_odd));
    return RandomWords(x.first + key0, x.second + key1);
}

fn threefry(key0: u32, key1: u32, counter0: u32, counter1: u32) -> RandomWords {
    let key2 = key0 ^ key1 ^ 0x1bd11bdau;
    // Of a lone draw all else is uniform, and Mesa 22 takes exponential time to find that out.
    var x = RandomWords((opaque_zero ^ counter0) + key0, counter1 + key1);
    x = threefry_rounds(x, false, key1, key2 + 1u);
    x = threefry_rounds(x, true, key2, key0 + 2u);
    x = threefry_rounds(x, false, key0, key1 + 3u);
    x = threefry_rounds(x, true, key1, key2 + 4u);
    return threefry_rounds(x, false, key2, key0 + 5u);
}

// A sampler that rejects takes its element's words as the key of a stream of its own.
fn substream(key: RandomWords, attempt: u32, purpose: u32) -> RandomWords {
    return threefry(key.first, key.second, attempt, purpose);
}

fn is_heads(words: RandomWords) -> bool { return (words.second & 1u) != 0u; }

// A sampler gives up after so many rejections, which has a chance of at most 2^-64.
const MOST_ATTEMPTS = 64u;

//@ op cost 24
fn random_word(key0: u32, key1: u32, position: u32, draw: u32, second: bool) -> u32 {
    let words = threefry(key0, key1, position, draw);
    return select(words.first, words.second, second);
}

// All ones from the highest bit of x down.
fn ones_up_to(x: u32) -> u32 {
    return select(0xffffffffu >> (countLeadingZeros(x) & 31u), 0u, x == 0u);
}

// The low or the high word of a number from 0 to the 64-bit limit, each as likely as any other.
//@ op cost 64
fn random_up_to(
    key0: u32, key1: u32, position: u32, draw: u32, limit_low: u32, limit_high: u32, high: bool,
) -> u32 {
    let key = threefry(key0, key1, position, draw);
    let low_mask = select(ones_up_to(limit_low), 0xffffffffu, limit_high != 0u);
    var words = key;
    for (var attempt = 0u; attempt < MOST_ATTEMPTS; attempt++) {
        let x = RandomWords(words.first & low_mask, words.second & ones_up_to(limit_high));
        if (x.second < limit_high) | ((x.second == limit_high) & (x.first <= limit_low)) {
            return select(x.first, x.second, high);
        }
        words = substream(key, attempt, 0u);
    }
    return 0u;
}
