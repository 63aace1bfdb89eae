//! Seeded programs, drawn from the grammar in `js/fuzz-grammar.txt`.

use fastrand::Rng;
use std::collections::BTreeMap;

const GRAMMAR: &str = include_str!("../../js/fuzz-grammar.txt");
/// Few, since the first tests leave shapes and protectors with nothing more to lose.
const TESTS_IN_A_PROGRAM: usize = 4;

type Rules = BTreeMap<char, Vec<&'static str>>;

/// The program of `seed`, which needs the prelude before it.
pub fn program(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), rules: rules(), text: String::new(), depth_limit: 1 };
    writer.expand("$G¶", 0);
    for _ in 0..TESTS_IN_A_PROGRAM {
        writer.narrow();
        let inputs = writer.random.u16(..);
        writer.expand(&format!("drive({inputs}, $F);¶"), 0);
    }
    writer.text
}

fn rules() -> Rules {
    let mut rules = Rules::new();
    let mut name = ' ';
    for line in GRAMMAR.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.as_bytes() {
            [b'$', letter, b':'] => name = char::from(*letter),
            _ => rules.entry(name).or_default().extend(line.split(" ¦ ")),
        }
    }
    rules
}

struct Writer {
    random: Rng,
    rules: Rules,
    text: String,
    depth_limit: u32,
}

impl Writer {
    /// Keeps a part of each rule: features meet each other more often in a test that has few of them.
    fn narrow(&mut self) {
        self.rules = rules();
        self.depth_limit = self.random.u32(4..8);
        for choices in self.rules.values_mut() {
            let share = self.random.f32().max(0.15);
            let first = choices[0];
            choices.retain(|&choice| choice == first || self.random.f32() < share);
        }
    }

    fn expand(&mut self, template: &str, depth: u32) {
        let mut letters = template.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '¶' => self.text.push('\n'),
                '$' if let Some(name) = letters.next_if(|&name| name != '{') => self.choose(name, depth),
                _ => self.text.push(letter),
            }
        }
    }

    fn choose(&mut self, name: char, depth: u32) {
        let choice = if name == 'B' {
            ["$S", "$S¶$S", "$S¶$S¶$S"][self.random.usize(..3)]
        } else if depth >= self.depth_limit && "SECD".contains(name) {
            self.rules[&name][0]
        } else {
            let choices = &self.rules[&name];
            choices[self.random.usize(..choices.len())]
        };
        self.expand(choice, depth + 1);
    }
}
