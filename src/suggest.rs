//! "Did you mean": the known words that look like a mistyped one.

use strsim::{damerau_levenshtein, jaro_winkler, normalized_damerau_levenshtein};

/// A likeness above this is worth suggesting.
const LIKELY: f64 = 0.8;

/// Up to three of `known` that look like `word`, the likeliest first.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut scored: Vec<_> = known.into_iter().map(|name| (likeness(word, name), name)).collect();
    scored.retain(|(score, _)| *score >= LIKELY);
    scored.sort_by(|first, second| second.0.total_cmp(&first.0));
    scored.into_iter().take(3).map(|(_, name)| name).collect()
}

/// Says that `word` is no known `kind` of word, and which is nearest.
pub fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    match known.iter().max_by(|one, other| likeness(word, one).total_cmp(&likeness(word, other))) {
        Some(nearest) if likeness(word, nearest) >= LIKELY => {
            format!("unknown {kind} `{word}`; did you mean `{nearest}`?")
        }
        Some(nearest) if known.len() > 20 => format!("unknown {kind} `{word}`; the nearest is `{nearest}`."),
        _ => format!("unknown {kind} `{word}`; use one of `{}`.", known.join("`, `")),
    }
}

fn likeness(word: &str, known: &str) -> f64 {
    let plain = |word: &str| format!("{word:.80}").to_lowercase().replace(['_', '-', ' '], "");
    let (word, known) = (plain(word), plain(known));
    let as_part = if known.contains(&word) { 0.1 } else { 0.0 };
    let score = jaro_winkler(&word, &known) + normalized_damerau_levenshtein(&word, &known) / 4.0 + as_part;
    // One slip spoils the score of a short word.
    if damerau_levenshtein(&word, &known) == 1 { score.max(LIKELY) } else { score }
}
