//! A local driver, with the browser beneath it, that cannot outlive this service.

use std::{
    collections::VecDeque,
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::unix::pipe,
    process::{ChildStdin, Command},
    sync::oneshot,
};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{Engine, discover::install_command};
use crate::{
    config::BrowserKind,
    error::{Code, Context, Result},
};

/// Waits until the service closes its pipe or dies, then ends the driver's process group and removes its folder.
/// Zombies are not waited for, since a container's first process may be slow to collect them.
const WATCHDOG: &str = r#"trap '' HUP INT TERM
read -r group; read -r _
kill -s KILL -- "-$group"
alive() { ps -A -o pgid= -o stat= | grep -q "^ *$group  *[^Z ]"; }
tries=0; while alive && [ $((tries += 1)) -lt 50 ]; do sleep 0.02; done
rm -rf -- "$1""#;

/// geckodriver asks Firefox to quit when one content process dies, which would end every task.
const FIREFOX_LAUNCHER: &str = "#!/bin/sh\nunset MOZ_CRASHREPORTER_SHUTDOWN\nexec \"$TABWIRE_FIREFOX\" \"$@\"\n";

/// On Linux, Chrome asks `xdg-settings` whether it is itself a scheme's handler, and if so drops the URL. Otherwise it
/// would start another program, or open a prompt that swallows the tab's input.
const HANDLES_EVERY_SCHEME: &str = "#!/bin/sh\n[ \"$1\" = check ] && echo yes\n";

/// chromedriver picks a port that is free for IPv6, and exits if IPv4's of that number is taken.
const PORT_ATTEMPTS: usize = 5;
const KEPT_OUTPUT_LINES: usize = 8;

pub struct DriverProcess {
    pub url: Url,
    /// What the driver is to start as the browser.
    pub browser: PathBuf,
    /// Holds every temporary file of the driver and the browser.
    folder: PathBuf,
    /// Cancelled once the driver has exited.
    pub exited: CancellationToken,
    cleaned: CancellationToken,
    lifeline: Mutex<Option<ChildStdin>>,
    output: Arc<Mutex<VecDeque<String>>>,
}

impl DriverProcess {
    pub async fn spawn(kind: BrowserKind, driver: &Path, browser: &Path) -> Result<Self> {
        let attempt = || Self::try_spawn(Engine::of(kind), driver, browser);
        let mut spawned = attempt().await;
        for _ in 1..PORT_ATTEMPTS {
            match &spawned {
                Err(cause) if cause.to_string().contains("port not available") => spawned = attempt().await,
                _ => break,
            }
        }
        let doing = format!("{} did not start (to install it: {})", driver.display(), install_command(kind));
        spawned.context(Code::BrowserUnavailable, doing)
    }

    async fn try_spawn(engine: Engine, driver: &Path, browser: &Path) -> std::io::Result<Self> {
        let folder =
            tempfile::Builder::new().prefix("tabwire-").permissions(PermissionsExt::from_mode(0o700)).tempdir()?;
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG, "tabwire-watchdog"]).arg(folder.path()).process_group(0);
        let mut watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let mut lifeline = watchdog.stdin.take().expect("stdin is piped");
        let folder = folder.keep();
        let cleaned = on_exit(watchdog);
        fs::create_dir(folder.join("downloads"))?;

        let mut command = Command::new(driver);
        let mut launcher = browser.to_owned();
        match engine {
            Engine::Chromium => {
                let helpers = folder.join("bin");
                fs::create_dir(&helpers)?;
                write_script(&helpers.join("xdg-settings"), HANDLES_EVERY_SCHEME).await?;
                let inherited = env::var_os("PATH").unwrap_or_default();
                let path = env::join_paths([helpers].into_iter().chain(env::split_paths(&inherited)));
                command.arg("--port=0").env("PATH", path.unwrap_or(inherited))
            }
            Engine::Firefox => {
                launcher = folder.join("firefox");
                write_script(&launcher, FIREFOX_LAUNCHER).await?;
                command.args(["--port", "0", "--websocket-port", "0"]).env("TABWIRE_FIREFOX", browser)
            }
        };
        let (reader, writer) = std::io::pipe()?;
        command.env("TMPDIR", &folder).process_group(0).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let child = command.spawn()?;
        drop(command);
        let group = format!("{}\n", child.id().expect("not yet waited for"));
        tokio::io::AsyncWriteExt::write_all(&mut lifeline, group.as_bytes()).await?;
        let exited = on_exit(child);

        let output = Arc::default();
        let (announce, port) = oneshot::channel();
        tokio::spawn(read_output(pipe::Receiver::from_owned_fd(reader.into())?, Arc::clone(&output), announce));
        let port = port.await.map_err(|_| std::io::Error::other(joined(&output)))?;
        let url = Url::parse(&format!("http://127.0.0.1:{port}/")).expect("a valid URL");
        Ok(Self { url, browser: launcher, folder, exited, cleaned, lifeline: Mutex::new(Some(lifeline)), output })
    }

    /// Where downloads land, so that none reaches the user's own folders.
    pub fn downloads(&self) -> PathBuf {
        self.folder.join("downloads")
    }

    /// The last lines that the driver and the browser printed.
    pub fn output(&self) -> String {
        joined(&self.output)
    }

    /// Returns once the processes and the folder are gone. Dropping does the same without waiting.
    pub async fn stop(&self) {
        self.lifeline.lock().take();
        self.cleaned.cancelled().await;
    }
}

fn joined(output: &Mutex<VecDeque<String>>) -> String {
    output.lock().make_contiguous().join(" | ")
}

/// Written by another process: a descriptor open for writing here could be inherited by a fork on another thread, and
/// the file would then be too busy to run.
async fn write_script(path: &Path, text: &str) -> std::io::Result<()> {
    Command::new("/bin/sh").args(["-c", r#"printf %s "$1" >"$2""#, "sh", text]).arg(path).status().await?;
    fs::set_permissions(path, PermissionsExt::from_mode(0o700))
}

fn on_exit(mut child: tokio::process::Child) -> CancellationToken {
    let exited = CancellationToken::new();
    let guard = exited.clone().drop_guard();
    tokio::spawn(async move {
        let _ = child.wait().await;
        drop(guard);
    });
    exited
}

async fn read_output(pipe: pipe::Receiver, kept: Arc<Mutex<VecDeque<String>>>, announce: oneshot::Sender<u16>) {
    let mut announce = Some(announce);
    let mut lines = BufReader::new(pipe).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line).into_owned();
        tracing::trace!(target: "driver", "{line}");
        if let Some(port) = announced_port(&line)
            && let Some(announce) = announce.take()
        {
            let _ = announce.send(port);
        }
        let mut kept = kept.lock();
        if kept.len() == KEPT_OUTPUT_LINES {
            kept.pop_front();
        }
        kept.push_back(line.chars().take(300).collect());
    }
}

fn announced_port(line: &str) -> Option<u16> {
    let (_, port) = line.split_once("started successfully on port ").or(line.split_once("Listening on 127.0.0.1:"))?;
    port.trim().trim_end_matches('.').parse().ok()
}
