use super::{in_kernel, translated};

/// `@` marks the place that the error must name.
fn check(marked: &str, message: &str) {
    let (before, _) = marked.split_once('@').expect("a mark");
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    let error = translated(&marked.replace('@', ""), "").expect_err(marked).to_string();
    let is_placed = error.starts_with(&format!("line {line}, column {column}: "));
    assert!(is_placed && error.contains(message), "{marked}\n{error}");
}

#[test]
fn constructs_outside_the_subset_are_named() {
    for (body, construct) in [
        ("@float4 v;", "the vector type `float4`"),
        ("n = (@int2)(1, 2);", "the vector type `int2`"),
        ("@struct S { int a; } s;", "`struct`"),
        ("typedef @union { int a; } U;", "`union`"),
        ("@enum { A };", "`enum`"),
        ("@goto end;", "`goto`"),
        ("@end: return;", "a label for `goto`"),
        ("n = a@->b;", "member access with `->`"),
        ("int *@*p;", "a pointer to a pointer"),
        ("void @*p;", "a pointer to `void`"),
        ("int *@p[2];", "an array of pointers"),
        ("int @(*f)(int);", "a pointer to a function or to a whole array"),
        ("int b[@n];", "(a variable-length array)"),
        ("int b[2] = {@[1] = 2};", "a designated initializer"),
        ("static int @b;", "a `static` variable"),
        ("@long double b;", "the type `long double`"),
        ("@printf(\"%d\", n);", "the function `printf`"),
        ("n = @\"text\"[0];", "a string"),
        ("@mem_fence(1);", "`mem_fence` is not declared, or is a built-in that"),
        ("global float* p = @(global float*)a;", "a cast from `global int*` to `global float*`"),
        ("local long b; @atom_add(&b, 1);", "`atom_add` on `local long*`"),
        ("int b; @atomic_inc(&b);", "the private variable `b`"),
        ("@k(a, x, n);", "recursion, as in this call to `k`,"),
        ("switch (n) { case 0: { @case 1: ; } }", "label that is not directly in a `switch`"),
        ("@#include <math.h>", "the directive `#include`"),
        ("#define F(@...) 1", "a variadic macro"),
    ] {
        check(&in_kernel(body), &format!("{construct} is not supported"));
    }
    check("kernel void k(@image2d_t a) {}", "the image type `image2d_t` is not supported");
    check("int @count;", "a variable outside a function");
}

#[test]
fn faults_have_the_users_line_and_column() {
    for (body, message) in [
        ("int i = 1\n  @int j;", "expected `;`, not `int`"),
        ("/* µµ\n µ */ a[0] = @b;", "no variable is named `b`"),
        ("n = 1 + \\\n  @$;", "expected an expression, not `$`"),
        ("#define BAD (x % 2)\nn = 1 + @BAD;", "`%` cannot take `global float*` and `int`"),
        ("#define ID(v) v\nn = ID(1 +\n @nothing);", "`nothing`"),
        ("@flaot y;", "unknown type `flaot`"),
        ("n = x[0] @<< 1;", "`<<` cannot take `float` and `int`"),
        ("x[0] @= 1;", "cannot be changed"),
        ("const int c = n; @c++;", "cannot be changed"),
        ("n = a[@1.5];", "expected an integer, but this is `double`"),
        ("n = @n[0];", "expected a pointer, but this is `int`"),
        ("local int* p = @a;", "expected `local int*`, but this is `global int*`"),
        ("n = @abs(x[0]);", "use `fabs`"),
        ("n = @max(1);", "`max` takes 2 arguments, not 1"),
        ("int b, @b;", "`b` is declared twice"),
        ("int b[2] = {1, 2, @3};", "no room"),
        ("constant int b[] = {1}; int* p = b; *p @= 2;", "may write to `b`, which is constant"),
        ("switch (n) { case 1: @case 2 - 1: ; }", "the same label twice"),
        ("@break;", "outside any loop"),
        ("n = @08;", "`08` is not a valid constant"),
        ("@/* open", "not closed"),
        ("@#if 1", "has no `#endif`"),
        ("@#error no doubles, sorry", "#error no doubles, sorry"),
    ] {
        check(&in_kernel(body), message);
    }
    check("kernel void k(float* @a) {}", "must be `global`, `constant` or `local`");
    check("int f(int);\nkernel void k() { @f(1); }", "`f` is declared, but has no body");
    check("kernel void @k(global int* a) { int b = *a; }", "`k` has no output");
    check("int @f(int n) { n + 1; }", "`f` has no `return`");
}

#[test]
fn faults_outside_the_text_are_named() {
    for (source, options, message) in [
        ("", "", "no `kernel` function"),
        ("kernel void a() {} kernel void b() {}", "", "name one as the entry: `a`, `b`"),
        ("kernel void a(local int* s) {}", "", "`s` needs a length"),
        ("", "-I folder", "the option `-I` is not supported"),
        ("", "-D 1=2", "in `-D 1 2`: expected the name of a macro"),
    ] {
        let error = translated(source, options).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
