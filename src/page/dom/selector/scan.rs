//! Quotes, regular expressions and brackets: the stretches of a selector in which separators do not count.

use super::Parsed;

/// Reads a string in single or double quotes from the start of `text`, and returns it with what follows.
pub fn quoted(text: &str) -> Option<(String, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let mut value = String::new();
    let mut chars = text[1..].chars();
    loop {
        match chars.next()? {
            c if c == quote => return Some((value, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => value.push('\n'),
                'r' => value.push('\r'),
                't' => value.push('\t'),
                'b' => value.push('\u{8}'),
                'f' => value.push('\u{c}'),
                'u' if let Some(c) = chars.as_str().get(..4).and_then(code_point) => {
                    value.push(c);
                    chars.nth(3);
                }
                c @ ('\\' | '"' | '\'') => value.push(c),
                c => value.extend(['\\', c]),
            },
            c => value.push(c),
        }
    }
}

fn code_point(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

/// Reads `/source/flags` from the start of `text`, and returns both with what follows.
pub fn regex(text: &str) -> Option<(&str, &str, &str)> {
    let body = text.strip_prefix('/')?;
    let (mut escaped, mut in_class) = (false, false);
    let end = body.find(|c| {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '[' | ']' => in_class = c == '[',
            _ => return c == '/' && !in_class,
        }
        false
    })?;
    let after = &body[end + 1..];
    let rest = after.trim_start_matches(['i', 'm', 's', 'u']);
    (end > 0).then(|| (&body[..end], &after[..after.len() - rest.len()], rest))
}

/// The first position outside quotes and brackets at which `stops` holds.
///
/// In the attributes of a role (`free_values`), a value may be a regular expression or hold a lone apostrophe.
pub fn split_outside_groups(text: &str, free_values: bool, stops: impl Fn(&str) -> bool) -> Parsed<Option<usize>> {
    let mut open = Vec::new();
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let at = text.len() - rest.len();
        if open.is_empty() && stops(rest) {
            return Ok(Some(at));
        }
        let starts_value = || text[..at].trim_end().ends_with('=');
        let mut after = &rest[c.len_utf8()..];
        match c {
            '\\' => after = &after[after.chars().next().map_or(0, char::len_utf8)..],
            '"' | '\'' if !free_values || starts_value() => after = quoted(rest).ok_or("a quote is not closed")?.1,
            '/' if free_values && starts_value() => after = regex(rest).map_or(after, |(_, _, after)| after),
            '[' | '(' => open.push(c),
            ']' | ')' if open.pop() != Some(if c == ']' { '[' } else { '(' }) => {
                return Err(format!("a `{c}` closes nothing"));
            }
            _ => {}
        }
        rest = after;
    }
    open.pop().map_or(Ok(None), |c| Err(format!("a `{c}` is not closed")))
}
