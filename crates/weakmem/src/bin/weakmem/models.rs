//! `weakmem models`: the list of the built-in models, or the text of one.

use crate::Answer;
use crate::console::{Format, Status};
use report::simulation::{model_text, models_json, models_table};
use weakmem::Diagnostic;
use weakmem::simulator::BuiltIn;

pub fn run(name: Option<&str>, format: Format) -> Answer {
    let model = name.map(named).transpose()?;
    let text = match (format, model) {
        (Format::Text, None) => models_table(BuiltIn::ALL),
        (Format::Text, Some(model)) => model_text(model),
        (Format::Json, None) => models_json(BuiltIn::ALL),
        (Format::Json, Some(model)) => models_json(std::slice::from_ref(model)),
    };
    Ok((text, Status::Ok))
}

fn named(name: &str) -> Result<&'static BuiltIn, Diagnostic> {
    BuiltIn::named(&name.to_ascii_lowercase()).ok_or_else(|| {
        let known = Vec::from_iter(BuiltIn::ALL.iter().map(|model| model.name)).join(", ");
        Diagnostic::new(format!("there is no built-in model `{name}`; the models are {known}"))
    })
}
