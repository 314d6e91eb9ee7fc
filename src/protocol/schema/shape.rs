//! Questions to a JSON Schema whose subschemas are inline.

use serde_json::Value;

#[derive(Clone, Copy, Debug)]
pub struct Shape<'a>(pub &'a Value);

impl<'a> Shape<'a> {
    pub const ANY: Self = Self(&Value::Null);

    /// This schema, and each branch of its unions.
    fn forms(self) -> Vec<&'a Value> {
        let branches = ["anyOf", "oneOf"].into_iter().filter_map(|union| self.0[union].as_array()).flatten();
        std::iter::once(self.0).chain(branches.flat_map(|branch| Self(branch).forms())).collect()
    }

    /// The JSON types other than null; none means any.
    pub fn types(self) -> Vec<&'a str> {
        let mut types: Vec<_> = self.forms().into_iter().flat_map(|form| strings(&form["type"])).collect();
        types.retain(|name| *name != "null");
        types.dedup();
        types
    }

    /// The forms that have this value's type.
    pub fn forms_for(self, value: &Value) -> Vec<Self> {
        let fits = |form: &&Value| strings(&form["type"]).any(|name| has_type(value, name));
        self.forms().into_iter().filter(fits).map(Self).collect()
    }

    /// Whether it names this value's type.
    pub fn allows(self, value: &Value) -> bool {
        !self.forms_for(value).is_empty()
    }

    /// The strings that it enumerates.
    pub fn choices(self) -> Vec<&'a str> {
        self.forms().into_iter().flat_map(|form| strings(&form["enum"]).chain(strings(&form["const"]))).collect()
    }

    /// The choice that this text names, in any letter case.
    pub fn choice(self, text: &str) -> Option<&'a str> {
        self.choices().into_iter().find(|choice| choice.eq_ignore_ascii_case(text.trim()))
    }

    /// Without those of a union's branches.
    pub fn own_properties(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.0["properties"].as_object().into_iter().flatten().map(|(name, schema)| (name.as_str(), Self(schema)))
    }

    pub fn properties(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.forms().into_iter().flat_map(|form| Self(form).own_properties())
    }

    pub fn names(self) -> Vec<&'a str> {
        self.properties().map(|(name, _)| name).collect()
    }

    pub fn property(self, name: &str) -> Option<Self> {
        self.forms().into_iter().find_map(|form| form["properties"].get(name)).map(Self)
    }

    pub fn required(self) -> Vec<&'a str> {
        strings(&self.0["required"]).collect()
    }

    pub fn items(self) -> Self {
        self.forms().into_iter().find_map(|form| form.get("items")).map_or(Self::ANY, Self)
    }

    pub fn default(self) -> Option<&'a Value> {
        self.0.get("default").filter(|default| !default.is_null())
    }

    /// The description, on one line.
    pub fn description(self) -> String {
        self.0["description"].as_str().unwrap_or_default().replace('\n', " ")
    }
}

/// A keyword's one string, or the strings in its list.
fn strings(keyword: &Value) -> impl Iterator<Item = &str> {
    keyword.as_array().map_or(std::slice::from_ref(keyword), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}
