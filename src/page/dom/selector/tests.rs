use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn parts(source: &str) -> Value {
    json!(Selector::parse(source).unwrap().parts())
}

fn compounds(source: &str) -> Vec<String> {
    let Part::Css { alternatives } = Selector::parse(source).unwrap().parts.remove(0) else { panic!("not CSS") };
    alternatives.concat().iter().map(|step| format!("{}{}", step.combinator, step.compound)).collect()
}

#[test]
fn splits_css_only_outside_quotes_brackets_and_escapes() {
    assert_eq!(compounds("a>b + c ~d e, f"), [" a", ">b", "+c", "~d", " e", " f"]);
    assert_eq!(compounds(r#"a[title="x >> y, z"]:not(b > c)"#), [r#" a[title="x >> y, z"]:not(b > c)"#]);
    assert_eq!(compounds(r"#\31 23 .a\+b"), [r" #\31 23", r" .a\+b"]);
    assert_eq!(compounds("li:has-text('a b'):visible.done :visible"), [" li.done", " *"]);
}

#[test]
fn reads_text_bare_quoted_and_as_a_regex() {
    let pattern = |source| parts(source)[0]["pattern"].clone();
    assert_eq!(pattern(" Text = Don't (go "), json!({"mode": "contains", "value": "Don't (go"}));
    assert_eq!(pattern("'a >> b'"), json!({"mode": "exact", "value": "a >> b"}));
    assert_eq!(pattern("label=/a>>[/]/i >> nth=-1"), json!({"mode": "regex", "value": "a>>[/]", "flags": "i"}));
    assert_eq!(pattern("text=/usr/bin"), json!({"mode": "contains", "value": "/usr/bin"}));
}

#[test]
fn reads_a_role_with_its_name_and_states() {
    assert_eq!(
        parts("role=Heading[name=It's on] [level=2][expanded] >> ..")[0],
        json!({"kind": "role", "role": "heading", "name": {"mode": "equals", "value": "It's on"},
            "states": {"expanded": "true", "level": "2"}})
    );
}

#[test]
fn says_what_is_wrong() {
    for (source, cause) in [
        ("", "a part is empty"),
        ("a >> ", "a part is empty"),
        ("a >", "nothing beside it"),
        ("a[b", "`[` is not closed"),
        ("a)", "`)` closes nothing"),
        ("text=\"a", "quote is not closed"),
        ("text=", "nothing follows `text=`"),
        ("txt=a", "`txt=` is unknown"),
        ("nth=0", "narrows the part before it"),
        ("a >> nth=first", "takes an integer"),
        ("role=button[label=a]", "not `label`"),
        ("role=button Pay", "a role is written as"),
    ] {
        let message = Selector::parse(source).unwrap_err().message;
        assert!(message.contains(cause), "{source}: {message}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_input_parses_or_is_refused(source in r#"(text=|role=|nth=|:has-text\(|:visible|>>|[ab1u é😀"'\\/\[\]()=>,*~]){0,14}"#) {
        if let Ok(selector) = Selector::parse(&source) {
            prop_assert_eq!(Selector::parse(&selector.to_string()).unwrap(), selector);
        }
    }

    #[test]
    fn text_given_apart_from_a_selector_stays_text(value in r#"x(>>|[\x00-\x7fé😀]){0,12}"#, exact: bool) {
        let pattern = if exact { Pattern::Exact { value: value.clone() } } else { contains(value.clone()) };
        let role = Part::Role { role: "link".into(), name: Some(pattern.clone()), states: BTreeMap::new() };
        let scope = Selector::role("link", Some(&value), exact).unwrap();
        let chain = Selector::text(&value, exact).unwrap().within(scope).nth(2);
        prop_assert_eq!(chain.parts(), [role, Part::Text { pattern }, Part::Nth { position: 2 }]);
        prop_assert_eq!(Selector::parse(&chain.to_string()).unwrap(), chain);
    }
}
