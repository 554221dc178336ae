use crate::options::Options;
use crate::preprocess::preprocess;

fn expanded(source: &str, options: &str) -> String {
    let tokens = preprocess(source, &Options::parse(options).unwrap().defines).unwrap();
    tokens.iter().map(|token| &*token.text).collect::<Vec<_>>().join(" ")
}

#[test]
fn macros_expand_as_in_c() {
    for (source, expected) in [
        ("#define A A + B\n#define B A\nA", "A + A"),
        ("#define F(x) [x]\nF F(1) F\n(\n(a, b)\n) F()", "F [ 1 ] [ ( a , b ) ] [ ]"),
        ("#define F (x) x\nF", "( x ) x"),
        ("#define F(x) x + F(x)\nF(F(1))", "1 + F ( 1 ) + F ( 1 + F ( 1 ) )"),
        ("#define G F\n#define F(x) x x\nG(2)", "2 2"),
        ("#define N 4\n#define J(a, b) a ## b\n#define K(a, b) J(a, b)\nJ(x, N) K(x, N)", "xN x4"),
        (
            "#define J(a, b, c) 0 a ## b ## c\nJ(, , z) J(x, , z) J(, , ) J(<, <, =)",
            "0 z 0 xz 0 0 <<=",
        ),
        ("#define A 1\nA\n#undef A\nA\n#define A 2 /* a\nb */ 3\nA", "1 A 2 3"),
        ("#define M -\n-M 1e+M", "- - 1e+M"),
    ] {
        assert_eq!(expanded(source, ""), expected, "{source}");
    }
}

#[test]
fn conditions_have_64_bits() {
    for condition in [
        "defined cl_khr_fp64 && !defined(OTHER) && OTHER == 0",
        "1 << 40 > 0xffffffff && 2147483647 + 1 > 0",
        "-1 < 0xffffffff && !(-1 < 1u)",
        "(0 && 1 / 0) || (1 ? 'a' == 97 : 1 % 0)",
        "-7 / 2 == -3 && -7 % 2 == -1",
    ] {
        assert_eq!(
            expanded(&format!("#if {condition}\nyes\n#else\nno\n#endif"), ""),
            "yes",
            "{condition}"
        );
    }
    let groups = "#if 0\n#if (\ndon't\n#else\n#include <x>\n#endif\n#elif 1\na\n#elif 1 / 0\nb\n#else\nc\n#endif";
    assert_eq!(expanded(groups, ""), "a");
}

#[test]
fn options_define_macros() {
    let options = r#"-DA -D B=2 -D "C=global int" -DF(x)=x*x -cl-mad-enable -cl-std=CL1.2"#;
    assert_eq!(expanded("A B C F(3)", options), "1 2 global int 3 * 3");
}
