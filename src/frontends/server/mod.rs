//! `tabwire serve`: the WebSocket and the HTTP routes, behind the guards.

mod files;
mod guard;
mod http;
mod operations;
mod socket;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::{Router, extract::DefaultBodyLimit, middleware, routing::get, serve::ListenerExt};
use serde_json::Value;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use crate::{
    commands::Intake,
    config::Config,
    error::{Code, Context, Result},
    json::parse_lossy,
    tasks::Service,
};

#[derive(clap::Args)]
pub struct Serve {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:10049")]
    listen: String,
    /// Hand a task back when the connection in control has answered no ping for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    control_timeout: u32,
    /// On SIGTERM, give running and waiting commands this long to end
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    stop_timeout: u64,
    /// Write logs as JSON lines
    #[arg(long)]
    pub log_json: bool,
    #[command(flatten)]
    guard: guard::Guard,
    #[command(flatten)]
    config: Config,
}

#[derive(Clone)]
struct Server {
    service: Arc<Service>,
    address: SocketAddr,
    started_at: jiff::Timestamp,
    control_timeout: Duration,
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let doing = format!("listening on {}", self.listen);
        let listener = TcpListener::bind(self.listen.trim()).await.context(Code::InvalidArgument, &doing)?;
        let address = listener.local_addr().context(Code::InvalidArgument, &doing)?;
        self.guard.check_exposure(address)?;
        let stop = stop_signal();
        let service = Service::new(self.config)?;
        let routes = http::routes().route("/ws", get(socket::upgrade));
        let app = Router::new()
            .merge(routes.clone())
            .merge(super::dashboard::routes())
            .nest("/playwright", routes)
            .fallback(http::not_found)
            .method_not_allowed_fallback(http::wrong_verb)
            .layer(DefaultBodyLimit::max(service.config.limits.max_message_bytes))
            .layer(middleware::from_fn_with_state(Arc::new(self.guard), guard::admit))
            .with_state(Server {
                service: service.clone(),
                address,
                started_at: jiff::Timestamp::now(),
                control_timeout: Duration::from_secs(self.control_timeout.into()),
            });
        println!("listening on http://{address}");
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        tokio::spawn(axum::serve(listener, app).into_future());
        stop.await;
        tracing::info!("stopping");
        let intake = service.shared::<Intake>();
        // A second signal ends the wait.
        tokio::select! { () = intake.drain(Duration::from_secs(self.stop_timeout)) => {}, () = stop_signal() => {} }
        service.shutdown(true).await;
        Ok(())
    }
}

/// Catches the signals from now on, and resolves at the first.
pub fn stop_signal() -> impl Future<Output = ()> {
    let [mut terminate, mut interrupt] =
        [SignalKind::terminate(), SignalKind::interrupt()].map(|kind| signal(kind).expect("signals can be caught"));
    async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    }
}

fn parse_request(message: &[u8]) -> Result<Value> {
    let text = str::from_utf8(message).context(Code::InvalidParams, "the message is not UTF-8")?;
    parse_lossy(text.trim_start_matches('\u{feff}')).context(Code::InvalidParams, "the message is not JSON")
}
