//! The bytecode for small functions. Run with `UPDATE_EXPECT=1` to accept a change.

use cutaway_bytecode::{Decoded, verify};
use cutaway_compiler::{Options, Source, StackLimit, compile_function, compile_script};
use expect_test::{Expect, expect};

/// Lists the first function in `source`.
fn check(source: &str, expected: Expect) {
    let (source, options) = (Source::Latin1(source.as_bytes()), Options::new(StackLimit::below_here(500_000)));
    let script = compile_script(source, &options).unwrap().code.unwrap();
    let bytecode = compile_function(source, &script.functions[0].info.description, &options).unwrap().bytecode;
    verify(&bytecode).unwrap();
    let lines: String =
        Decoded::all(&bytecode.code).map(|decoded| format!("{:<3} {decoded}\n", decoded.start)).collect();
    expected.assert_eq(&format!("{lines}{} bytes", bytecode.code.len()));
}

#[test]
fn property_plus_constant() {
    check(
        "function test(obj) { return obj.money + 10 }",
        expect![[r#"
            0   GetNamedProperty a0, [0], [0]
            4   AddSmi [10], [1]
            7   Return
            8 bytes"#]],
    );
}

#[test]
fn constructor() {
    check(
        "class A { constructor(money, power) { this.money = money; this.power = power } }",
        expect![[r#"
            0   Ldar a0
            2   SetNamedProperty <this>, [0], [0]
            6   Ldar a1
            8   SetNamedProperty <this>, [1], [1]
            12  LdaUndefined
            13  Return
            14 bytes"#]],
    );
}

#[test]
fn counted_loop() {
    check(
        "function f(a) { let sum = 0; for (let i = 0; i < a.length; i++) sum += a[i]; return sum }",
        expect![[r#"
            0   LdaZero
            1   Star r0
            3   LdaZero
            4   Star r1
            6   GetNamedProperty a0, [0], [0]
            10  TestLessThan r1, [1]
            13  JumpIfFalse [19] (@ 34)
            15  Ldar r1
            17  GetKeyedProperty a0, [2]
            20  Add r0, [4]
            23  Star r0
            25  Ldar r1
            27  Inc [5]
            29  Star r1
            31  JumpLoop [28] (@ 6), [6]
            34  Ldar r0
            36  Return
            37 bytes"#]],
    );
}

#[test]
fn conditions_jump_directly() {
    check(
        "function f(a, b) { if (a !== null && !(b || typeof a == 'string')) return 1 }",
        expect![[r#"
            0   Ldar a0
            2   JumpIfNull [13] (@ 17)
            4   Ldar a1
            6   JumpIfToBooleanTrue [9] (@ 17)
            8   Ldar a0
            10  TestTypeOf #string
            12  JumpIfTrue [3] (@ 17)
            14  LdaSmi [1]
            16  Return
            17  LdaUndefined
            18  Return
            19 bytes"#]],
    );
}

#[test]
fn an_operand_is_copied_only_if_it_changes() {
    check(
        "function f(a, b) { return b(a + b++, a) }",
        expect![[r#"
            0   Mov a1, r0
            3   Ldar a1
            5   ToNumeric [0]
            7   Star r1
            9   Inc [0]
            11  Star a1
            13  Ldar r1
            15  Add a0, [1]
            18  Star r1
            20  CallUndefinedReceiver2 r0, r1, a0, [2]
            25  Return
            26 bytes"#]],
    );
}

#[test]
fn dense_switch() {
    check(
        "function f(a) { switch (a) { case 1: case 2: return 0; case 3: case 5: return 1 } }",
        expect![[r#"
            0   Ldar a0
            2   SwitchOnSmi [0], [5], [1]
            6   Jump [5] (@ 13)
            8   LdaZero
            9   Return
            10  LdaSmi [1]
            12  Return
            13  LdaUndefined
            14  Return
            15 bytes"#]],
    );
}

#[test]
fn dead_zone_is_checked_only_before_the_declaration() {
    check(
        "function f() { const g = () => a; a; let a = 1; return a }",
        expect![[r#"
            0   CreateContext [1], [1]
            3   PushContext r1
            5   CreateClosure [0]
            7   Star r0
            9   LdaImmutableCurrentContextSlot [0]
            11  ThrowReferenceErrorIfHole [1]
            13  LdaSmi [1]
            15  StaCurrentContextSlot [0]
            17  LdaImmutableCurrentContextSlot [0]
            19  Return
            20 bytes"#]],
    );
}

#[test]
fn return_through_finally() {
    check(
        "function f(a) { try { return a } finally { a() } }",
        expect![[r#"
            0   Ldar a0
            2   Star r1
            4   LdaSmi [1]
            6   Star r0
            8   Jump [5] (@ 15)
            10  Star r1
            12  LdaZero
            13  Star r0
            15  CallUndefinedReceiver0 a0, [0]
            18  Ldar r0
            20  SwitchOnSmi [0], [3], [-1]
            24  Ldar r1
            26  ReThrow
            27  Ldar r1
            29  Return
            30 bytes"#]],
    );
}

#[test]
fn generator_resumes_through_the_loop_header() {
    check(
        "function* f() { for (;;) yield }",
        expect![[r#"
            0   Ldar r0
            2   JumpIfUndefined [12] (@ 16)
            4   ResumeGenerator r0, r2-r3
            8   Star r1
            10  SwitchOnSmi [0], [1], [1]
            14  Jump [19] (@ 35)
            16  LdaSmi [-1]
            18  Star r1
            20  Mov <closure>, r2
            23  CallRuntime [CreateGenerator], r2-r2
            27  Star r0
            29  SuspendGenerator r0, (), [0]
            34  Return
            35  Ldar r1
            37  SwitchOnSmi [1], [1], [1]
            41  LdaUndefined
            42  Star r2
            44  LdaFalse
            45  Star r3
            47  CreateObject [2], r2-r3, [0]
            52  SuspendGenerator r0, (), [1]
            57  Return
            58  LdaSmi [-1]
            60  Star r1
            62  LdaGeneratorMode r0
            64  SwitchOnSmi [3], [2], [0]
            68  LdaGeneratorInput r0
            70  Throw
            71  LdaGeneratorInput r0
            73  Star r2
            75  LdaTrue
            76  Star r3
            78  CreateObject [2], r2-r3, [1]
            83  Return
            84  LdaGeneratorInput r0
            86  JumpLoop [54] (@ 35), [2]
            89 bytes"#]],
    );
}
