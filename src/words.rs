//! Numbers and names as messages spell them.

use glam::DVec2;

/// The name of the ground where an agent has to crouch.
pub const CROUCH: &str = "crouch";
/// An area's name ends with this where the agent also has to crouch.
pub const AND_CROUCH: &str = "+crouch";

/// `12345` as `12,345`.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 island`, `2 islands`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Two decimals, or three where the third matters.
pub fn length(value: f64) -> String {
    let text = if value.abs() < 1.0 { format!("{value:.3}") } else { format!("{value:.2}0") };
    let text = text.strip_suffix('0').unwrap_or(&text);
    if text == "-0.00" { "0.00" } else { text }.to_owned()
}

pub fn place(at: DVec2) -> String {
    format!("({}, {})", length(at.x), length(at.y))
}

/// Two numbers or three.
pub fn point(numbers: Vec<f64>) -> String {
    format!("({})", numbers.into_iter().map(length).collect::<Vec<_>>().join(", "))
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.000_01 => format!("{:.1} µs", seconds * 1e6),
        ..0.001 => format!("{:.0} µs", seconds * 1e6),
        ..0.1 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn quoted(text: &str) -> String {
    format!("'{}'", printable(text))
}

/// A user's text for use in a message or a label: cut short, and with control characters spelt out.
pub fn printable(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown =
        text.chars().take(LONGEST).map(|c| if c.is_control() { c.escape_debug().to_string() } else { c.into() });
    format!("{}{}", shown.collect::<String>(), if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// The known word that is most like `word`.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        strsim::jaro_winkler(&word, &other) + strsim::normalized_damerau_levenshtein(&word, &other)
    };
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// What to tell someone who has given a name that is not `known`.
pub fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map_or("it names none".to_owned(), |nearest| format!("the nearest is {}", quoted(nearest)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!([0, 999, 1000, 1234567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([0.9, 0.445, -0.0001, 12.345678].map(length), ["0.90", "0.445", "0.00", "12.35"]);
    }

    #[test]
    fn quoted_text_cannot_drive_a_terminal() {
        assert_eq!(quoted("a\u{1b}[2J\nü"), "'a\\u{1b}[2J\\nü'");
    }
}
