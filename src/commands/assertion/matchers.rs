//! Compares a value with what an assertion asks of it.

use std::mem::discriminant;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Matchers {
    /// The same JSON value. The page's text is read as a number or a boolean where this is one.
    #[serde(default, deserialize_with = "even_null")]
    equals: Option<Value>,
    /// Another value of the same type.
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
    /// Text in `equals`, `notEquals` and `contains` is read as a number or a boolean where the value is one.
    #[serde(default)]
    coerce: bool,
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
    /// The two sides can never be equal, so `notEquals` says nothing of them.
    pub mismatched: bool,
}

impl Matchers {
    /// A comparison for each matcher given. `is_page_text` lets a string in `actual` stand for a number or a boolean.
    pub fn compare(&self, actual: &Value, is_page_text: bool) -> Vec<Comparison> {
        let amount = actual.as_f64().or_else(|| actual.as_str()?.trim().parse().ok());
        let alike = |actual: &Value, wanted: &Value, both_ways: bool| {
            let actual =
                if is_page_text || self.coerce || both_ways { read_like(actual, wanted) } else { actual.clone() };
            let wanted = if self.coerce || both_ways { read_like(wanted, &actual) } else { wanted.clone() };
            (actual, wanted)
        };
        let equal = |actual: &Value, wanted: &Value| {
            let (actual, wanted) = alike(actual, wanted, false);
            same(&actual, &wanted)
        };
        let has = |part: &Value| match actual {
            Value::Array(members) => members.iter().any(|member| equal(member, part)),
            _ => contains(actual, part),
        };
        // Whatever `equals` would say, 1 is no evidence of "other than '1'".
        let unequal = self.not_equals.as_ref().map(|other| alike(actual, other, true));
        let mismatched = unequal.as_ref().is_some_and(|(left, right)| {
            discriminant(left) != discriminant(right) && !left.is_null() && !right.is_null()
        });
        let differs = unequal.is_some_and(|(left, right)| !mismatched && !same(&left, &right));
        let comparisons = [
            self.equals.clone().map(|wanted| ("equals", equal(actual, &wanted), wanted)),
            self.not_equals.clone().map(|other| ("notEquals", differs, other)),
            self.min.map(|min| ("min", amount.is_some_and(|amount| amount >= min), number(min))),
            self.max.map(|max| ("max", amount.is_some_and(|amount| amount <= max), number(max))),
            self.contains.clone().map(|part| ("contains", has(&part), part)),
            self.truthy.map(|wanted| ("truthy", is_truthy(actual) == wanted, wanted.into())),
        ];
        let comparison = |(matcher, holds, expected)| {
            let mismatched = mismatched && matcher == "notEquals";
            Comparison { matcher, expected, actual: actual.clone(), holds, mismatched }
        };
        comparisons.into_iter().flatten().map(comparison).collect()
    }

    /// Why one of them would hold whatever the page shows, as a clause about the assertion.
    pub fn vacuity(&self, reads_text: bool) -> Option<&'static str> {
        match (&self.contains, &self.not_equals) {
            (Some(part), _) if reads_text && part == "" => Some("has an empty `contains`, which is part of every text"),
            (_, Some(Value::Null | Value::Array(_) | Value::Object(_))) if reads_text => {
                Some("compares text, which `notEquals` can only do with text, a number or a boolean")
            }
            _ => None,
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [&self.equals, &self.not_equals, &self.contains].into_iter().flatten().filter_map(Value::as_str)
    }

    /// These matchers or, if there are none, `truthy`.
    pub fn or_truthy(&self) -> Self {
        if self.compare(&Value::Null, false).is_empty() {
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

/// Text as the number or boolean that it spells, if `model` is one. Anything else stays as it is.
fn read_like(value: &Value, model: &Value) -> Value {
    let text = value.as_str().map(str::trim);
    let read = match model {
        Value::Number(_) => text.and_then(|text| {
            let decimal = || text.parse().ok().filter(|amount: &f64| amount.is_finite()).map(number);
            text.parse::<i64>().ok().map(Value::from).or_else(decimal)
        }),
        Value::Bool(_) => text.and_then(|text| text.to_lowercase().parse::<bool>().ok()).map(Value::from),
        _ => None,
    };
    read.unwrap_or_else(|| value.clone())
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
        (Value::String(whole), Value::String(part)) => !part.is_empty() && whole.contains(part),
        (Value::String(whole), Value::Number(part)) => whole.contains(&part.to_string()),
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
        matchers.or_truthy().compare(actual, false).iter().all(|comparison| comparison.holds)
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
            (json!({"notEquals": "3"}), json!(3), false),
            (json!({"notEquals": "4"}), json!(3), true),
            (json!({"notEquals": 0}), json!("0 items"), false),
            (json!({"notEquals": "x"}), json!(["x"]), false),
            (json!({"equals": "3.0", "coerce": true}), json!(3), true),
            (json!({"equals": "007", "coerce": true}), json!("7"), false),
            (json!({"contains": "true", "coerce": true}), json!([true]), true),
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
        fn equals_is_json_equality_and_not_equals_its_opposite_within_a_type(left in any_json(), right in any_json()) {
            prop_assert_eq!(hold(json!({"equals": left}), &right), left == right);
            if discriminant(&left) == discriminant(&right) {
                prop_assert_eq!(hold(json!({"notEquals": left}), &right), left != right);
            }
        }

        #[test]
        fn a_dotted_path_is_a_json_pointer(value in any_json(), steps in prop::collection::vec("[ab01]", 1..3)) {
            let expected = value.pointer(&format!("/{}", steps.join("/"))).cloned();
            prop_assert_eq!(at_path(&value, &steps.join(".")), expected);
        }
    }
}
