//! Answering scrapes from a page that is already made.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Slow clients can hold no more threads than this, for no longer than this.
const MAX_CLIENTS: usize = 256;
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_REQUEST_BYTES: usize = 8192;

/// The latest finished reading.
#[derive(Clone, Default)]
pub struct Page(Arc<Mutex<Option<Arc<[u8]>>>>);

impl Page {
    pub fn set(&self, text: Vec<u8>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(text.into());
    }

    fn get(&self) -> Option<Arc<[u8]>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn answer(mut client: TcpStream, page: &Page) -> io::Result<()> {
    let start = Instant::now();
    let time_left = || {
        PATIENCE
            .checked_sub(start.elapsed())
            .filter(|left| !left.is_zero())
            .ok_or(io::ErrorKind::TimedOut)
    };
    let (mut request, mut length) = ([0; MAX_REQUEST_BYTES], 0);
    let mut is_head = false;
    let (status, body) = loop {
        client.set_read_timeout(Some(time_left()?))?;
        let count = client.read(&mut request[length..])?;
        length += count;
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        break match (
            parsed.parse(&request[..length]),
            parsed.method,
            parsed.path.and_then(|path| path.split('?').next()),
        ) {
            (Ok(httparse::Status::Partial), ..) if count > 0 => continue,
            (
                Ok(httparse::Status::Complete(_)),
                Some(method @ ("GET" | "HEAD")),
                Some("/metrics"),
            ) => {
                is_head = method == "HEAD";
                page.get().map_or(("503 Service Unavailable", None), |page| ("200 OK", Some(page)))
            }
            (Ok(httparse::Status::Complete(_)), ..) => {
                ("404 Not Found", Some(b"GET /metrics\n".as_slice().into()))
            }
            _ => ("400 Bad Request", None),
        };
    };
    let body = body.unwrap_or_default();
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    let mut unsent = &[head.as_bytes(), if is_head { &[] } else { &body }].concat()[..];
    while !unsent.is_empty() {
        client.set_write_timeout(Some(time_left()?))?;
        unsent = &unsent[client.write(unsent)?..];
    }
    Ok(())
}

/// Serves `page` until the process ends.
pub fn listen(listener: TcpListener, page: Page) {
    static CLIENTS: AtomicUsize = AtomicUsize::new(0);
    std::thread::spawn(move || {
        for client in
            listener.incoming().flatten().filter(|_| CLIENTS.load(Ordering::Relaxed) < MAX_CLIENTS)
        {
            let page = page.clone();
            CLIENTS.fetch_add(1, Ordering::Relaxed);
            // A client that fails has only itself to blame.
            let served = std::thread::Builder::new()
                .stack_size(256 << 10)
                .spawn(move || (answer(client, &page), CLIENTS.fetch_sub(1, Ordering::Relaxed)));
            CLIENTS.fetch_sub(usize::from(served.is_err()), Ordering::Relaxed);
        }
    });
}
