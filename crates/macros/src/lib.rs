//! The attributes that declare the standard library's Rust functions.
//!
//! Each leaves its function as it is, and adds an entry to the registry in `cutaway_builtins::registry`.

mod path;
mod script;

use proc_macro::TokenStream;
use proc_macro2::{TokenStream as Tokens, TokenTree};
use quote::{format_ident, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Ident, LitInt, LitStr, Token};

/// Declares a built-in function, by the heading that the specification gives it.
///
/// The heading is a path from the global object or from a realm slot, perhaps after `get` or `set`: `parseInt`,
/// `Array.prototype.at`, `get Map[@@species]`, `%GeneratorPrototype%.next`. A slot alone, as in `%TypedArray%`, is a
/// function that only that slot holds. These options may follow:
///
/// - `length = 1`: the `length` property, if it is not zero.
/// - `name = "x"`: the `name` property, if the heading does not give it.
/// - `intrinsic = MathFloor`: what generated code knows the function as.
/// - `slot = MapConstructor`: a realm slot that also gets the function.
/// - `prototype = MapPrototype`: it is a constructor, whose prototype is in that slot. An empty slot gets a new object.
/// - `constructor`: it is a constructor with no `prototype`.
#[proc_macro_attribute]
pub fn builtin(arguments: TokenStream, function: TokenStream) -> TokenStream {
    declare(function, |body| {
        let (builtin, symbol) = (|input: ParseStream| parse_builtin(input, 0)).parse(arguments)?;
        // Mangled as C++, the symbol cannot clash with a stub's, and gdb finds both by the plain name.
        let (mangled, symbol) = (format!("_Z{}{symbol}v", symbol.len()), format_ident!("{symbol}"));
        Ok(quote!({
            #[unsafe(export_name = #mangled)]
            #[allow(non_snake_case)]
            fn #symbol(vm: &mut cutaway_vm::Vm, args: cutaway_vm::Args) -> cutaway_vm::Js<cutaway_layout::Value> {
                #body(vm, args)
            }
            Declaration::Builtin(#builtin, Body::Rust(#symbol))
        }))
    })
}

/// Declares the built-in functions in a JavaScript file, whose path is relative to the Rust file.
///
/// A line `// @builtin "Array.prototype.map", length = 1` takes the arguments of [`macro@builtin`]. The function's text
/// starts on the next line, and ends with the first line that is a closing brace alone. All else is ignored.
#[proc_macro]
pub fn self_hosted(path: TokenStream) -> TokenStream {
    syn::parse(path).and_then(|path| script::declare_all(&path)).unwrap_or_else(Error::into_compile_error).into()
}

/// Declares the function that implements an entry of `cutaway_bytecode::Runtime`.
#[proc_macro_attribute]
pub fn runtime(arguments: TokenStream, function: TokenStream) -> TokenStream {
    declare(function, |body| {
        syn::parse::<Ident>(arguments).map(|entry| quote!(Declaration::Runtime(Runtime::#entry, #body)))
    })
}

/// Declares a function that scripts with the native syntax call as `%Name(…)`.
#[proc_macro_attribute]
pub fn native(arguments: TokenStream, function: TokenStream) -> TokenStream {
    declare(function, |body| syn::parse::<LitStr>(arguments).map(|name| quote!(Declaration::Native(#name, #body))))
}

fn declare(function: TokenStream, entry: impl FnOnce(Tokens) -> syn::Result<Tokens>) -> TokenStream {
    let function = Tokens::from(function);
    let entry = function_name(&function).and_then(|name| entry(quote!(#name)));
    let entry = entry.map_or_else(Error::into_compile_error, |entry| registry_entry(&entry));
    quote!(#function #entry).into()
}

fn registry_entry(entry: &Tokens) -> Tokens {
    quote! {
        const _: () = {
            #[linkme::distributed_slice(crate::registry::DECLARATIONS)]
            static DECLARATION: crate::registry::Declaration = {
                use crate::registry::vocabulary::*;
                #entry
            };
        };
    }
}

fn function_name(function: &Tokens) -> syn::Result<TokenTree> {
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "fn");
    let mut from_keyword = function.clone().into_iter().skip_while(|token| !is_keyword(token));
    from_keyword.nth(1).ok_or_else(|| Error::new_spanned(function, "expected a function"))
}

/// The first two fields of a `Declaration::Builtin`, and the name by which a debugger knows the function.
/// `rank` orders the entries that one line declares.
fn parse_builtin(input: ParseStream, rank: usize) -> syn::Result<(Tokens, String)> {
    let literal: LitStr = input.parse()?;
    let text = literal.value();
    let heading = path::Heading::parse(&text).ok_or_else(|| Error::new(literal.span(), "malformed heading"))?;
    let (mut name, place) = (heading.function_name(), heading.place());
    let mut slot = heading.own_slot().map_or(quote!(None), |slot| quote!(Some(RealmSlot::#slot)));
    let (mut length, mut intrinsic, mut construction) = (0u8, quote!(None), quote!(None));
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        let option: Ident = input.parse()?;
        if option == "constructor" {
            construction = quote!(WithoutPrototype);
            continue;
        }
        input.parse::<Token![=]>()?;
        match option.to_string().as_str() {
            "length" => length = input.parse::<LitInt>()?.base10_parse()?,
            "name" => name = input.parse::<LitStr>()?.value(),
            "intrinsic" => intrinsic = input.parse::<Ident>().map(|id| quote!(#id))?,
            "slot" => slot = input.parse::<Ident>().map(|id| quote!(Some(RealmSlot::#id)))?,
            "prototype" => construction = input.parse::<Ident>().map(|id| quote!(WithPrototype(RealmSlot::#id)))?,
            _ => return Err(Error::new(option.span(), "unknown option")),
        }
    }
    let builtin = quote! {
        hash(#text),
        || Builtin {
            position: const { position(module_path!(), line!(), #rank) },
            name: #name,
            length: #length,
            place: #place,
            slot: #slot,
            intrinsic: Intrinsic::#intrinsic,
            construction: Construction::#construction,
        }
    };
    Ok((builtin, heading.symbol()))
}
