//! `cargo xtask tidy`: finds JavaScript values kept in Rust's heap, where the collector cannot see them.
//!
//! An unoptimized build has a symbol for each use of a generic function, and v0 mangling spells out its types, even
//! inferred ones. Relocations then tell which of our functions uses it. A value inside another struct does not
//! show in a symbol, and is not found.

use crate::{engine, files, process};
use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};
use walkdir::WalkDir;

const CONTAINERS: [&str; 13] = [
    "::Vec<",
    "::VecDeque<",
    "::Box<",
    "::Rc<",
    "::Arc<",
    "::HashMap<",
    "::HashSet<",
    "::HashTable<",
    "::BTreeMap<",
    "::BTreeSet<",
    "::BinaryHeap<",
    "::IndexMap<",
    "::SmallVec<",
];
/// The code that may hold values in containers: prefixes of function paths.
const ALLOWED: &[&str] = &[
    // The collector itself, the roots that it visits, and the job queue, which is one of them.
    "cutaway_heap::",
    "cutaway_vm::memory::",
    "cutaway_vm::Vm>::check_roots",
    "cutaway_builtins::promise::jobs::",
    // Interned names do not move, and a handle keeps each of these alive.
    "cutaway_vm::call::Natives",
    // Shapes do not move, and a full collection clears these caches.
    "cutaway_vm::shape::caches::",
    // Interned strings do not move, and a full collection sweeps the table.
    "cutaway_vm::string::intern::Interner",
    // The collector asks the registry what its code holds, and sweeps it.
    "cutaway_vm::code::Registry",
    // These use the registry's lists.
    "cutaway_vm::Vm>::discard_all_optimized",
    "cutaway_vm::Vm>::prepare_call",
    "cutaway_vm::Vm>::select_all_entries",
    "cutaway_vm::Vm>::read_register",
    "cutaway_vm::Vm>::write_register",
    // It runs with collection banned.
    "cutaway_optimizer::",
    // So do the isolate's parts in compiling and in deoptimizing.
    "cutaway_vm::code::optimize::",
    "cutaway_vm::code::deoptimize::",
    "cutaway_vm::Vm>::build_graph",
    "cutaway_vm::Vm>::install_code",
    "cutaway_vm::Vm>::optimize::",
    "cutaway_vm::Vm>::report_optimized",
    "cutaway_vm::Vm>::retain",
    "cutaway_vm::inside::record::Recorder>::expectation",
    "cutaway_vm::inside::record::Recorder>::graph_listing",
    "cutaway_vm::inside::record::Recorder>::optimized_code",
];

#[derive(clap::Args)]
pub struct Options {
    /// Search this binary instead of building one. It must be unoptimized, and built with
    /// RUSTFLAGS="-Csymbol-mangling-version=v0 -Clink-arg=-Wl,--emit-relocs"
    #[arg(long, value_name = "PATH")]
    engine: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let path = options.engine.map_or_else(build, Ok)?;
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let offenders = offenders(&object::File::parse(&*bytes)?, &ValueTypes::declared()?)?;
    for (function, container) in &offenders {
        println!("{function} uses {container}");
    }
    ensure!(offenders.is_empty(), "the collector cannot see these values; keep them in a rooted container");
    println!("No values are kept outside rooted containers.");
    Ok(())
}

fn build() -> Result<PathBuf> {
    let target = files::in_repository("target/tidy");
    let mut cargo = engine::cargo_build(&target);
    // The start-up snapshot would add no code, and double the build.
    cargo.args(["--no-default-features", "--features=intl"]);
    cargo.env("RUSTFLAGS", "-Csymbol-mangling-version=v0 -Clink-arg=-Wl,--emit-relocs -Copt-level=0 -Cdebuginfo=0");
    process::run_tool(&mut cargo)?;
    Ok(target.join("debug/cutaway"))
}

/// `Value` and the typed references to heap objects, each as its crate and its name.
struct ValueTypes(BTreeSet<(String, String)>);

impl ValueTypes {
    fn declared() -> Result<Self> {
        let mut types = BTreeSet::from([("cutaway_layout".into(), "Value".into())]);
        for folder in fs::read_dir(files::in_repository("crates"))? {
            let folder = folder?;
            let package = format!("cutaway_{}", folder.file_name().display());
            for file in WalkDir::new(folder.path()).into_iter().flatten() {
                if file.path().extension().is_some_and(|extension| extension == "rs") {
                    let source = files::read(file.path())?;
                    types.extend(source.lines().filter_map(heap_type).map(|name| (package.clone(), name.into())));
                }
            }
        }
        Ok(Self(types))
    }

    fn contains(&self, path: &str) -> bool {
        let ends = path.split_once("::").zip(path.rsplit_once("::"));
        ends.is_some_and(|((package, _), (_, name))| self.0.contains(&(package.into(), name.into())))
    }
}

/// The type that a line declares as `struct Name: Parent`, in `heap_objects!`, or as `impl HeapType for Name`.
fn heap_type(line: &str) -> Option<&str> {
    let between = |start, end| Some(line.split_once(start)?.1.split_once(end)?.0);
    // `bitflags!` has the same form, with an integer type for a parent.
    let has_parent = between(": ", " ").is_some_and(|parent| parent.starts_with(char::is_uppercase));
    let name = between("struct ", ": ").filter(|_| has_parent).or_else(|| between("HeapType for ", " {"))?;
    name.chars().all(char::is_alphanumeric).then_some(name)
}

struct Function {
    name: String,
    container: Option<String>,
}

/// Our functions that use a container of values without being allowed to, each with one such container.
fn offenders(binary: &object::File, types: &ValueTypes) -> Result<BTreeMap<String, String>> {
    let symbols = || binary.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
    let is_ours_in_v0 = |name: &str| name.starts_with("_R") && name.contains("cutaway");
    ensure!(symbols().any(|symbol| symbol.name().is_ok_and(is_ours_in_v0)), "the binary has no v0-mangled symbols");
    let mut functions = BTreeMap::new();
    for symbol in symbols() {
        let name = format!("{:#}", rustc_demangle::demangle(symbol.name()?));
        functions.insert(
            symbol.address(),
            Function { container: container_of_values(&name, types).map(String::from), name },
        );
    }

    let code = binary.section_by_name(".text").context("the binary has no code")?;
    ensure!(code.relocations().next().is_some(), "the binary was linked without --emit-relocs");
    let mut offenders = BTreeMap::new();
    for (place, relocation) in code.relocations() {
        let RelocationTarget::Symbol(index) = relocation.target() else { continue };
        // An addend may fall short of its function by the size of the field that is relocated.
        let target = binary.symbol_by_index(index)?.address().wrapping_add_signed(relocation.addend());
        let callee = functions.range(target..=target.saturating_add(4)).next();
        if let Some((_, Function { container: Some(container), .. })) = callee
            && let Some((_, caller)) = functions.range(..=place).next_back()
            && must_root(&caller.name)
        {
            offenders.entry(caller.name.clone()).or_insert_with(|| container.clone());
        }
    }
    Ok(offenders)
}

fn must_root(function: &str) -> bool {
    let path = function.trim_start_matches(['<', '&']);
    // Our traits are also implemented for other crates' types.
    let implementation = path.split(">::").next().unwrap_or_default();
    let is_ours = path.starts_with("cutaway") || function.starts_with('<') && implementation.contains(" as cutaway");
    is_ours && !ALLOWED.iter().any(|prefix| path.starts_with(prefix))
}

/// The first type in a demangled symbol that is a container of values.
fn container_of_values<'a>(symbol: &'a str, types: &ValueTypes) -> Option<&'a str> {
    let mut starts = CONTAINERS.iter().flat_map(|container| symbol.match_indices(container));
    starts.find_map(|(start, _)| {
        let container = leading_generic_type(&symbol[start + "::".len()..])?;
        // A function that takes or returns values holds none.
        let held = ["fn(", "dyn "].iter().fold(container, |held, code| held.split(code).next().unwrap_or(held));
        let mut paths = held.split(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
        paths.any(|path| types.contains(path)).then_some(container)
    })
}

/// `text` up to the bracket that closes its first `<`.
fn leading_generic_type(text: &str) -> Option<&str> {
    let mut depth = 0;
    for (index, bracket) in text.match_indices(['<', '>']).filter(|(index, _)| !text[..*index].ends_with('-')) {
        depth += if bracket == "<" { 1 } else { -1 };
        if depth == 0 {
            return Some(&text[..=index]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_held_values_count() {
        let types = ValueTypes::declared().unwrap();
        let holds =
            |symbol: &str| container_of_values(&symbol.replace('$', "cutaway_layout::value::Value"), &types).is_some();
        assert!(holds("<alloc::vec::Vec<cutaway_layout::object::Object>>::push"));
        assert!(!holds("<alloc::vec::Vec<cutaway_syntax::ast::Object>>::push"));
        assert!(!holds("<alloc::vec::Vec<cutaway_layout::shape::Attributes>>::push"));
        assert!(holds("<alloc::vec::Vec<$>>::push"));
        assert!(holds("<I as Iterator>::collect::<alloc::vec::Vec<(u32, Option<$>)>>"));
        assert!(holds("<std::HashMap<u32, $, S>>::insert"));
        assert!(!holds("<alloc::vec::Vec<u8> as Extend<$>>::extend"));
        assert!(!holds("<alloc::boxed::Box<dyn Fn($) -> $>>::new"));
        assert!(!holds("<alloc::vec::Vec<$Kind>>::push"));
    }

    #[test]
    fn only_our_unrooted_code_is_blamed() {
        assert!(must_root("<cutaway_vm::Vm>::call"));
        assert!(must_root("<u32 as cutaway_vm::Convert>::convert"));
        assert!(!must_root("<cutaway_heap::Heap>::collect"));
        assert!(!must_root("core::ptr::drop_in_place::<cutaway_vm::Vm>"));
    }
}
