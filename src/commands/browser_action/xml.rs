//! The `<browser_action>` element as a model writes it. That is not XML proper: values may hold bare `&` and `<`, so an
//! XML parser would refuse it.

const ROOT: &str = "browser_action";

/// The name and value of each child.
pub fn children(text: &str) -> Result<Vec<(String, String)>, String> {
    // ASCII lowering keeps every offset.
    let lower = text.to_ascii_lowercase();
    let start = lower.find(&format!("<{ROOT}>")).ok_or(format!("`xml` has no <{ROOT}> element"))? + ROOT.len() + 2;
    let end =
        lower.rfind(&format!("</{ROOT}>")).filter(|end| *end >= start).ok_or(format!("<{ROOT}> is not closed"))?;
    let mut children: Vec<(String, String)> = Vec::new();
    let mut at = start;
    loop {
        at = end - lower[at..end].trim_start().len();
        if at == end {
            return Ok(children);
        }
        let tag = lower[at..end].strip_prefix('<').and_then(|rest| rest.split_once('>')).map(|(tag, _)| tag);
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if let Some(empty) = tag.filter(|tag| tag.strip_suffix('/').is_some_and(|name| is_name(name.trim()))) {
            at += empty.len() + 2;
            continue;
        }
        let name = tag
            .filter(|tag| is_name(tag))
            .ok_or(format!("<{ROOT}> may hold only elements such as <action>, and only one action"))?;
        let (from, closing) = (at + name.len() + 2, format!("</{name}>"));
        // Typed text may itself hold its closing tag.
        let length = if name == "text" { lower[from..end].rfind(&closing) } else { lower[from..end].find(&closing) };
        let to = from + length.ok_or(format!("<{name}> is not closed"))?;
        if lower[from..to].contains(&format!("</{ROOT}>")) || children.iter().any(|(known, _)| known == name) {
            return Err(format!("`xml` holds more than one <{name}>; send one action at a time"));
        }
        children.push((name.to_owned(), value(name, &text[from..to])));
        at = to + closing.len();
    }
}

fn value(name: &str, raw: &str) -> String {
    if let Some(verbatim) = raw.trim().strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        return verbatim.to_owned();
    }
    // Spaces in typed text are meant, unless the text stands on lines of its own.
    let on_own_lines = raw.starts_with(['\n', '\r']) && raw.trim_end_matches([' ', '\t']).ends_with('\n');
    let raw = if name == "text" && !on_own_lines { raw } else { raw.trim() };
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&#39;", "'"), ("&amp;", "&")];
    entities.iter().fold(raw.to_owned(), |text, (entity, character)| text.replace(entity, character))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn text_survives_bare_or_escaped(text in "([ -%'-~é😀]|& |</text>){0,12}", gap in "(\r\n| ){0,3}", escaped: bool) {
            let written = if escaped { text.replace('&', "&amp;").replace('<', "&lt;") } else { text.clone() };
            let xml = format!("\u{feff}Sure.<browser_action>{gap}<Action> type </Action>{gap}<text>{written}</text>{gap}</browser_action>");
            prop_assert_eq!(super::children(&xml).unwrap(), [("action".into(), "type".into()), ("text".into(), text)]);
        }

        #[test]
        fn a_name_is_never_given_twice(inside in "(<a>|</a>|<b/>|<|>|İ| |<text>|</text>){0,8}") {
            let children = super::children(&format!("<browser_action>{inside}</browser_action>")).unwrap_or_default();
            prop_assert!(children.iter().filter(|(name, _)| name == "a").count() <= 1);
        }
    }
}
