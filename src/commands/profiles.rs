//! The profiles in the data folder.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    config::{BrowserChoice, BrowserKind},
    error::{Code, Context, Result},
    protocol::{Call, Command, Group, Nothing},
    tasks::profile::{self, Managed},
};

pub fn group() -> Group {
    let commands = vec![
        Command::new("list_profiles", "Lists the stored profiles of every browser.", list).immediate(),
        Command::new("delete_profile", "Deletes a named profile that no task uses, with its logins.", delete)
            .example(json!({"name": "work"}))
            .immediate(),
    ];
    Group { name: "Profiles", commands }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Listed {
    name: String,
    browser: BrowserKind,
    user_data_dir: PathBuf,
    /// How many of this service's tasks use it.
    tasks: usize,
}

#[derive(Serialize, JsonSchema)]
struct Profiles {
    profiles: Vec<Listed>,
}

async fn list(call: Call, _: Nothing) -> Result<Profiles> {
    let tasks = call.service.tasks();
    let listed = |Managed { name, kind, folder }| {
        let tasks = tasks.iter().filter(|task| task.browser.spec.profile.folder() == Some(&folder)).count();
        Listed { name, browser: kind, user_data_dir: folder, tasks }
    };
    Ok(Profiles { profiles: profile::managed(&call.service.config).into_iter().map(listed).collect() })
}

#[derive(Deserialize, JsonSchema)]
struct Delete {
    name: String,
    /// Needed when several browsers have a profile of this name.
    browser: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    name: String,
    /// The folder that it was in.
    deleted: PathBuf,
}

async fn delete(call: Call, Delete { name, browser }: Delete) -> Result<Deleted> {
    let refuse = |message: String| Err(Code::InvalidArgument.error(message));
    let name = profile::checked_name(&name)?;
    let BrowserChoice(wanted) =
        browser.unwrap_or_default().parse().context(Code::InvalidArgument, "reading `browser`")?;
    let mut found = profile::managed(&call.service.config);
    found.retain(|profile| profile.name == name && wanted.is_none_or(|wanted| profile.kind.serves(wanted)));
    if found.iter().any(|profile| Some(profile.kind) == wanted) {
        found.retain(|profile| Some(profile.kind) == wanted);
    }
    let folder = match &found[..] {
        _ if name == profile::DEFAULT_NAME => return refuse("the default profile cannot be deleted".into()),
        [only] => only.folder.clone(),
        [] => return refuse(format!("there is no profile {name}; `list_profiles` names them")),
        _ => return refuse(format!("several browsers have a profile {name}; say which with `browser`")),
    };
    call.service.pool.vacate(&folder).await?;
    profile::delete(&folder).await?;
    Ok(Deleted { name, deleted: folder })
}
