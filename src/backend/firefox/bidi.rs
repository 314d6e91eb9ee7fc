//! Firefox over BiDi, which needs nothing but the specification.

use std::sync::Arc;

use crate::{
    backend::{Capabilities, Delegates, Parts, bidi::Bidi},
    drivers::Socket,
    error::Result,
};

const CAPABILITIES: Capabilities = Capabilities {
    concurrent: true,
    user_contexts: true,
    isolated_world: true,
    reports_history_moves: false,
    emulation: true,
    ..super::classic::CAPABILITIES
};

pub async fn connect(parts: Parts, socket: Socket) -> Result<Delegates> {
    let bidi = Arc::new(Bidi::connect(parts, socket, &["browsingContext.contextCreated"], None).await?);
    Ok(Delegates { capabilities: CAPABILITIES, wire: bidi.clone(), browser: bidi })
}
