//! `tabwire serve`: the WebSocket and the HTTP routes, behind the guards.

mod files;
mod guard;
mod http;
mod operations;
mod socket;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    middleware,
    response::{IntoResponse, Response},
    routing::get,
    serve::ListenerExt,
};
use serde_json::Value;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
};

use crate::{
    commands::REGISTRY,
    config::{Config, parse_flags},
    error::{Code, Context, Result},
    json::parse_lossy,
    protocol::{Dispatcher, Reply},
    tasks::Service,
};

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    listen: ListenFlags,
    /// On SIGTERM, give running and waiting commands this long to end
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    stop_timeout: u64,
    /// Write logs as JSON lines
    #[arg(long)]
    pub log_json: bool,
    #[command(flatten)]
    pub config: Config,
}

#[derive(clap::Args)]
struct ListenFlags {
    /// Address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:10049")]
    listen: String,
    /// Hand a task back when the connection in control has answered no ping for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    control_timeout: u32,
    #[command(flatten)]
    guard: guard::Guard,
}

/// An open port, with the guards on it.
pub struct Listener {
    tcp: TcpListener,
    address: SocketAddr,
    flags: ListenFlags,
}

#[derive(Clone)]
struct Server {
    dispatcher: Dispatcher,
    address: SocketAddr,
    started_at: jiff::Timestamp,
    control_timeout: Duration,
}

impl Listener {
    /// Takes `--listen`, `--token`, `--allow-host`, `--allow-origin` and `--control-timeout`.
    pub async fn from_flags<'a>(flags: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        Self::bind(parse_flags(flags)?).await
    }

    async fn bind(flags: ListenFlags) -> Result<Self> {
        let doing = format!("listening on {}", flags.listen);
        let tcp = TcpListener::bind(flags.listen.trim()).await.context(Code::InvalidArgument, &doing)?;
        let address = tcp.local_addr().context(Code::InvalidArgument, &doing)?;
        flags.guard.check_exposure(address)?;
        Ok(Self { tcp, address, flags })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) async fn serve(self, dispatcher: Dispatcher) {
        let Self { tcp, address, flags } = self;
        let control_timeout = Duration::from_secs(flags.control_timeout.into());
        let routes = http::routes().route("/ws", get(socket::upgrade));
        let app = Router::new()
            .merge(routes.clone())
            .merge(super::dashboard::routes())
            .nest("/playwright", routes)
            .fallback(http::not_found)
            .method_not_allowed_fallback(http::wrong_verb)
            .layer(DefaultBodyLimit::max(dispatcher.service.config.limits.max_message_bytes))
            .layer(middleware::from_fn_with_state(Arc::new(flags.guard), guard::admit))
            .with_state(Server { dispatcher, address, started_at: jiff::Timestamp::now(), control_timeout });
        axum::serve(tcp.tap_io(|stream| _ = stream.set_nodelay(true)), app)
            .await
            .expect("axum retries a failed accept");
    }
}

impl Serve {
    pub async fn run(self) -> Result<()> {
        let listener = Listener::bind(self.listen).await?;
        let stop = stop_signal();
        let dispatcher = Dispatcher::new(Service::new(self.config)?, &REGISTRY);
        println!("listening on http://{}", listener.address);
        tokio::spawn(listener.serve(dispatcher.clone()));
        stop.await;
        tracing::info!("stopping");
        // A second signal ends the wait.
        tokio::select! { () = dispatcher.shutdown.drain(Duration::from_secs(self.stop_timeout)) => {}, () = stop_signal() => {} }
        dispatcher.service.shutdown(true).await;
        Ok(())
    }
}

/// Catches the signals from now on, and resolves at the first.
pub fn stop_signal() -> impl Future<Output = ()> {
    let [mut terminate, mut interrupt] =
        [SignalKind::terminate(), SignalKind::interrupt()].map(|kind| signal(kind).expect("signals can be caught"));
    let hangup = (!*IGNORES_HANGUP).then(|| signal(SignalKind::hangup()).expect("signals can be caught"));
    async move {
        let hung_up = async { hangup?.recv().await };
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {}, Some(()) = hung_up => {} }
    }
}

/// As under `nohup`, which catching the signal would defeat. A child inherits that, and so survives its own SIGHUP.
static IGNORES_HANGUP: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
    std::process::Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).status().is_ok_and(|status| status.success())
});

fn parse_request(message: &[u8]) -> Result<Value> {
    let text = str::from_utf8(message).context(Code::InvalidParams, "the message is not UTF-8")?;
    parse_lossy(text.trim_start_matches('\u{feff}')).context(Code::InvalidParams, "the message is not JSON")
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        Json(self).into_response()
    }
}
