//! Types, variables and functions.

use super::{Parser, words};
use crate::error::{Position, Result, bail, refuse};
use crate::lexer::{Kind, Name};
use crate::limits;
use crate::scalar::Scalar;
use crate::syntax::{Declaration, Expr, Function, Initializer, Item, Space, TypeName};

/// Attributes that do not change what a program computes.
const HINTS: [&str; 7] = [
    "aligned",
    "always_inline",
    "noinline",
    "opencl_unroll_hint",
    "unused",
    "vec_type_hint",
    "work_group_size_hint",
];

/// What comes before the first declarator.
#[derive(Default)]
struct Specifiers {
    ty: TypeName,
    is_kernel: bool,
    is_typedef: bool,
    is_static: bool,
    required_workgroup: Option<Vec<Expr>>,
}

impl Parser {
    pub fn item(&mut self) -> Result<Vec<Item>> {
        let mut specifiers = self.specifiers()?;
        let first = self.named_declarator(specifiers.ty)?;
        if specifiers.is_typedef || !first.extents.is_empty() || !self.eat("(") {
            let variables = self.declarations(&specifiers, first)?;
            return Ok(variables.into_iter().map(Item::Variable).collect());
        }
        if self.peek().is("void") && self.ahead(1).is(")") {
            self.advance();
        }
        let parameters = self.list(")", |parser| {
            let ty = parser.specifiers()?.ty;
            parser.declarator(ty)
        })?;
        if parameters.len() > limits::PARAMETERS {
            bail!(first.at, "`{}` has more than {} parameters", first.name, limits::PARAMETERS);
        }
        self.attributes(&mut specifiers.required_workgroup)?;
        let body = (!self.eat(";")).then(|| self.block()).transpose()?;
        Ok(vec![Item::Function(Function {
            at: first.at,
            name: first.name,
            is_kernel: specifiers.is_kernel,
            required_workgroup: specifiers.required_workgroup,
            result: first.ty,
            parameters,
            body,
            uses: std::mem::take(&mut self.uses),
        })])
    }

    pub fn local_declarations(&mut self) -> Result<Vec<Declaration>> {
        let specifiers = self.specifiers()?;
        let first = self.named_declarator(specifiers.ty)?;
        let is_fixed = first.ty.is_const || first.ty.space == Some(Space::Constant);
        if self.peek().is("(") {
            refuse!(first.at, "declaring a function inside another");
        } else if specifiers.is_static && (first.ty.is_pointer || !is_fixed) {
            refuse!(first.at, "a `static` variable");
        }
        self.declarations(&specifiers, first)
    }

    pub fn type_name(&mut self) -> Result<TypeName> {
        let ty = self.specifiers()?.ty;
        self.pointer(ty)
    }

    /// The rest of a declaration, to its semicolon.
    fn declarations(
        &mut self,
        specifiers: &Specifiers,
        mut next: Declaration,
    ) -> Result<Vec<Declaration>> {
        let mut declarations = Vec::new();
        loop {
            if specifiers.is_typedef && !next.extents.is_empty() {
                refuse!(next.at, "a `typedef` of an array");
            } else if specifiers.is_typedef {
                self.typedefs.last_mut().expect("the file is open").insert(next.name, next.ty);
            } else {
                next.initializer = self.eat("=").then(|| self.initializer()).transpose()?;
                declarations.push(next);
            }
            if !self.eat(",") {
                return self.expect(";").map(|()| declarations);
            }
            next = self.named_declarator(specifiers.ty)?;
        }
    }

    fn initializer(&mut self) -> Result<Initializer> {
        let at = self.peek().at;
        if self.peek().is("[") {
            refuse!(at, "a designated initializer");
        }
        Ok(match self.eat("{") {
            true => {
                Initializer::List(at, self.nested(|parser| parser.list("}", Self::initializer))?)
            }
            false => Initializer::Value(self.assignment()?),
        })
    }

    fn specifiers(&mut self) -> Result<Specifiers> {
        let (mut found, at) = (Specifiers::default(), self.peek().at);
        let (mut type_words, mut alias) = (Vec::new(), None);
        loop {
            self.attributes(&mut found.required_workgroup)?;
            if !self.starts_type(self.peek()) {
                break;
            }
            let word = self.advance().text;
            match &*word {
                "kernel" | "__kernel" => found.is_kernel = true,
                "typedef" => found.is_typedef = true,
                "static" => found.is_static = true,
                "const" => found.ty.is_const = true,
                _ if words::is_ignored(&word) => {}
                _ if words::space(&word).is_some() => {
                    if found.ty.space.is_some_and(|space| Some(space) != words::space(&word)) {
                        bail!(at, "this type has two address spaces");
                    }
                    found.ty.space = words::space(&word);
                }
                _ => {
                    alias = alias.or(self.typedef(&word));
                    type_words.push(word);
                }
            }
        }
        let TypeName { space, is_const, .. } = found.ty;
        match alias {
            Some(_) if type_words.len() > 1 => refuse!(at, "reusing the name of a `typedef`"),
            Some(ty) if ty.is_pointer => {
                found.ty = TypeName { is_const_pointer: is_const || ty.is_const_pointer, ..ty };
            }
            Some(ty) => {
                let (space, is_const) = (space.or(ty.space), is_const || ty.is_const);
                found.ty = TypeName { space, is_const, ..ty };
            }
            None if type_words.is_empty() => {
                let at = self.peek().at;
                let unknown =
                    self.identifier().map(|name| at.error(format!("unknown type `{name}`")));
                return Err(unknown.unwrap_or_else(|| self.unexpected("a type")));
            }
            None => found.ty.scalar = scalar(&type_words, at)?,
        }
        Ok(found)
    }

    pub fn attributes(&mut self, required_workgroup: &mut Option<Vec<Expr>>) -> Result<()> {
        while self.eat("__attribute__") {
            self.expect("(")?;
            self.expect("(")?;
            let found = self.nested(|parser| parser.list(")", Self::attribute))?;
            *required_workgroup = found.into_iter().flatten().next().or(required_workgroup.take());
            self.expect(")")?;
        }
        Ok(())
    }

    /// The extents, if it is `reqd_work_group_size`.
    fn attribute(&mut self) -> Result<Option<Vec<Expr>>> {
        let at = self.peek().at;
        let name = self.identifier().ok_or_else(|| self.unexpected("an attribute"))?;
        if name.trim_matches('_') == "reqd_work_group_size" {
            self.expect("(")?;
            return self.list(")", Self::assignment).map(Some);
        } else if !HINTS.contains(&name.trim_matches('_')) {
            refuse!(at, "the attribute `{name}`");
        }
        let mut depth = usize::from(self.eat("("));
        while depth > 0 {
            if self.peek().kind == Kind::End {
                return Err(self.unexpected("`)`"));
            }
            let token = self.advance();
            depth = depth + usize::from(token.is("(")) - usize::from(token.is(")"));
        }
        Ok(None)
    }

    fn pointer(&mut self, mut ty: TypeName) -> Result<TypeName> {
        while self.peek().is("*") {
            let at = self.advance().at;
            if ty.is_pointer {
                refuse!(at, "a pointer to a pointer");
            } else if ty.scalar.is_none() {
                refuse!(at, "a pointer to `void`");
            }
            ty.is_pointer = true;
            while self.peek().is("const") || words::is_ignored(&self.peek().text) {
                ty.is_const_pointer |= self.advance().is("const");
            }
        }
        Ok(ty)
    }

    fn declarator(&mut self, ty: TypeName) -> Result<Declaration> {
        let (ty, at) = (self.pointer(ty)?, self.peek().at);
        if self.peek().is("(") && self.ahead(1).is("*") {
            refuse!(at, "a pointer to a function or to a whole array");
        }
        let (name, mut extents) = (self.identifier().unwrap_or_default(), Vec::new());
        while self.eat("[") {
            extents.push((!self.peek().is("]")).then(|| self.assignment()).transpose()?);
            self.expect("]")?;
        }
        if ty.is_pointer && !extents.is_empty() {
            refuse!(at, "an array of pointers");
        } else if extents.len() > limits::ARRAY_AXES {
            bail!(at, "an array has more than {} dimensions", limits::ARRAY_AXES);
        }
        self.attributes(&mut None)?;
        Ok(Declaration { at, name, ty, extents, initializer: None })
    }

    fn named_declarator(&mut self, ty: TypeName) -> Result<Declaration> {
        let declaration = self.declarator(ty)?;
        if declaration.name.is_empty() { Err(self.unexpected("a name")) } else { Ok(declaration) }
    }
}

/// The type that some words such as `unsigned long int` name together.
fn scalar(words: &[Name], at: Position) -> Result<Option<Scalar>> {
    let mut sorted: Vec<&str> = words.iter().map(|word| &**word).collect();
    sorted.sort_unstable();
    let sign = sorted.pop_if(|word| matches!(*word, "signed" | "unsigned"));
    let signed = match (&sorted[..], sign) {
        (["void"], None) => return Ok(None),
        ([word], None) => return Ok(Scalar::named(word)),
        (["char"], _) => Scalar::Char,
        (["short"] | ["int", "short"], _) => Scalar::Short,
        ([] | ["int"], _) => Scalar::Int,
        (["long"] | ["int", "long"] | ["long", "long"] | ["int", "long", "long"], _) => {
            Scalar::Long
        }
        _ => refuse!(at, "the type `{}`", words.join(" ")),
    };
    Ok(Some(if sign == Some("unsigned") { signed.unsigned() } else { signed }))
}
