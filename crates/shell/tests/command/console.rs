//! `console`. What `console.js` is expected to print is what Node 26 prints for it.

use super::*;

#[test]
fn values_print_as_in_node() {
    pipe(&["-"], include_str!("console.js")).prints(include_str!("console.txt"));
}

#[test]
fn complaints_go_to_standard_error() {
    let run = eval(
        "console.error('%d!', 1); console.assert(1); console.assert(0, 'no'); (function f() { console.trace('here') })()",
    );
    let expected = "1!\nAssertion failed: no\nTrace: here\n    at f (unnamed:1:94)\n    at unnamed:1:110\n";
    assert_eq!((&*run.stdout, &*run.stderr), ("", expected));
}

#[test]
fn a_timer_prints_its_label_as_it_is() {
    let run = eval(
        "const label = { toString: () => (write('+'), '5%d') };
         console.time(label); console.timeLog(label, 'shown'); console.timeEnd(label, 'not shown')",
    );
    let without_time = |line: &str| line.split(' ').filter(|word| !word.starts_with(char::is_numeric)).collect();
    assert_eq!(run.stdout.lines().map(without_time).collect::<Vec<String>>(), ["++5%d:shown", "+5%d:"]);
}
