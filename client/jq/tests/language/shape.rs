//! What a program tells of itself, and the room that it needs.

use yuan_jq::{Mistake, Opening, Program, Step};

use crate::{Outcome, outcome};

fn compile(code: &str) -> Program {
    Program::compile(code, &[]).unwrap()
}

#[test]
fn whatever_can_multiply_does_more_than_pick() {
    for code in [
        ".",
        ".data[].id",
        ".data | length",
        r#"[.data[1:3][]?."a b"] | .[-1]"#,
    ] {
        assert!(compile(code).only_picks(), "{code}");
    }
    for code in [
        "[.,.]",
        ". + .",
        "..",
        ".[.[]]",
        "select(.[])",
        r#""\(.)\(.)""#,
        ".a as $a | .",
        "def length: length; length",
    ] {
        assert!(!compile(code).only_picks(), "{code}");
    }
}

#[test]
fn the_opening_has_only_steps_that_hide_the_rest() {
    use Step::{Each, Field};
    for (code, steps, is_gathered) in [
        (
            ".data[].owner.name | length",
            vec![Field("data"), Each, Field("owner"), Field("name")],
            false,
        ),
        (
            ".data | .[] | select(.id > 1) | .name",
            vec![Field("data"), Each],
            false,
        ),
        (".data[] | [.a, .b]", vec![Field("data"), Each], false),
        (".data[] | .a[.b]", vec![Field("data"), Each], false),
        (".data[0].a", vec![Field("data")], false),
        (
            "[.data[].quantity] | add",
            vec![Field("data"), Each, Field("quantity")],
            true,
        ),
        ("[.data] | .[]", vec![Field("data")], true),
        (".data[].id, .meta", vec![], false),
        (".data[].id as $id | .data", vec![], false),
        (".data[].a[.data[0].b]", vec![], false),
        (".data[].id // 0", vec![], false),
        (".data[].id |= 0", vec![], false),
        ("(.data[].id)?", vec![], false),
    ] {
        assert_eq!(
            compile(code).opening(),
            Opening { steps, is_gathered },
            "{code}"
        );
    }
}

#[test]
fn a_mistake_is_named_or_placed() {
    for (code, mistake) in [
        (
            r#""张三" | .["#,
            Mistake::Syntax {
                at: 10,
                expected: "closing bracket",
            },
        ),
        (
            "if . then 1",
            Mistake::Syntax {
                at: 12,
                expected: "`end`",
            },
        ),
        ("map(.a; .b)", Mistake::Undefined("map/2".into())),
        (
            ".名称",
            Mistake::Syntax {
                at: 2,
                expected: "a name in ASCII, or any name in double quotes",
            },
        ),
        ("$who", Mistake::Undefined("$who".into())),
        ("env.HOME", Mistake::Withheld("env".into())),
    ] {
        assert_eq!(Program::compile(code, &[]).err(), Some(mistake), "{code}");
    }
}

#[test]
fn a_comment_ends_with_its_line_unless_a_backslash_continues_it() {
    let code = "[1, # one\n2, # two \\\n3,\n4 # four \\\\\r\n]";
    assert_eq!(
        outcome(code, "null"),
        Outcome::Results(vec!["[1,2,4]".into()])
    );
}

/// A test's stack holds a few hundred calls, and any of these would take minutes if it copied what it has built.
#[test]
fn loops_need_no_stack_and_build_in_place() {
    for code in [
        "0 | until(. == $n; . + 1)",
        "[0 | while(. < $n; . + 1)] | length",
        "def count: if . < $n then . + 1 | count end; 0 | count",
        "[limit($n; repeat(1))] | length",
        "reduce range($n) as $i ([]; . + [$i]) | length",
        "reduce range($n) as $i ({}; .a += [$i]) | .a | length",
        "reduce range($n) as $i ({}; .a |= . + [$i]) | .a | length",
        r#"reduce range($n) as $i ({}; "\($i)" as $key | if has($key) then . else .[$key] = 1 end) | length"#,
        "INDEX(range($n); .) | with_entries(.) | length",
        r#"[range($n) | "a row's text"] | join(",") | split(",") | length"#,
        r#""张," * $n | gsub(","; "") | length"#,
        "[range($n * 2)] | del(.[] | select(. % 2 == 0)) | length",
    ] {
        let found = outcome(&format!("100000 as $n | {code}"), "null");
        assert_eq!(found, Outcome::Results(vec!["100000".into()]), "{code}");
    }
}

#[test]
fn a_number_of_any_length_is_printed_whole() {
    for number in ["7".repeat(70_000), format!("0.0{}", "7".repeat(70_000))] {
        assert_eq!(outcome(".", &number), Outcome::Results(vec![number]));
    }
}
