//! Newer spellings of colours, rewritten as those that usvg knows. It would take any other for black.

use rustc_hash::FxHashMap;

const FUNCTIONS: [&str; 4] = ["light-dark", "var", "icc-color", "color"];
const UNKNOWN: [&str; 6] = ["lab(", "lch(", "oklab(", "oklch(", "hwb(", "color-mix("];
/// No colour is spelt longer, or with more functions inside each other.
const LONGEST: usize = 200;
const DEEPEST: usize = 4;

/// By name, with the first value that the file gives each.
type Variables<'a> = FxHashMap<&'a str, &'a str>;

pub fn simplified(text: &str) -> String {
    let mut variables = Variables::default();
    for after in text.split("--").skip(1) {
        let end = after.find([';', '}', '"', '\'', '<']).filter(|&end| end <= LONGEST);
        if let Some((name, value)) = end.and_then(|end| after[..end].split_once(':')) {
            variables.entry(name.trim()).or_insert(value.trim());
        }
    }
    rewritten(text, &variables, 0)
}

pub fn note_on_unknown(text: &str) -> Option<String> {
    let is_value =
        |function: &&str| [":", ": ", "=\""].iter().any(|before| text.contains(&format!("{before}{function}")));
    let function = UNKNOWN.into_iter().find(is_value)?;
    Some(format!(
        "The drawing has {function}…) colours, which are not read: such a fill blocks, and such a stroke does not."
    ))
}

fn rewritten(text: &str, variables: &Variables, depth: usize) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (open, _) in text.match_indices('(').filter(|_| depth < DEEPEST) {
        let Some(before) = text.get(done..open) else { continue };
        let Some(function) = FUNCTIONS.into_iter().find(|function| before.ends_with(function)) else { continue };
        let Some((arguments, length)) = arguments_of(&text[open + 1..]) else { continue };
        let value = match (function, &arguments[..]) {
            ("light-dark", [light, _]) => Some((*light).to_owned()),
            ("var", [name, fallback @ ..]) => {
                variables.get(name.trim().trim_start_matches('-')).or(fallback.first()).map(|value| (*value).to_owned())
            }
            ("icc-color", _) => Some(String::new()),
            ("color", [channels]) => as_rgb(channels),
            _ => None,
        };
        if let Some(value) =
            value.map(|value| rewritten(value.trim(), variables, depth + 1)).filter(|value| value.len() <= LONGEST)
        {
            result.extend([&before[..before.len() - function.len()], &value]);
            done = open + 1 + length;
        }
    }
    result + &text[done..]
}

/// With the length up to and including the closing bracket.
fn arguments_of(text: &str) -> Option<(Vec<&str>, usize)> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, byte) in text.bytes().take(LONGEST).enumerate() {
        match byte {
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b',' | b')' if depth == 0 => {
                arguments.push(&text[std::mem::replace(&mut start, at + 1)..at]);
                if byte == b')' {
                    return Some((arguments, at + 1));
                }
            }
            b'<' | b'"' => return None,
            _ => {}
        }
    }
    None
}

/// The spaces of `color()` differ too little to matter for light against dark.
fn as_rgb(channels: &str) -> Option<String> {
    let numbers = channels.split([' ', '/']).filter(|word| !word.is_empty()).skip(1).map(|word| word.parse().ok());
    let numbers: Vec<f64> = numbers.collect::<Option<_>>()?;
    let [red, green, blue] = numbers.first_chunk()?.map(|share| (share * 255.0).round() as u8);
    Some(format!("rgba({red},{green},{blue},{})", numbers.get(3).unwrap_or(&1.0)))
}
