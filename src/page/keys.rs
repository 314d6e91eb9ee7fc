//! Key names and chords, as [WebDriver's code points](https://w3c.github.io/webdriver/#keyboard-actions).

use crate::{
    backend::{ALT, CONTROL, Input, META, SHIFT},
    error::{Code, Error, Result},
    suggest::nearest,
};

pub const MODIFIERS: [char; 4] = [SHIFT, CONTROL, ALT, META];
pub const ENTER: char = '\u{e006}';
pub const TAB: char = '\u{e004}';
pub const BACKSPACE: char = '\u{e003}';

const NAMED: &[(&[&str], char)] = &[
    (&["Enter", "Return"], ENTER),
    (&["Tab"], TAB),
    (&["Backspace"], BACKSPACE),
    (&["Escape", "Esc"], '\u{e00c}'),
    (&["Space"], ' '),
    (&["PageUp"], '\u{e00e}'),
    (&["PageDown"], '\u{e00f}'),
    (&["End"], '\u{e010}'),
    (&["Home"], '\u{e011}'),
    (&["ArrowLeft"], '\u{e012}'),
    (&["ArrowUp"], '\u{e013}'),
    (&["ArrowRight"], '\u{e014}'),
    (&["ArrowDown"], '\u{e015}'),
    (&["Insert"], '\u{e016}'),
    (&["Delete"], '\u{e017}'),
    (&["Shift"], SHIFT),
    (&["Control", "Ctrl"], CONTROL),
    (&["Alt", "Option"], ALT),
    (&["Meta", "Command", "Cmd"], META),
];

/// Keys that people name and WebDriver has no code point for.
const UNSENDABLE: &[&str] = &["CapsLock", "NumLock", "ScrollLock", "PrintScreen", "ContextMenu"];

/// Whether WebDriver would read this character as a named key.
pub fn is_reserved(character: char) -> bool {
    ('\u{e000}'..='\u{e05d}').contains(&character)
}

/// One key: a name in any letter case, or a single character.
pub fn key(name: &str) -> Result<char> {
    let is = |known: &&str| known.eq_ignore_ascii_case(name);
    if UNSENDABLE.iter().any(is) {
        return Err(Code::Unsupported.error(format!("WebDriver cannot send the {name} key")));
    }
    let number = name.strip_prefix(['F', 'f']).and_then(|number| number.parse::<u32>().ok());
    let function = number.filter(|number| (1..=12).contains(number)).and_then(|number| char::from_u32(0xe030 + number));
    let named = NAMED.iter().find(|(names, _)| names.iter().any(is)).map(|(_, key)| *key);
    let single = name.parse::<char>().ok().filter(|character| !is_reserved(*character) && !character.is_control());
    named.or(function).or(single).ok_or_else(|| unknown_key(name))
}

fn unknown_key(name: &str) -> Error {
    let names: Vec<_> = NAMED.iter().map(|(names, _)| names[0]).collect();
    // The name is not quoted, since it may be a password that was meant to be typed.
    let near =
        nearest(name, names.iter().copied()).first().map(|near| format!(" (is {near} meant?)")).unwrap_or_default();
    let message = format!("unknown key{near}; use one character, F1 to F12, or one of {}", names.join(", "));
    Code::InvalidArgument.error(message)
}

/// Modifiers and a last key, joined by `+`.
pub fn chord(text: &str) -> Result<Vec<char>> {
    let text = if text == " " { "Space" } else { text.trim() };
    let (modifiers, last) = match text.strip_suffix('+').map(str::trim_end) {
        Some(rest) if rest.is_empty() || rest.ends_with('+') => (rest.strip_suffix('+'), "+"),
        _ => text.rsplit_once('+').map_or((None, text), |(modifiers, last)| (Some(modifiers), last.trim())),
    };
    let modifiers = modifiers.iter().flat_map(|names| names.split('+'));
    let mut keys = modifiers.map(|name| key(name.trim())).collect::<Result<Vec<_>>>()?;
    if !keys.iter().all(|key| MODIFIERS.contains(key)) {
        return Err(
            Code::InvalidArgument.error("only Control, Shift, Alt and Meta may stand before a chord's last key")
        );
    }
    // People write Control+A for the key that types "a".
    keys.push(match key(last)? {
        last if keys.contains(&SHIFT) => last.to_ascii_uppercase(),
        last if keys.is_empty() => last,
        last => last.to_ascii_lowercase(),
    });
    Ok(keys)
}

/// Holds the keys down in order and releases them in reverse.
pub fn press(keys: &[char]) -> Vec<Input> {
    keys.iter().copied().map(Input::KeyDown).chain(keys.iter().rev().copied().map(Input::KeyUp)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn chords_read_in_any_case_and_spacing(
            modifier in prop::sample::select(vec![("ctrl", CONTROL), ("ALT", ALT), ("Cmd", META)]),
            named in prop::sample::select(NAMED),
            plus in " ?\\+ ?",
        ) {
            let text = format!(" {}{plus}{} ", modifier.0, named.0[0].to_uppercase());
            prop_assert_eq!(chord(&text).unwrap(), vec![modifier.1, named.1]);
            prop_assert_eq!(chord(&format!("{}{plus}+", modifier.0)).unwrap(), vec![modifier.1, '+']);
        }

        #[test]
        fn no_key_stays_down(text in "(Shift|ctrl|\\+| |F1|.){0,5}") {
            let steps = press(&chord(&text).unwrap_or_default());
            for pair in steps.iter().zip(steps.iter().rev()).take(steps.len() / 2) {
                prop_assert!(matches!(pair, (Input::KeyDown(down), Input::KeyUp(up)) if down == up));
            }
        }
    }
}
