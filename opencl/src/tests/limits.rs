use super::{in_kernel, translated};

/// Less than the least stack that R or a browser gives.
fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(768 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn nesting_of_any_kind_is_translated_or_refused() {
    on_a_small_stack(|| {
        for (open, middle, close) in [
            ("(", "n", ")"),
            ("- ", "n", ""),
            ("(char)", "n", ""),
            ("sizeof ", "n", ""),
            ("a[", "0", "]"),
            ("", "n", "++"),
            ("max(1, ", "n", ")"),
            ("n = ", "1", ""),
            ("n ? 1 : ", "2", ""),
            ("n || n && n | n ^ n & n == n < n << n + n * (", "n", ")"),
            ("{", "", "}"),
            ("if (n) ; else ", "", ""),
            ("for (;;) ", "", ""),
            ("switch (n) { default: ", ";", "}"),
            ("ID(", "n", ")"),
            ("__attribute__((reqd_work_group_size(sizeof(", "int", " int))))"),
        ] {
            let nested = |n| in_kernel(&format!("{}{middle}{};", open.repeat(n), close.repeat(n)));
            // The deepest that is accepted is somewhere in here.
            (1..140).for_each(|n| _ = translated(&nested(n), "-D ID(x)=x"));
            let error = translated(&nested(5000), "-D ID(x)=x").unwrap_err().message;
            assert!(error.contains("more than"), "{open}: {error}");
        }
    });
}

#[test]
fn postfix_operators_after_brackets_count_as_nesting() {
    let closing = format!("){}", "++".repeat(50)).repeat(50);
    let error = translated(&in_kernel(&format!("{}n{closing};", "(".repeat(50))), "").unwrap_err();
    assert!(error.message.contains("nested more than"), "{error}");
}

#[test]
fn long_flat_code_is_not_nested() {
    on_a_small_stack(|| {
        _ = translated(&in_kernel(&format!("*a = n{};", " + n".repeat(5000))), "").unwrap()
    });
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let chain = |link: fn(usize) -> String, n| (1..=n).map(link).collect::<String>();
    let doubling_macros = chain(|n| format!("#define M{n} M{0} M{0}\n", n - 1), 60);
    let doubling_calls = chain(|n| format!("void f{n}() {{ f{0}(); f{0}(); }}\n", n - 1), 30);
    let deep_calls = chain(|n| format!("void f{n}() {{ f{}(); }}\n", n - 1), 5000);
    let pastes = "#define J(a) a##a\n#define K(a) J(a)\n".to_owned()
        + &"K(".repeat(40)
        + "x"
        + &")".repeat(40);
    for (source, message) in [
        (" ".repeat(2 << 20), "more than 1048576 bytes"),
        (format!("#define M0\n{doubling_macros}M60"), "expanding macros takes more than"),
        (pastes, "longer than 1024"),
        (format!("void f0() {{}}\n{doubling_calls}{}", in_kernel("f30();")), "operations"),
        (format!("void f0() {{}}\n{deep_calls}{}", in_kernel("f5000();")), "calls are nested"),
        (in_kernel("int b[65536][65536][2];"), "more than 65536 elements"),
        (in_kernel(&"{ constant int b[60000] = {1}; }".repeat(2000)), "elements in all"),
        (in_kernel(&"{ int* p; }".repeat(3000)), "arrays and pointers"),
        (
            in_kernel(&format!("int* p; {} *p = 1;", "{ int b[1]; p = b; }".repeat(40))),
            "may point into",
        ),
    ] {
        let error = translated(&source, "").unwrap_err().message;
        assert!(error.contains(message), "{message}: {error}");
    }
}
