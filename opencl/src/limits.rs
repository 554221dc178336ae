//! Bounds on the input. They bound the time and the stack of this crate, of naga and of the driver.

pub const SOURCE_BYTES: usize = 1 << 20;
pub const TOKEN_BYTES: usize = 1024;
/// Tokens that the preprocessor may handle, counting each time that a macro copies one.
pub const EXPANDED_TOKENS: usize = 500_000;
/// Macro calls in the arguments of macro calls.
pub const MACRO_NESTING: usize = 64;
/// Statements, brackets and operands inside each other.
pub const SYNTAX_NESTING: usize = 128;
/// Branches and loops inside each other, counting `else if`, `?:`, `&&` and `||`.
pub const BLOCK_NESTING: usize = 48;
pub const CALL_NESTING: usize = 32;
pub const PARAMETERS: usize = 100;
pub const WORKGROUP_SIDE: u32 = 16_384;
pub const ARRAY_AXES: usize = 8;
pub const ARRAY_ELEMENTS: u32 = 1 << 16;
/// Arrays, pointer variables and addressed variables in one source.
pub const POINTERS: usize = 2048;
/// Arrays that one pointer may point into.
pub const POINTER_TARGETS: usize = 32;
/// Operations in a kernel once every call is inlined, as drivers do.
pub const OPERATIONS: usize = 20_000;
