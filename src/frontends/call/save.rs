//! `--save FILE`: asks for a command's picture or document in the reply, and writes it on the caller's disk.

use std::{fs, path::Path};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::{
    page::Format,
    protocol::{Command, Tag, schema::Shape},
};

/// Sets the parameters that make the reply carry what `file` is to hold.
pub fn ask_for(command: &Command, file: &Path, params: &mut Value) -> Result<(), String> {
    let shape = Shape(command.params_schema());
    let takes = |name| shape.property(name).is_some();
    let picture = Format::of_path(&file.to_string_lossy()).map(Format::name);
    let is_json = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let mut wanted: Vec<(&str, Value)> = match command.name {
        _ if command.is(Tag::ExportsText) => vec![("format", if is_json { "json" } else { "yaml" }.into())],
        _ if takes("format") => {
            vec![("format", picture.ok_or("--save needs a name that ends in .png, .jpg or .webp")?.into())]
        }
        _ if Shape(command.reply_schema()).names().iter().any(|name| name.to_lowercase().ends_with("base64")) => {
            Vec::new()
        }
        _ if takes("observe") && picture == Some("webp") => vec![("observe", "screenshot".into())],
        _ if takes("observe") => {
            return Err("an action's picture is WebP, so --save needs a name that ends in .webp".into());
        }
        name => {
            return Err(format!("{name} gives nothing to save; `tabwire call screenshot --save FILE` saves a picture"));
        }
    };
    if takes("inline") {
        wanted.push(("inline", true.into()));
    }
    for (name, value) in wanted {
        if !params[name].is_null() && !params[name].to_string().eq_ignore_ascii_case(&value.to_string()) {
            return Err(format!("--save {} needs {name}={value}", file.display()));
        }
        params[name] = value;
    }
    if file.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return Err(format!("cannot write {}: there is no such folder", file.display()));
    }
    Ok(())
}

/// Moves the content from the reply's `data` to the file.
pub fn write(command: &Command, file: &Path, data: &mut Value) -> Result<(), String> {
    let pointers: &[&str] = if command.is(Tag::ExportsText) {
        &["/text"]
    } else {
        &["/base64", "/contentBase64", "/screenshot", "/observed/screenshot"]
    };
    let found = pointers.iter().find_map(|pointer| Some((*pointer, data.pointer(pointer)?.as_str()?)));
    let (pointer, content) = found.ok_or("the command ran, but its reply has nothing to save")?;
    let bytes = if command.is(Tag::ExportsText) {
        content.into()
    } else {
        // A data URL's content follows its comma.
        BASE64_STANDARD.decode(content.rsplit(',').next().unwrap_or_default()).map_err(|cause| cause.to_string())?
    };
    fs::write(file, bytes)
        .map_err(|cause| format!("the command ran, but writing {} failed: {cause}", file.display()))?;
    let (parent, name) = pointer.rsplit_once('/').unwrap_or_default();
    data.pointer_mut(parent).and_then(Value::as_object_mut).and_then(|fields| fields.shift_remove(name));
    data["savedTo"] = file.display().to_string().into();
    Ok(())
}
