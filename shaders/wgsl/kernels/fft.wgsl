//@ One pass of Stockham's transform. It joins `params.radix` transforms of `params.done` points into
//@ each longer one, and leaves them in order, so that no pass reverses bits.
//@
//@ With ANY_RADIX a thread sums one result. With UNROLLED it computes RADIX of them in its
//@ registers, by ROUNDS of the same method with radix 2.
alias Complex = vec2<{{T}}>;
const THREADS = {{THREADS}}u;

fn product(a: Complex, b: Complex) -> Complex {
    return Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// exp(-2 pi i m / len). The table has exact roots, and one product loses less than a recurrence.
fn root(m: u32) -> Complex {
    let fine = 1u << params.fine_bits;
    return product(roots[m & (fine - 1u)], roots[fine + (m >> params.fine_bits)]);
}

//@ for only < ANY_RADIX
fn run_group(group: u32, thread: u32) {
    let at = group * THREADS + thread;
    if at >= params.threads { return; }
    let step = at / params.inner % params.len;
    let joined = params.done * params.radix;
    let first = at + (step / joined * params.done + step % params.done - step) * params.inner;
    let turn = step % joined * (params.len / joined);
    var sum = values[first];
    var m = 0u;
    for (var r = 1u; r < params.radix; r++) {
        m += turn;
        m -= select(0u, params.len, m >= params.len);
        sum += product(values[first + r * (params.len / params.radix) * params.inner], root(m));
    }
    results[at] = sum;
}
//@ end
//@ for only < UNROLLED
const COSINE = 0.92387953251128675613;
const SINE = 0.38268343236508977173;
const ROOT_HALF = 0.70710678118654752440;
// The first eight of the sixteenth roots of unity.
const TURNS = array<Complex, 8>(
    Complex(1.0, 0.0), Complex(COSINE, -SINE), Complex(ROOT_HALF, -ROOT_HALF), Complex(SINE, -COSINE),
    Complex(0.0, -1.0), Complex(-SINE, -COSINE), Complex(-ROOT_HALF, -ROOT_HALF), Complex(-COSINE, -SINE));

fn run_group(group: u32, thread: u32) {
    let at = group * THREADS + thread;
    if at >= params.threads { return; }
    let stride = params.len / {{RADIX}}u;
    let step = at / params.inner % stride;
    let line = at / params.inner / stride * params.len * params.inner + at % params.inner;
    let k = step % params.done;
    var points = array(
        //@ for r < RADIX
        values[line + (step + {{r}}u * stride) * params.inner],
        //@ end
    );
    if params.done > 1u {
        let turn = k * (stride / params.done);
        //@ for r < RADIX
        if {{r}} > 0 { points[{{r}}] = product(points[{{r}}], root({{r}}u * turn)); }
        //@ end
    }
    //@ for round < ROUNDS
    {
        const done = 1u << {{round}}u;
        let before = points;
        //@ for n < HALF
        {
            const k = {{n}}u % done;
            let second = before[{{n}} + {{HALF}}];
            let turned = select(product(second, TURNS[k * 8u / done]), second, k == 0u);
            points[2u * {{n}}u - k] = before[{{n}}] + turned;
            points[2u * {{n}}u - k + done] = before[{{n}}] - turned;
        }
        //@ end
    }
    //@ end
    let first = (step - k) * {{RADIX}}u + k;
    //@ for r < RADIX
    results[line + (first + {{r}}u * params.done) * params.inner] = points[{{r}}];
    //@ end
}
//@ end
