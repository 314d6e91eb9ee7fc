//! Compares a value with what an assertion asks of it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Matchers {
    /// The same JSON value: `1` is not `"1"`.
    #[serde(default, deserialize_with = "even_null")]
    equals: Option<Value>,
    /// Any other JSON value.
    #[serde(default, deserialize_with = "even_null")]
    not_equals: Option<Value>,
    /// A number, at least this.
    min: Option<f64>,
    /// A number, at most this.
    max: Option<f64>,
    /// A part of a string, or a member of an array.
    #[serde(default, deserialize_with = "even_null")]
    contains: Option<Value>,
    /// Whether it is other than null, false, 0, `[]`, `""`, `"false"`, `"0"` and `"null"`.
    truthy: Option<bool>,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// One matcher's comparison.
#[derive(Debug)]
pub struct Comparison {
    pub matcher: &'static str,
    pub expected: Value,
    pub actual: Value,
    pub holds: bool,
}

impl Matchers {
    /// A comparison for each matcher given.
    pub fn compare(&self, actual: &Value) -> Vec<Comparison> {
        let amount = actual.as_f64().or_else(|| actual.as_str()?.trim().parse().ok());
        let comparisons = [
            self.equals.clone().map(|wanted| ("equals", same(actual, &wanted), wanted)),
            self.not_equals.clone().map(|other| ("notEquals", !same(actual, &other), other)),
            self.min.map(|min| ("min", amount.is_some_and(|amount| amount >= min), number(min))),
            self.max.map(|max| ("max", amount.is_some_and(|amount| amount <= max), number(max))),
            self.contains.clone().map(|part| ("contains", contains(actual, &part), part)),
            self.truthy.map(|wanted| ("truthy", is_truthy(actual) == wanted, wanted.into())),
        ];
        let comparison = |(matcher, holds, expected)| Comparison { matcher, expected, actual: actual.clone(), holds };
        comparisons.into_iter().flatten().map(comparison).collect()
    }

    /// These matchers or, if there are none, `truthy`.
    pub fn or_truthy(&self) -> Self {
        if self.compare(&Value::Null).is_empty() {
            Self { truthy: Some(true), ..Self::default() }
        } else {
            self.clone()
        }
    }

    /// Whether they ask for nothing to be there. Otherwise a missing field is taken for a misspelt one.
    pub fn ask_for_absence(&self) -> bool {
        self.equals == Some(Value::Null) || self.truthy == Some(false)
    }
}

fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

/// JSON equality, in which `1` and `1.0` are one number.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) if left.is_f64() || right.is_f64() => {
            left.as_f64() == right.as_f64()
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| same(left, right)))
        }
        _ => left == right,
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => whole.contains(part),
        (Value::String(whole), Value::Number(part)) => whole.contains(&part.to_string()),
        (Value::Array(members), _) => members.iter().any(|member| same(member, part)),
        _ => false,
    }
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !["", "false", "0", "null"].contains(&text.as_str()),
        Value::Array(members) => !members.is_empty(),
        Value::Object(_) => true,
    }
}

/// The value at a dotted path, whose steps are keys, positions, or a final `length`.
pub fn at_path(value: &Value, path: &str) -> Option<Value> {
    let (step, rest) = path.split_once('.').map_or((path, None), |(step, rest)| (step, Some(rest)));
    let inner = match (value, step.trim(), rest) {
        (Value::Array(members), "length", None) => return Some(members.len().into()),
        (Value::String(text), "length", None) => return Some(text.chars().count().into()),
        (Value::Array(members), position, _) => members.get(position.parse::<usize>().ok()?)?,
        (_, key, _) => value.get(key)?,
    };
    rest.map_or_else(|| Some(inner.clone()), |rest| at_path(inner, rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hold(matchers: Value, actual: &Value) -> bool {
        let matchers: Matchers = serde_json::from_value(matchers).unwrap();
        matchers.or_truthy().compare(actual).iter().all(|comparison| comparison.holds)
    }

    #[test]
    fn every_matcher_must_hold() {
        for (matchers, actual, expected) in [
            (json!({"equals": 1}), json!("1"), false),
            (json!({"equals": true}), json!(1), false),
            (json!({"equals": {"a": [1.0], "b": 2}}), json!({"b": 2, "a": [1]}), true),
            (json!({"equals": null}), json!("text"), false),
            (json!({"min": 1, "max": 3}), json!(4), false),
            (json!({"min": 1, "max": 3}), json!(" 3 "), true),
            (json!({"max": 3}), json!(null), false),
            (json!({"contains": "b", "notEquals": "abc"}), json!("abc"), false),
            (json!({"contains": 1}), json!(["1", 12]), false),
            (json!({}), json!([]), false),
            (json!({"truthy": false}), json!("false"), true),
        ] {
            assert_eq!(hold(matchers.clone(), &actual), expected, "{matchers} on {actual}");
        }
    }

    fn any_json() -> impl Strategy<Value = Value> {
        let leaves = vec![json!(null), json!(true), json!(0), json!(1), json!("1"), json!("")];
        prop::sample::select(leaves).prop_recursive(2, 6, 2, |inner| {
            let objects = prop::collection::btree_map("[ab]", inner.clone(), 0..2).prop_map(|map| json!(map));
            prop_oneof![prop::collection::vec(inner, 0..2).prop_map(Value::from), objects]
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn equals_is_json_equality_and_not_equals_its_opposite(left in any_json(), right in any_json()) {
            prop_assert_eq!(hold(json!({"equals": left}), &right), left == right);
            prop_assert_eq!(hold(json!({"notEquals": left}), &right), left != right);
        }

        #[test]
        fn a_dotted_path_is_a_json_pointer(value in any_json(), steps in prop::collection::vec("[ab01]", 1..3)) {
            let expected = value.pointer(&format!("/{}", steps.join("/"))).cloned();
            prop_assert_eq!(at_path(&value, &steps.join(".")), expected);
        }
    }
}
