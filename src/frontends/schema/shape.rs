//! Questions to a JSON Schema, for doors whose users type parameters as text.

use serde_json::Value;

#[derive(Clone, Copy, Debug)]
pub struct Shape<'a> {
    root: &'a Value,
    pub schema: &'a Value,
}

impl<'a> Shape<'a> {
    pub fn new(schema: &'a Value) -> Self {
        Self { root: schema, schema }
    }

    pub fn anything() -> Self {
        Self::new(&Value::Null)
    }

    /// This schema, and those that it refers to or is combined from.
    fn forms(self) -> Vec<&'a Value> {
        let referred = self.schema["$ref"].as_str().and_then(|path| self.root.pointer(path.strip_prefix('#')?));
        let combined = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|word| list(&self.schema[word]));
        let inner = referred.into_iter().chain(combined).flat_map(|schema| Self { schema, ..self }.forms());
        std::iter::once(self.schema).chain(inner).collect()
    }

    /// The JSON types other than null; none means any.
    pub fn types(self) -> Vec<&'a str> {
        let types = self.forms().into_iter().flat_map(|form| list(&form["type"]).iter().chain([&form["type"]]));
        let mut types: Vec<_> = types.filter_map(Value::as_str).filter(|name| *name != "null").collect();
        types.sort_unstable();
        types.dedup();
        types
    }

    /// The words of an enumeration.
    pub fn words(self) -> Vec<&'a str> {
        let words = self.forms().into_iter().flat_map(|form| list(&form["enum"]).iter().chain([&form["const"]]));
        words.filter_map(Value::as_str).collect()
    }

    pub fn properties(self) -> Vec<(&'a str, Self)> {
        let properties = self.forms().into_iter().filter_map(|form| form["properties"].as_object()).flatten();
        properties.map(|(name, schema)| (name.as_str(), Self { schema, ..self })).collect()
    }

    pub fn names(self) -> Vec<&'a str> {
        self.properties().into_iter().map(|(name, _)| name).collect()
    }

    pub fn property(self, wanted: &str) -> Option<Self> {
        self.properties().into_iter().find_map(|(name, shape)| (name == wanted).then_some(shape))
    }

    pub fn required(self) -> Vec<&'a str> {
        list(&self.schema["required"]).iter().filter_map(Value::as_str).collect()
    }

    pub fn items(self) -> Self {
        Self { schema: self.forms().into_iter().find_map(|form| form.get("items")).unwrap_or(&Value::Null), ..self }
    }

    /// The description, on one line.
    pub fn description(self) -> String {
        self.schema["description"].as_str().unwrap_or_default().replace('\n', " ")
    }

    /// Reads `true`, `Yes`, `OFF` and the like where a boolean is wanted and text is not.
    pub fn boolean(self, text: &str) -> Option<bool> {
        let types = self.types();
        match text.trim().to_lowercase().as_str() {
            _ if !types.contains(&"boolean") || types.contains(&"string") => None,
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Says that `word` is no known `kind` of word, and which is nearest.
pub fn unknown<'a>(kind: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let plain = |word: &str| word.to_lowercase().replace(['_', '-', ' '], "");
    let likeness = |known: &str| {
        let (word, known) = (plain(word), plain(known));
        strsim::jaro_winkler(&word, &known) + strsim::normalized_damerau_levenshtein(&word, &known) / 4.0
    };
    let known = Vec::from_iter(known);
    match known.iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other))) {
        Some(nearest) if likeness(nearest) > 0.8 || strsim::damerau_levenshtein(word, nearest) == 1 => {
            format!("unknown {kind} `{word}`; did you mean `{nearest}`?")
        }
        Some(nearest) if known.len() > 20 => format!("unknown {kind} `{word}`; the nearest is `{nearest}`."),
        _ => format!("unknown {kind} `{word}`; use one of `{}`.", known.join("`, `")),
    }
}
