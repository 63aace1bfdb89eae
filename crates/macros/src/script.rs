//! Splitting a file of built-in JavaScript into its functions, at build time.

use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr};

const MARKER: &str = "// @builtin ";

/// The arguments after each marker, and the text of its function. `None` if a function has no end.
fn functions(text: &str) -> Option<Vec<(&str, &str)>> {
    let sections = text.split(MARKER).skip(1).map(|section| {
        let (arguments, rest) = section.split_once('\n')?;
        Some((arguments, &rest[..rest.find("\n}")? + 2]))
    });
    sections.collect()
}

pub fn declare_all(path: &LitStr) -> syn::Result<Tokens> {
    let error = |message: &dyn std::fmt::Display| Error::new(path.span(), message);
    let beside = path.span().unwrap().local_file().ok_or_else(|| error(&"not called from a file"))?;
    let text = std::fs::read_to_string(beside.with_file_name(path.value())).map_err(|cause| error(&cause))?;
    // Including the file makes a change to it rebuild the crate.
    let mut all = quote! { const _: &str = include_str!(#path); };
    let functions = functions(&text).ok_or_else(|| error(&"a function has no closing brace on a line of its own"))?;
    for (rank, (arguments, source)) in functions.into_iter().enumerate() {
        let builtin = (|input: ParseStream| crate::parse_builtin(input, rank)).parse_str(arguments);
        let (builtin, _) = builtin.map_err(|cause| error(&format_args!("{cause} in {arguments}")))?;
        all.extend(crate::registry_entry(&quote!(Declaration::Builtin(#builtin, Body::JavaScript(#source)))));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_ends_at_an_unindented_brace() {
        let text =
            "// A comment.\n// @builtin \"a\"\nfunction a() {\n  {\n  }\n}\n\n// @builtin \"b\"\nfunction b() {\n}\n";
        let expected = vec![("\"a\"", "function a() {\n  {\n  }\n}"), ("\"b\"", "function b() {\n}")];
        assert_eq!(functions(text), Some(expected));
        assert_eq!(functions("// @builtin \"a\"\nfunction a() {}"), None);
    }
}
