//! Loopback servers, all on a thread that is not the client's.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{Router, body::Bytes, routing::post, serve::ListenerExt};
use dynamo_entity::LocalEngine;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    runtime::Runtime,
    task::JoinHandle,
};

use crate::{Result, contenders::Db, replies};

const DELAY: Duration = Duration::from_millis(5);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(1).thread_name("servers").enable_all().build().expect("a thread for the servers")
});

/// Runs until it is dropped.
pub struct Server {
    pub endpoint: String,
    task: JoinHandle<std::io::Result<()>>,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn serve<F>(serve: impl FnOnce(TcpListener) -> F) -> Result<Server>
where
    F: Future<Output = std::io::Result<()>> + Send + 'static,
{
    let _context = RUNTIME.enter();
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    listener.set_nonblocking(true)?;
    let endpoint = format!("http://{}", listener.local_addr()?);
    Ok(Server { endpoint, task: RUNTIME.spawn(serve(TcpListener::from_std(listener)?)) })
}

/// Answers each request's body with what `answer` gives for it.
pub fn answering(answer: impl Fn(&[u8]) -> Bytes + Send + Sync + 'static) -> Result<Server> {
    let answer = Arc::new(answer);
    let handler = async move |body: Bytes| ([("content-type", "application/x-amz-json-1.0")], answer(&body));
    serve(async |listener| {
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, Router::new().route("/", post(handler))).await
    })
}

pub fn replaying(reply: String) -> Result<Server> {
    let reply = Bytes::from(reply);
    answering(move |_| reply.clone())
}

/// Gives each query, or each segment of a scan, `count` pages that hold `items`.
pub fn paging(items: &[String], count: usize) -> Result<Server> {
    let page = |next| Bytes::from(replies::page(items, (next < count).then_some(next)));
    let pages: Vec<Bytes> = (1..=count).map(page).collect();
    answering(move |body| {
        pages[replies::page_asked(&serde_json::from_slice(body).unwrap_or_default())].clone()
    })
}

/// The embedded engine, with the empty table.
pub async fn engine() -> Result<(LocalEngine, Db)> {
    let engine = RUNTIME.spawn(LocalEngine::start()).await??;
    let db = Db::at(engine.endpoint());
    db.table.create().await?;
    Ok((engine, db))
}

/// Holds each request for [`DELAY`] on its way to `endpoint`, and counts the requests.
pub fn delaying(endpoint: &str) -> Result<(Server, Arc<AtomicUsize>)> {
    let (address, requests) = (endpoint.replace("http://", ""), Arc::<AtomicUsize>::default());
    let counter = requests.clone();
    let server = serve(async move |listener| {
        loop {
            let (client, _) = listener.accept().await?;
            tokio::spawn(relay(client, TcpStream::connect(&address).await?, counter.clone()));
        }
    })?;
    Ok((server, requests))
}

/// In HTTP/1.1, the first bytes from the client after a reply begin a new request.
async fn relay(
    mut client: TcpStream,
    mut server: TcpStream,
    requests: Arc<AtomicUsize>,
) -> std::io::Result<()> {
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut request, mut reply, mut answered) = (vec![0; 1 << 16], vec![0; 1 << 16], true);
    loop {
        tokio::select! {
            read = client.read(&mut request) => {
                let length @ 1.. = read? else { return Ok(()) };
                if std::mem::take(&mut answered) {
                    requests.fetch_add(1, Ordering::Relaxed);
                    tokio::time::sleep(DELAY).await;
                }
                server.write_all(&request[..length]).await?;
            }
            read = server.read(&mut reply) => {
                let length @ 1.. = read? else { return Ok(()) };
                answered = true;
                client.write_all(&reply[..length]).await?;
            }
        }
    }
}
