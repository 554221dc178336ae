//! The syntax tree. Typedefs are already resolved in it.

use crate::constant::Constant;
use crate::error::Position;
use crate::lexer::Name;
use crate::operator::{Binary, Unary};
use crate::scalar::Scalar;
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
}

/// A scalar type with its qualifiers, or a pointer to one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeName {
    /// `None` for `void`.
    pub scalar: Option<Scalar>,
    pub space: Option<Space>,
    pub is_const: bool,
    pub is_pointer: bool,
    pub is_const_pointer: bool,
}

pub struct Expr {
    pub at: Position,
    pub kind: Box<ExprKind>,
}

pub enum ExprKind {
    Literal {
        value: Constant,
        is_marked_unsigned: bool,
    },
    Name(Name),
    Unary(Unary, Expr),
    AddressOf(Expr),
    Dereference(Expr),
    /// `++` or `--`.
    Step {
        op: Binary,
        target: Expr,
        is_postfix: bool,
    },
    /// Operators applied from the left. As a list, a long sum needs no deep recursion.
    Chain(Expr, Vec<Link>),
    Assign(Option<Binary>, Expr, Expr),
    Conditional(Expr, Expr, Expr),
    Cast(TypeName, Expr),
    SizeOfType(TypeName),
    SizeOf(Expr),
    Index(Expr, Expr),
    Call(Name, Vec<Expr>),
}

pub struct Link {
    pub op: Binary,
    pub at: Position,
    pub operand: Expr,
}

pub struct Declaration {
    pub at: Position,
    /// Empty for a parameter that has none.
    pub name: Name,
    pub ty: TypeName,
    /// One for each pair of square brackets.
    pub extents: Vec<Option<Expr>>,
    pub initializer: Option<Initializer>,
}

pub enum Initializer {
    Value(Expr),
    List(Position, Vec<Initializer>),
}

pub struct Statement {
    pub at: Position,
    pub kind: Box<StatementKind>,
}

pub enum StatementKind {
    Declarations(Vec<Declaration>),
    Expr(Expr),
    Block(Vec<Statement>),
    If(Expr, Statement, Option<Statement>),
    /// Also `while`.
    For {
        start: Option<Statement>,
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Statement,
    },
    Do(Statement, Expr),
    Switch(Expr, Vec<Section>),
    Break,
    Continue,
    Return(Option<Expr>),
}

/// A label of a `switch`, and the statements up to the next one.
pub struct Section {
    pub at: Position,
    /// `None` for `default`.
    pub label: Option<Expr>,
    pub statements: Vec<Statement>,
}

pub struct Function {
    pub at: Position,
    pub name: Name,
    pub is_kernel: bool,
    pub required_workgroup: Option<Vec<Expr>>,
    pub result: TypeName,
    pub parameters: Vec<Declaration>,
    /// `None` for a prototype.
    pub body: Option<Vec<Statement>>,
    pub uses: Uses,
}

/// What a function's body does to the variables of each name.
#[derive(Clone, Default)]
pub struct Uses {
    pub addressed: HashSet<Name>,
    pub assigned: HashSet<Name>,
}

pub enum Item {
    Function(Function),
    Variable(Declaration),
}
