//! The methods of Annex B that wrap a string in an HTML element.

use cutaway_layout::Value;
use cutaway_macros::builtin;
use cutaway_vm::{Args, Js, Vm};

use super::{Builder, this_string};

/// <https://tc39.es/ecma262/#sec-createhtml>
fn create_html(vm: &mut Vm, args: Args, tag: &str, attribute: &str) -> Js<Value> {
    let (content, mut out) = (this_string(vm, args)?, Builder::default());
    out.push_str(&format!("<{tag}"));
    if !attribute.is_empty() {
        out.push_str(&format!(" {attribute}=\""));
        let value = vm.to_string(args.at(0))?;
        for unit in vm.flatten(value).units().iter() {
            if unit == b'"'.into() {
                out.push_str("&quot;")
            } else {
                out.push_unit(unit)
            }
            out.check(vm)?;
        }
        out.push_byte(b'"');
    }
    out.push_byte(b'>');
    out.push_string(vm, content)?;
    out.push_str(&format!("</{tag}>"));
    Ok(out.finish(vm)?.into())
}

macro_rules! element {
    ($heading:literal, $tag:literal, $attribute:literal, $length:literal) => {
        const _: () = {
            #[builtin($heading, length = $length)]
            fn method(vm: &mut Vm, args: Args) -> Js<Value> {
                create_html(vm, args, $tag, $attribute)
            }
        };
    };
}

element!("String.prototype.anchor", "a", "name", 1);
element!("String.prototype.big", "big", "", 0);
element!("String.prototype.blink", "blink", "", 0);
element!("String.prototype.bold", "b", "", 0);
element!("String.prototype.fixed", "tt", "", 0);
element!("String.prototype.fontcolor", "font", "color", 1);
element!("String.prototype.fontsize", "font", "size", 1);
element!("String.prototype.italics", "i", "", 0);
element!("String.prototype.link", "a", "href", 1);
element!("String.prototype.small", "small", "", 0);
element!("String.prototype.strike", "strike", "", 0);
element!("String.prototype.sub", "sub", "", 0);
element!("String.prototype.sup", "sup", "", 0);
