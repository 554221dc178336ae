//@ The terms are combined in the order that the reduction has as a kernel of its own.
fn {{NAME}}(i: u32, j: u32) -> {{TOTAL}} {
    var total = {{TOTAL}}({{NOTHING}});
    for (var k = 0u; k < {{COUNT}}; k++) {
        let term = {{NAME}}_terms(i, j, k);
        total = {{TOTAL}}({{COMBINED}});
    }
    return total;
}

