//! Gives a shader its real bindings, and finds the pointers that lead into them.

use naga::{
    Expression, Function, GlobalVariable, Handle, Module, ResourceBinding, Span, TypeInner,
};
use rustc_hash::FxHashMap;

pub type Value = Handle<Expression>;

pub struct Storage {
    pub name: String,
    pub lanes: usize,
    pub pages: usize,
    pub page_items: usize,
}

pub struct Uniform<'a> {
    pub variable: &'a str,
    pub name: &'a str,
}

pub fn scalar_member(name: &str) -> String {
    format!("scalar_{name}")
}

pub fn len_member(name: &str) -> String {
    format!("length_{name}")
}

pub fn own_item(name: &str) -> String {
    format!("anygpu_own_{name}")
}

/// What a variable that the user declared has become.
pub enum Root {
    Array(Array),
    /// A member of the parameters for a scalar, or for each member of a struct.
    Scalars {
        members: Vec<u32>,
        struct_type: Option<Handle<naga::Type>>,
    },
}

pub struct Array {
    pub pages: Vec<Handle<GlobalVariable>>,
    pub page_items: u32,
    pub lanes: u32,
    /// The member of the parameters that has its elements. `None` for a lone item.
    pub len: Option<u32>,
    /// The variable that stands in the user's code for the one item that a thread touches.
    pub own_item: Option<Handle<GlobalVariable>>,
}

pub struct Bindings {
    pub params: Handle<GlobalVariable>,
    roots: FxHashMap<Handle<GlobalVariable>, Root>,
}

/// A pointer, as the indices that lead to it from a variable.
#[derive(Clone)]
pub struct Place<'a> {
    pub root: &'a Root,
    pub steps: Vec<Index>,
}

#[derive(Clone, Copy)]
pub enum Index {
    Known(u32),
    Computed(Value),
}

impl Bindings {
    /// An array that the shader never uses has no variable left, and keeps its numbers.
    pub fn assign(module: &mut Module, arrays: &[Storage], uniforms: &[Uniform]) -> Self {
        let (globals, types) = (&mut module.global_variables, &module.types);
        let handles: FxHashMap<_, _> =
            globals.iter().filter_map(|(id, global)| Some((global.name.clone()?, id))).collect();
        let params = handles["anygpu_params"];
        let TypeInner::Struct { members, .. } = &types[globals[params].ty].inner else {
            unreachable!("the parameters are a struct")
        };
        let member = |name: String| {
            let found = members.iter().position(|member| member.name.as_ref() == Some(&name));
            found.expect("each argument has a member") as u32
        };

        let (mut roots, mut binding) = (FxHashMap::default(), 0);
        let bound = |binding: usize| Some(ResourceBinding { group: 0, binding: binding as u32 });
        for Storage { name, lanes, pages, page_items } in arrays {
            if let Some(&first) = handles.get(name) {
                globals.get_mut(first).binding = bound(binding);
                let is_array = matches!(types[globals[first].ty].inner, TypeInner::Array { .. });
                let later = (1..*pages).map(|page| {
                    let (name, binding) =
                        (Some(format!("{name}_page{page}")), bound(binding + page));
                    let page = GlobalVariable { name, binding, ..globals[first].clone() };
                    globals.append(page, Span::UNDEFINED)
                });
                let pages = [first].into_iter().chain(later).collect();
                let len = is_array.then(|| member(len_member(name)));
                let own_item = handles.get(&own_item(name)).copied();
                let array = Array {
                    pages,
                    page_items: *page_items as u32,
                    lanes: *lanes as u32,
                    len,
                    own_item,
                };
                roots.insert(first, Root::Array(array));
            }
            binding += pages;
        }
        globals.get_mut(params).binding = bound(binding);

        for scalars in uniforms.chunk_by(|a, b| a.variable == b.variable) {
            let Some(&handle) = handles.get(scalars[0].variable) else { continue };
            let members = scalars.iter().map(|scalar| member(scalar_member(scalar.name))).collect();
            let ty = globals[handle].ty;
            let struct_type = matches!(types[ty].inner, TypeInner::Struct { .. }).then_some(ty);
            roots.insert(handle, Root::Scalars { members, struct_type });
        }
        Self { params, roots }
    }

    /// For each expression of a function: where it points, if that is into an argument.
    pub fn places(&self, function: &Function) -> Vec<Option<Place<'_>>> {
        let mut places: Vec<Option<Place>> = Vec::new();
        for (_, expression) in function.expressions.iter() {
            let step = |base: Value, index| {
                let mut place = places[base.index()].clone()?;
                place.steps.push(index);
                Some(place)
            };
            places.push(match *expression {
                Expression::GlobalVariable(global) => {
                    self.roots.get(&global).map(|root| Place { root, steps: Vec::new() })
                }
                Expression::Access { base, index } => step(base, Index::Computed(index)),
                Expression::AccessIndex { base, index } => step(base, Index::Known(index)),
                _ => None,
            });
        }
        places
    }
}
