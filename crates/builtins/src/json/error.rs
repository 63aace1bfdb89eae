//! The messages for faults in a JSON text.

use cutaway_layout::Units;

/// How much text a message shows on each side of an unexpected token.
const CONTEXT: usize = 10;
const CARRIAGE_RETURN: u16 = b'\r' as u16;
const LINE_FEED: u16 = b'\n' as u16;

/// A message that says what is wrong and where.
pub(super) fn located(text: Units, at: usize, problem: &str) -> String {
    let ends_line = |index: usize| match text.at(index) {
        CARRIAGE_RETURN => index + 1 == text.len() || text.at(index + 1) != LINE_FEED,
        unit => unit == LINE_FEED,
    };
    let line = 1 + (0..at).filter(|&index| ends_line(index)).count();
    let column = 1 + (0..at).rev().take_while(|&index| !ends_line(index)).count();
    format!("{problem} JSON at position {at} (line {line} column {column})")
}

/// A message for whatever is at `at`, where nothing in particular was expected.
pub(super) fn unexpected(text: Units, at: usize) -> String {
    if at == text.len() {
        return "Unexpected end of JSON input".into();
    }
    let is_stray_value = |known: &str| text == Units::Latin1(known.as_bytes());
    match text.at(at).min(255) as u8 {
        b'"' => return located(text, at, "Unexpected string in"),
        b'-' | b'0'..=b'9' => return located(text, at, "Unexpected number in"),
        _ if ["undefined", "NaN", "Infinity", "[object Object]"].into_iter().any(is_stray_value) => {
            return format!("\"{text}\" is not valid JSON");
        }
        _ => {}
    }
    let is_long = text.len() > CONTEXT * 2;
    let (is_cut_before, is_cut_after) = (is_long && at >= CONTEXT, is_long && at + CONTEXT < text.len());
    let shown = if is_cut_before { at - CONTEXT } else { 0 }..if is_cut_after { at + CONTEXT } else { text.len() };
    let [before, after] = [is_cut_before, is_cut_after].map(|is_cut| if is_cut { "..." } else { "" });
    format!("Unexpected token '{}', {before}\"{}\"{after} is not valid JSON", text.slice(at..at + 1), text.slice(shown))
}
