//! The upload store: files that clients have sent ahead, for any task to put into a page.

use std::{io::Cursor, path::PathBuf, sync::Arc};

use base64::{
    Engine as _, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{
    files::{self, upload_folder},
    storage::Storage,
};
use crate::{
    config::Config,
    error::{Code, Context, Result},
};

const MAX_LISTED: usize = 500;

/// Reads base64 as tools write it: wrapped in lines, unpadded, or as a data URL.
pub fn decode(config: &Config, encoded: &str) -> Result<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let mut encoded = encoded.split_once(";base64,").map_or(encoded, |(_, rest)| rest).as_bytes().to_vec();
    encoded.retain(|byte| !byte.is_ascii_whitespace());
    let bytes = LENIENT.decode(encoded).context(Code::InvalidArgument, "reading `contentBase64`")?;
    files::check_size(config, bytes.len() as u64).map(|()| bytes)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stored {
    filename: String,
    path: PathBuf,
    /// What to give `upload_file` as `path`.
    relative_path: String,
    dir: PathBuf,
    size: usize,
    /// Whether it replaced a file of that name.
    existed: bool,
    sha256: String,
    content_type: String,
}

pub async fn store(storage: &Arc<Storage>, name: &str, bytes: &[u8]) -> Result<Stored> {
    let config = &storage.config;
    files::check_size(config, bytes.len() as u64)?;
    let (dir, filename) = (upload_folder(config), files::safe_name(name));
    let path = dir.join(&filename);
    let existed = path.exists();
    storage.write(&path, bytes.len() as u64, Cursor::new(bytes.to_vec())).await?;
    let sha256 = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    let content_type = mime_guess::from_path(&path).first_or_octet_stream().to_string();
    Ok(Stored {
        relative_path: filename.clone(),
        filename,
        path,
        dir,
        size: bytes.len(),
        existed,
        sha256,
        content_type,
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    name: String,
    size: u64,
    modified_at: i64,
    path: PathBuf,
}

/// Newest first.
pub fn list(config: &Config) -> Vec<Listed> {
    let describe = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
        let facts = entry.metadata().ok()?;
        let modified_at = jiff::Timestamp::try_from(facts.modified().ok()?).ok()?.as_millisecond();
        Some(Listed { name, size: facts.len(), modified_at, path: entry.path() })
    };
    let mut listed: Vec<_> =
        upload_folder(config).read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
    listed.sort_by_key(|file| -file.modified_at);
    listed.truncate(MAX_LISTED);
    listed
}

pub async fn delete(config: &Config, name: &str) -> Result<()> {
    // Cleaning the name could make it another file's.
    if files::safe_name(name) != name.trim() {
        return Err(Code::InvalidArgument.error(format!("{name:?} is not the name of a file in the upload store")));
    }
    tokio::fs::remove_file(upload_folder(config).join(name.trim()))
        .await
        .context(Code::InvalidArgument, format!("deleting {name:?}"))
}
