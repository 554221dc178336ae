//@ The reflection `I - v v' / head` that leaves only the first element of a column, which becomes
//@ `image`. Element 0 of `v` is `head`, and the others are the column's times `scale`.
struct Reflector { head: Real, scale: Real, image: Real }

// The engine has scaled the matrix, so a column whose squares would underflow is negligible. That,
// or one of a single element, gets no reflection and a head of 0.
fn reflector_of(first: Real, other_squares: Real, len: u32) -> Reflector {
    let squares = first * first + other_squares;
    if len < 2u || squares < LEAST_PAIR_{{T}} { return Reflector(Real(), Real(), first); }
    let norm = select(sqrt(squares), -sqrt(squares), first < Real());
    return Reflector(Real(1) + first / norm, Real(1) / norm, -norm);
}
