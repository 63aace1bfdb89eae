//! The page that `cutaway explain --html` writes, in a real browser.

use super::tour::is_installed;
use super::*;

/// Runs a function's body in the page of a program, and gives what it returns, or the page's first error.
fn ask_page(program: &str, question: &str) -> String {
    let folder = Folder::with(&[("a<b>.js", program)]);
    assert_eq!(folder.run(&["explain", "--html", "report.html", "a<b>.js"]).status, Some(0));
    let page = fs::read_to_string(folder.0.path().join("report.html")).unwrap();
    let probe = format!(
        "<script>let failure; onerror = (message) => {{ failure ??= message }};
        onload = () => {{
            const all = (selector) => [...document.querySelectorAll(selector)];
            const text = (selector) => all(selector).map((node) => node.textContent).join('|');
            let answer;
            try {{ answer = (() => {{ {question} }})() }} catch (error) {{ failure ??= error }}
            document.documentElement.innerHTML = '<plaintext>' + encodeURIComponent(failure ?? answer);
        }}</script></head>"
    );
    folder.write("probed.html", page.replacen("</head>", &probe, 1).as_bytes());
    let arguments = [
        "--headless",
        "--no-sandbox",
        "--user-data-dir=profile",
        "--window-size=1400,900",
        "--dump-dom",
        "probed.html",
    ];
    let run = folder.run_program("chromium", &arguments, "");
    let answer = run.stdout.split("plaintext>").nth(1).unwrap_or_else(|| panic!("{run:?}"));
    percent_encoding::percent_decode_str(answer.trim_end_matches("</")).decode_utf8_lossy().into_owned()
}

#[test]
fn the_page_shows_source_code_shapes_and_tiers_as_text() {
    let markup = "</script><img src=x onerror=alert(1)><!--<script>";
    let program = format!(
        "const all = [{{ x: 1 }}, {{ '{markup}': 1, x: 1 }}];
function getX(o) {{
  return o.x; // {markup}
}}
for (let i = 0; i < 1e6; i++) all[2] = [getX(all[i % 2])];"
    );
    let question = "const bytecode = text('#listing .current');
        all('#show-machine-code')[0].click();
        return [
            'elements ' + all('img, b b, script').length, 'program ' + text('#program'), text('#list .chosen'),
            'line ' + text('#source .current'), 'culprit ' + text('.culprit'), bytecode, text('#listing .guard'),
            'shapes ' + text('#shapes .chosen text'), 'tiers ' + text('#timeline .optimized'), text('#timeline text'),
        ].join('\\n')";
    if is_installed("chromium") {
        let answer = ask_page(&program, question);
        let line = format!("line 3  return o.x; // {markup}polymorphic\nculprit x\n");
        assert_has(&answer, &["elements 3\nprogram a<b>.js\n", &format!("{{{markup}, x}} (made at a<b>.js:1)"), &line]);
        assert_has(
            &answer,
            &["GetNamedProperty a0", "guard: wrong map", "shapes x|x\n", "tiers optimized from", "heap, up to"],
        );
    }
}

#[test]
fn a_large_script_is_drawn_only_where_it_is_in_sight() {
    let filler = "// A line that stands for a part of a large library.\n".repeat(180_000);
    let program = format!("{filler}function last() {{\n  return 7;\n}}\nlast(); /* {} */", "long ".repeat(100_000));
    let question = "all('#list .item').find((item) => item.textContent.includes('last')).click();
        return [text('#source .current'), all('#source .row').length < 200, text('#listing')].join('\\n')";
    if is_installed("chromium") {
        assert_has(&ask_page(&program, question), &["180001function last() {\ntrue\n", "LdaSmi [7]"]);
    }
}
