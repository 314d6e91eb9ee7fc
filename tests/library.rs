//! The service through the library's facade.

use std::net::SocketAddr;

use tabwire::{Config, Listener, Service};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

#[tokio::test]
async fn two_services_keep_their_secrets_and_quotas_apart() {
    // Cargo sets these variables for a test.
    let (name, license) = (env!("CARGO_PKG_NAME"), env!("CARGO_PKG_LICENSE"));
    let start = async |secret: &str, stored: usize| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("uploads")).unwrap();
        std::fs::write(folder.path().join("uploads/old"), vec![0; stored]).unwrap();
        let config = Config::from_flags(["--max-stored-bytes", "100", "--secret", secret]).unwrap();
        let service = Service::new(Config { data_dir: folder.path().into(), ..config }).unwrap();
        let listener = Listener::from_flags(["--listen", "127.0.0.1:0"]).await.unwrap();
        let address = listener.address();
        tokio::spawn(service.serve(listener));
        (service, address, folder)
    };
    let (empty, to_empty, _folder) = start("CARGO_PKG_NAME=a.test", 0).await;
    let (full, to_full, _folder) = start("CARGO_PKG_LICENSE=a.test", 90).await;

    let echo = serde_json::json!({"method": format!("{name} {license}")});
    assert!(empty.submit(echo.clone()).await.message().contains(&format!("[secret CARGO_PKG_NAME] {license}")));
    assert!(full.submit(echo).await.message().contains(&format!("{name} [secret CARGO_PKG_LICENSE]")));

    assert_eq!(upload(to_empty).await, "200");
    assert_eq!(upload(to_full).await, "413");
    assert_eq!(upload(to_empty).await, "200");
}

/// Uploads 20 bytes, and gives the HTTP status.
async fn upload(address: SocketAddr) -> String {
    let head =
        format!("POST /upload?filename=new HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\nContent-Length: 20");
    let (mut stream, mut response) = (TcpStream::connect(address).await.unwrap(), String::new());
    stream.write_all(format!("{head}\r\n\r\n{}", "x".repeat(20)).as_bytes()).await.unwrap();
    stream.read_to_string(&mut response).await.unwrap();
    response.split(' ').nth(1).unwrap().to_owned()
}
