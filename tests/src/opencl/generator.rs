//! Random programs that mean the same in C and in OpenCL C, given that signed integers wrap.

use fastrand::Rng;

pub const THREADS: usize = 32;

/// Each names a type and, after `v_`, a variable.
const INTEGERS: [&str; 9] =
    ["bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"];
const FLOATS: [&str; 2] = ["float", "double"];
const INTEGER_LITERALS: [&str; 14] = [
    "0",
    "1",
    "3",
    "200",
    "'z'",
    "70000",
    "5u",
    "7L",
    "9UL",
    "2147483647",
    "2147483648",
    "0x80000000",
    "0xffffffffffffffff",
    "true",
];
const FLOAT_LITERALS: [&str; 6] = ["0.1", "0.1f", "2.5f", "1e10", "16777217.0", "3.f"];
const COMPARISONS: [&str; 8] = ["<", "<=", ">", ">=", "==", "!=", "&&", "||"];

const HELPERS: &str = "
double bounded(double x) { return x > -100 && x < 100 ? x : -7.5; }
ulong bits(double x) { return x != x ? 0 : as_ulong(x); }
short mixed(int* cell, uchar amount) { *cell ^= amount; return *cell; }
";

/// A kernel `generated(in, out)`, and the statement behind each run of [`THREADS`] outputs.
pub fn program(rng: &mut Rng, count: usize) -> (String, Vec<String>) {
    let mut source = format!(
        "{HELPERS}kernel void generated(global const long* in, global ulong* out) {{\n\
         int id = get_global_id(0), cells[4] = {{id, 2}};\n"
    );
    for (n, ty) in INTEGERS.iter().chain(&FLOATS).enumerate() {
        source += &format!("{ty} v_{ty} = in[(id + {n}) % {THREADS}];\n");
    }
    let mut statements = Vec::new();
    for n in 0..count {
        let result =
            if rng.u8(..4) == 0 { format!("bits({})", float(rng, 3)) } else { integer(rng, 3) };
        statements.push(format!("{}\nout[{} + id] = {result};\n", statement(rng, 2), n * THREADS));
    }
    (source + &statements.concat() + "}\n", statements)
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn statement(rng: &mut Rng, depth: u32) -> String {
    let (whole, real) = (pick(rng, &INTEGERS), pick(rng, &FLOATS));
    let inner = |rng: &mut Rng| statement(rng, depth - 1);
    match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 | 1 => {
            format!("v_{whole} {}= {};", pick(rng, &["", "+", "-", "*", "^", "|"]), integer(rng, 2))
        }
        2 => format!("v_{real} {}= {};", pick(rng, &["", "+", "-"]), any(rng, 2)),
        3 => format!("v_{whole}{};", pick(rng, &["++", "--", " >>= 3", " /= -3", " %= 1000u"])),
        4 => format!("cells[{} & 3] += v_{whole};", integer(rng, 1)),
        5 => format!("v_{whole} = mixed(cells + (id & 3), {});", pick(rng, &["v_long", "v_char"])),
        6 => format!("if ({}) {{ {} }} else {{ {} }}", any(rng, 1), inner(rng), inner(rng)),
        7 => format!(
            "for (int i = 0; i < 3; i++) {{ if ({}) {}; {} }}",
            any(rng, 1),
            pick(rng, &["break", "continue"]),
            inner(rng)
        ),
        8 => format!("{{ int i = id % 3; do {{ {} }} while (i--); }}", inner(rng)),
        _ => format!(
            "switch ({} % 3) {{ case -1: {} default: {} break; case 1: {} }}",
            integer(rng, 1),
            inner(rng),
            inner(rng),
            inner(rng)
        ),
    }
}

fn any(rng: &mut Rng, depth: u32) -> String {
    if rng.u8(..3) == 0 { float(rng, depth) } else { integer(rng, depth) }
}

fn integer(rng: &mut Rng, depth: u32) -> String {
    let inner = |rng: &mut Rng| integer(rng, depth - 1);
    match rng.u8(if depth == 0 { 0..5 } else { 4..15 }) {
        0 | 1 => pick(rng, &INTEGER_LITERALS).to_owned(),
        2 => pick(rng, &["cells[id & 3]", "get_global_id(0)", "v_int"]).to_owned(),
        3 | 4 => format!("v_{}", pick(rng, &INTEGERS)),
        5 | 6 => format!(
            "({} {} {})",
            inner(rng),
            pick(rng, &["+", "-", "*", "&", "|", "^"]),
            inner(rng)
        ),
        // With no brackets between, precedence decides.
        7 => {
            let mut op = || pick(rng, &["+", "-", "*", "&", "|", "^", "<", "==", "&&", "||"]);
            let (first, second) = (op(), op());
            format!("({} {first} {} {second} {})", inner(rng), inner(rng), inner(rng))
        }
        8 => format!("({} {} (({} | 2) & ~1))", inner(rng), pick(rng, &["/", "%"]), inner(rng)),
        9 => format!("({} {} ({} & 31))", inner(rng), pick(rng, &["<<", ">>"]), inner(rng)),
        10 => {
            format!("({} {} {})", any(rng, depth - 1), pick(rng, &COMPARISONS), any(rng, depth - 1))
        }
        11 => format!("({} {})", pick(rng, &["-", "~", "!", "+", "sizeof"]), inner(rng)),
        12 => format!("(({}){})", pick(rng, &INTEGERS), inner(rng)),
        13 => format!(
            "(({})bounded({}))",
            pick(rng, &["bool", "char", "int", "long"]),
            float(rng, depth - 1)
        ),
        _ => format!("({} ? {} : {})", any(rng, depth - 1), inner(rng), inner(rng)),
    }
}

fn float(rng: &mut Rng, depth: u32) -> String {
    let inner = |rng: &mut Rng| float(rng, depth - 1);
    match rng.u8(if depth == 0 { 0..2 } else { 1..7 }) {
        0 => pick(rng, &FLOAT_LITERALS).to_owned(),
        1 => format!("v_{}", pick(rng, &FLOATS)),
        2 | 3 => {
            format!("({} {} {})", any(rng, depth - 1), pick(rng, &["+", "-", "*"]), inner(rng))
        }
        // A GPU's division of floats is inexact.
        4 => format!("((double){} / -{})", any(rng, depth - 1), inner(rng)),
        5 => format!("(({}){})", pick(rng, &FLOATS), any(rng, depth - 1)),
        _ => format!("({} ? {} : {})", any(rng, depth - 1), inner(rng), any(rng, depth - 1)),
    }
}
