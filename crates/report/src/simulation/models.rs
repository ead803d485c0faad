//! The built-in models.

use model::{BuiltIn, Embedded};
use serde_json::json;

/// A line for each model, with the tests that it is for and what it follows.
pub fn models_table(models: &[BuiltIn]) -> String {
    let width = models.iter().map(|model| model.name.len()).max().unwrap_or(0);
    let tests = |model: &BuiltIn| format!("{} tests", model.language.name());
    let second = models.iter().map(|model| tests(model).len()).max().unwrap_or(0);
    let line = |model: &BuiltIn| {
        format!("{:width$}  {:second$}  {}\n", model.name, tests(model), model.follows)
    };
    models.iter().map(line).collect()
}

/// The model as one cat file, which starts with its bell file if it has one.
pub fn model_text(model: &BuiltIn) -> String {
    match model.bell {
        None => model.cat.text.to_owned(),
        Some(bell) => format!("{}\n{}", bell.text, untitled(model.cat.text)),
    }
}

/// A title may stand only at the head of a file.
fn untitled(text: &str) -> &str {
    text.split_once('\n').filter(|(first, _)| first.ends_with('"')).map_or(text, |(_, rest)| rest)
}

/// The models with all their files, as one object.
pub fn models_json(models: &[BuiltIn]) -> String {
    let text = |file: Option<Embedded>| file.map(|file| file.text);
    let entry = |model: &BuiltIn| {
        json!({
            "name": model.name,
            "tests": model.language.name(),
            "follows": model.follows,
            "cat": model.cat.text,
            "bell": text(model.bell),
            "macros": text(model.macros),
            "variants": model.variants,
        })
    };
    let models = Vec::from_iter(models.iter().map(entry));
    format!("{:#}\n", json!({"verdict": "ok", "bounds": [], "models": models}))
}
