//! The bytecode of a script, and of its functions that have run, as bytes that save parsing it again.

use cutaway_bytecode::Constant;
use cutaway_compiler::{Code, Function, FunctionInfo, stored};
use cutaway_layout::*;
use serde::{Deserialize, Serialize};

use super::envelope::{self, Kind};
use crate::{Goal, Js, Vm};

#[derive(Serialize, Deserialize)]
struct Cache {
    /// Of the source, and of the options that change its bytecode.
    checksum: u64,
    top_level: FunctionInfo,
    /// Outer functions first, each with the place of the one around it, and its index there. Nesting has no bound.
    codes: Vec<(Code, usize, usize)>,
}

impl Vm {
    fn source_checksum(&mut self, script: Script) -> u64 {
        let (text, options) = (self.flatten(script.source()), (self.options.lazy, self.options.allow_natives));
        with_units!(text.units(), units => envelope::checksum((units, options)))
    }

    /// For the top level of a script. Compiling is deterministic, so this compiles again what has been compiled.
    pub fn code_cache(&mut self, top_level: SharedFunction) -> Js<Vec<u8>> {
        let script = top_level.script().expect("a top level has a script");
        let (Function { info, code }, _) = self.generate(script, Goal::Script)?;
        // Shared functions never move, and the top level keeps these alive.
        let (mut pending, mut codes) = (vec![(top_level.word(), code, 0, 0)], Vec::new());
        while let Some((word, code, outer, index)) = pending.pop() {
            let shared = SharedFunction::unchecked(Value::from_word(word));
            let Some(pool) = shared.bytecode() else { continue };
            let mut code = code.map_or_else(|| self.generate_function(shared, script), |code| Ok(*code))?;
            for (slot, constant) in (0..).zip(&code.bytecode.constants) {
                if let &Constant::Function(inner) = constant {
                    let inner = inner as usize;
                    pending.push((pool.get(slot).word(), code.functions[inner].code.take(), codes.len(), inner));
                }
            }
            codes.push((code, outer, index));
        }
        cage::keep_alive(top_level.value());
        let cache = Cache { checksum: self.source_checksum(script), top_level: info, codes };
        Ok(envelope::seal(Kind::CodeCache, &stored::encode(&cache)))
    }

    /// What [`Vm::compile`] gives for a script. `None` if the bytes are not this program's cache of this source.
    pub fn compile_from_cache(&mut self, script: Script, bytes: &[u8]) -> Js<Option<SharedFunction>> {
        let cache = envelope::open(Kind::CodeCache, bytes).ok().and_then(stored::decode::<Cache>);
        let Some(mut cache) = cache.filter(|cache| cache.checksum == self.source_checksum(script)) else {
            return Ok(None);
        };
        let mut top_level = Function { info: cache.top_level, code: None };
        while let Some((code, outer, index)) = cache.codes.pop() {
            let function = cache.codes.get_mut(outer).map_or(&mut top_level, |outer| &mut outer.0.functions[index]);
            function.code = Some(Box::new(code));
        }
        self.instantiate_top_level(script, top_level).map(Some)
    }
}
