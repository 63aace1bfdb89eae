//! Collects instructions, and finishes them into a [`Program`].
//!
//! Code that only runs after a failure is written aside and placed last, so that a match falls straight through.

use crate::{
    charset::CharSet,
    program::{Instruction, Label, Program, Set, SetId},
    text::Encoding,
};
use foldhash::HashMap;

/// What a table of all symbols counts for in [`Builder::size`].
const TABLE_SIZE: usize = 64;

enum Item {
    Instruction(Instruction),
    Label(Label),
    Vacant,
}

/// A place for an instruction that may prove necessary once later code is known.
#[derive(Clone, Copy)]
pub(super) struct Vacancy(usize);

#[derive(Default)]
pub(super) struct Builder {
    items: Vec<Item>,
    aside: Vec<Item>,
    label_count: u32,
    set_ids: HashMap<CharSet, SetId>,
    sets: Vec<Set>,
    /// A rough measure of the memory used, in instructions.
    pub size: usize,
}

impl Builder {
    pub fn label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.items.push(Item::Label(label));
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.size += if matches!(instruction, Instruction::SwitchOnSymbol(_)) { TABLE_SIZE } else { 1 };
        self.items.push(Item::Instruction(instruction));
    }

    pub fn vacancy(&mut self) -> Vacancy {
        self.items.push(Item::Vacant);
        Vacancy(self.items.len() - 1)
    }

    pub fn fill(&mut self, vacancy: Vacancy, instruction: Instruction) {
        self.items[vacancy.0] = Item::Instruction(instruction);
    }

    /// Switches between the main code and the code set aside.
    pub fn swap_sections(&mut self) {
        std::mem::swap(&mut self.items, &mut self.aside);
    }

    pub fn intern(&mut self, set: CharSet) -> SetId {
        *self.set_ids.entry(set).or_insert_with_key(|set| {
            self.sets.push(Set::new(set.clone()));
            self.sets.len() as SetId - 1
        })
    }

    pub fn finish(self, encoding: Encoding, slot_count: u32) -> Program {
        let (mut code, mut targets) = (Vec::with_capacity(self.size), vec![0; self.label_count as usize]);
        let mut labelled = 0;
        for item in self.items.into_iter().chain(self.aside) {
            match item {
                Item::Instruction(instruction) => code.push(instruction),
                Item::Label(label) => {
                    if code.len() > labelled && code.last() == Some(&Instruction::Jump(label)) {
                        code.pop();
                    }
                    labelled = code.len();
                    targets[label.0 as usize] = labelled as u32;
                }
                Item::Vacant => {}
            }
        }
        // A jump to a jump goes straight on.
        for label in 0..targets.len() {
            if let Instruction::Jump(further) = code[targets[label] as usize] {
                targets[label] = targets[further.0 as usize];
            }
        }
        Program { encoding, code, targets, sets: self.sets, slot_count }
    }
}
