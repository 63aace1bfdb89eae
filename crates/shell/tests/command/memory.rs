//! What the collector frees, and how.

use crate::run;

const QUEUE: &str = "class Queue {
    head = { next: null };
    tail = this.head;
    push(item) { this.tail = this.tail.next = { next: null, item } }
    shift() { return (this.head = this.head.next).item }
}";

/// One false root into such a list would keep all that comes after it.
#[test]
fn a_list_that_is_dropped_as_it_grows_fits_a_small_heap() {
    for walk in [
        "let node = { next: null }; for (let i = 0; i < 1e7; i++) node = node.next = { next: null, i }",
        "const queue = new Queue; for (let i = 0; i < 5e6; i++) { queue.push([i]); if (i > 99) queue.shift() }",
        "const queue = new Queue; for (let i = 0; i < 2e6; i++) { queue.push(JSON.parse('[1]')); queue.shift() }",
        "const queue = new Queue; for (let i = 0; i < 2e6; i++) { queue.push(await [i]); queue.shift() }",
    ] {
        let code = format!("{QUEUE}; (async () => {{ {walk}; print('done') }})()");
        for tier in ["--opt", "--no-opt"] {
            run(&["--max-heap-size=24", tier, "-e", &code]).prints("done\n");
        }
    }
}

#[test]
fn a_large_heap_is_marked_in_steps_while_it_changes() {
    let code = "const all = Array.from({ length: 1e6 }, (_, i) => ({ id: i, box: [i] }));
        for (let turn = 0; turn < 4e6; turn++) {
            const [a, b] = [all[turn * 7919 % 1e6], all[turn * 104729 % 1e6]];
            [a.id, a.box, b.id, b.box] = [b.id, b.box, a.id, [a.id]];
            all.push(all.shift());
        }
        print(all.every(item => item.box[0] === item.id), new Set(all.map(item => item.id)).size)";
    let run = run(&["--trace-gc", "-e", code]);
    assert!(run.stdout.contains("Incremental-Marking") && run.stdout.contains("true 1000000\n"), "{run:?}");
}

#[test]
fn memory_goes_back_to_the_system_when_the_heap_shrinks() {
    let code = "let all; (() => { all = Array.from({ length: 400 }, () => Array(1e5).fill(0)) })();
        const before = Cutaway.memoryUsage().heapTotal;
        all = null;
        gc();
        print(before > 150e6, Cutaway.memoryUsage().heapTotal < before / 3)";
    run(&["--expose-gc", "-e", code]).prints("true true\n");
}
