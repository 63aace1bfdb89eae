//! Random patterns and subjects, on which bytecode, machine code and the `regress` crate must agree.
//!
//! `REGEXP_SEEDS=100000` runs more of them.

use cutaway_regexp::{Context, ExecError, Flags, Regex, Text, Tiering, UNMATCHED};
use fastrand::Rng;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

const ATOMS: &str =
    r"a a a a b b b c A ab abc abcab \n - é . . \d \w \W \s \S [ab] [^a] [^ab] [a-c] [^] [] [^\n] ω 😀 [ω😀a]";
const UNICODE_ATOMS: &str = r"\p{L} \p{Ll} \p{So} [^😀] \u{1F600} [😀-😎]";
const ASSERTIONS: &str = r"^ $ \b \B";
const QUANTIFIERS: &str = "* * * + + ? ? {2} {0} {0,2} {1,3} {2,} {9} {9,12}";
const LETTERS: [&str; 5] = ["ab", "aaab", "abc ", "abcA1 \n-éÉ", "aab ωΩ😀😎\u{2028}"];

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split(' ').collect::<Vec<_>>()).unwrap()
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    unicode: bool,
    groups: u32,
    closed_groups: Vec<u32>,
    repeats: u32,
    /// `regress` never ends on some patterns with a repeated group that holds another repetition.
    has_nested_repeats: bool,
}

impl Generator {
    fn disjunction(&mut self, depth: u32) -> String {
        let count = self.rng.choice([1, 1, 1, 1, 2, 2, 3, 6]).unwrap();
        let alternative = |_| (0..self.rng.u32(0..=if count > 2 { 2 } else { 4 })).map(|_| self.term(depth)).collect();
        (0..count).map(alternative).collect::<Vec<String>>().join("|")
    }

    fn term(&mut self, depth: u32) -> String {
        let repeats_before = self.repeats;
        let atom = match self.rng.u32(0..20) {
            0 | 1 => return pick(&mut self.rng, ASSERTIONS).into(),
            2 if depth > 0 => {
                return format!("({}{})", pick(&mut self.rng, "?= ?! ?<= ?<!"), self.disjunction(depth - 1));
            }
            3..=5 if depth > 0 => format!("(?:{})", self.disjunction(depth - 1)),
            6..=8 if depth > 0 => {
                self.groups += 1;
                let (index, body) = (self.groups, self.disjunction(depth - 1));
                self.closed_groups.push(index);
                format!("({body})")
            }
            9 | 10 if !self.closed_groups.is_empty() => format!("\\{}", self.rng.choice(&self.closed_groups).unwrap()),
            11 if self.unicode => pick(&mut self.rng, UNICODE_ATOMS).into(),
            _ => pick(&mut self.rng, ATOMS).into(),
        };
        if self.rng.bool() {
            return atom;
        }
        self.has_nested_repeats |= self.repeats > repeats_before;
        self.repeats += u32::from(atom.starts_with(['(', '\\']));
        let quantifiers = if atom.starts_with('(') { "* * + + ? {2} {0} {0,2} {1,3} {2,}" } else { QUANTIFIERS };
        atom + pick(&mut self.rng, quantifiers) + if self.rng.u32(0..4) == 0 { "?" } else { "" }
    }
}

fn search(regex: &Regex, subject: Text, start: usize, context: &mut Context) -> Option<Vec<u32>> {
    let mut captures = vec![0; 2 * regex.capture_count()];
    regex.exec(subject, start, &mut captures, context).unwrap().then_some(captures)
}

fn expected(oracle: &regress::Regex, subject: &[u16], start: usize, unicode: bool) -> Option<Vec<u32>> {
    let found = if unicode {
        oracle.find_from_utf16(subject, start).next()
    } else {
        oracle.find_from_ucs2(subject, start).next()
    };
    let bounds = |group: Option<regress::Range>| group.map_or([UNMATCHED; 2], |at| [at.start as u32, at.end as u32]);
    Some(found?.groups().flat_map(bounds).collect())
}

fn check(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let letters: String = "imsu".chars().filter(|_| rng.u32(0..3) == 0).collect();
    let (flags, depth) = (Flags::parse(letters.chars()).unwrap(), rng.u32(0..=2));
    let unicode = flags.is_unicode();
    let mut generator = Generator { rng: rng.fork(), unicode, ..Generator::default() };
    let pattern = generator.disjunction(depth);
    let units: Vec<u16> = pattern.encode_utf16().collect();
    let characters: Vec<u32> = if unicode {
        pattern.chars().map(u32::from).collect()
    } else {
        units.iter().map(|&unit| unit.into()).collect()
    };
    let oracle = regress::Regex::from_unicode(characters.into_iter(), letters.as_str()).unwrap();
    let mut tiers = [Tiering::Bytecode, Tiering::Native]
        .map(|tiering| (tiering, Regex::new(&units[..], flags).unwrap(), Context::new(Arc::default(), tiering)));
    for _ in 0..12 {
        let alphabet: Vec<char> = rng.choice(LETTERS).unwrap().chars().collect();
        // Nested loops take exponential time, so only flat patterns meet subjects longer than a vector.
        let length = rng.usize(0..[70, 14, 7][depth as usize]);
        let text: Vec<char> = (0..length).map(|_| *rng.choice(&alphabet).unwrap()).collect();
        let start = text[..rng.usize(0..=length / 3)].iter().map(|letter| letter.len_utf16()).sum();
        let wide: Vec<u16> = String::from_iter(&text).encode_utf16().collect();
        let narrow: Option<Vec<u8>> = text.iter().map(|&letter| u8::try_from(letter).ok()).collect();
        let expected = if generator.has_nested_repeats {
            search(&tiers[0].1, Text::Utf16(&wide), start, &mut tiers[0].2)
        } else {
            expected(&oracle, &wide, start, unicode)
        };
        for (tiering, regex, context) in &mut tiers {
            for subject in narrow.as_deref().map(Text::Latin1).into_iter().chain([Text::Utf16(&wide)]) {
                let found = search(regex, subject, start, context);
                let text = String::from_iter(&text);
                assert_eq!(found, expected, "seed {seed}, {tiering:?}: /{pattern}/{letters} on {text:?} from {start}");
            }
        }
    }
}

#[test]
fn tiers_agree_with_another_engine() {
    (0..std::env::var("REGEXP_SEEDS").map_or(3000, |count| count.parse().unwrap())).for_each(check);
}

#[test]
fn a_pattern_whose_compiling_was_interrupted_still_works() {
    let (regex, word) = (Regex::new(b"a".as_slice(), Flags::empty()).unwrap(), Arc::new(AtomicU32::new(1)));
    let mut context = Context::new(word.clone(), Tiering::Bytecode);
    assert_eq!(regex.exec(b"a".as_slice(), 0, &mut [], &mut context), Err(ExecError::Interrupted));
    word.store(0, Ordering::Relaxed);
    assert_eq!(regex.exec(b"a".as_slice(), 0, &mut [], &mut context), Ok(true));
}
