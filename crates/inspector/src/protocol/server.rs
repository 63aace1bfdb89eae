//! The socket: discovery over HTTP, and WebSocket connections whose messages go to the isolate's inbox.
//!
//! Whoever connects can run any code. So it listens only on loopback, the path is random, and a request that a web page
//! could have made is refused: one with a foreign `Origin`, or with a `Host` that a rebound name would give.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{IpAddr, Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::task::Waker;
use std::thread::{self, Thread};
use std::time::Duration;

use cutaway_vm::debug::Bell;
use serde_json::json;
use tungstenite::WebSocket;
use tungstenite::http::Uri;
use tungstenite::protocol::Role;

const MAX_HEAD_BYTES: u64 = 16 << 10;
const HEAD_TIMEOUT: Duration = Duration::from_secs(5);
/// A client that reads nothing for so long is dropped, so that it cannot hold the program up for good.
const WRITE_TIMEOUT: Duration = Duration::from_secs(20);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Client {
    socket: TcpStream,
    writer: Mutex<WebSocket<TcpStream>>,
}

impl Client {
    /// A failure ends the connection, which the inbox then hears of.
    pub fn send(&self, text: String) {
        self.try_send(text);
    }

    pub fn try_send(&self, text: String) -> bool {
        let sent = lock(&self.writer).send(text.into());
        sent.inspect_err(|_| self.close()).is_ok()
    }

    pub fn close(&self) {
        _ = self.socket.shutdown(Shutdown::Both);
    }
}

/// The reading half. Its answers to pings must not land inside a message that is being sent.
struct Reader(BufReader<TcpStream>, Arc<Client>);

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Reader {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.1.writer).get_mut().write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub enum Post {
    Connected,
    Message(serde_json::Result<serde_json::Value>),
    Closed,
}

/// What clients have sent, for the isolate's thread.
pub struct Inbox {
    queue: Mutex<VecDeque<(Arc<Client>, Post)>>,
    arrival: Condvar,
    bell: Bell,
    /// The thread that opened the server, which may be parked, and the task that last polled the engine.
    thread: Thread,
    waker: Mutex<Option<Waker>>,
}

impl Inbox {
    fn deliver(&self, client: &Arc<Client>, post: Post) {
        lock(&self.queue).push_back((client.clone(), post));
        self.arrival.notify_all();
        self.ring_if_any();
    }

    pub fn ring_if_any(&self) {
        if !lock(&self.queue).is_empty() {
            self.ring();
        }
    }

    pub fn ring(&self) {
        self.bell.ring();
        self.thread.unpark();
        lock(&self.waker).take().into_iter().for_each(Waker::wake);
    }

    /// The first that `is_wanted`.
    pub fn take(&self, is_wanted: impl Fn(&Post) -> bool) -> Option<(Arc<Client>, Post)> {
        let mut queue = lock(&self.queue);
        queue.iter().position(|entry| is_wanted(&entry.1)).and_then(|index| queue.remove(index))
    }

    /// Until there is something to take, or the time is up.
    pub fn wait(&self, limit: Duration) {
        drop(self.arrival.wait_timeout_while(lock(&self.queue), limit, |queue| queue.is_empty()));
    }

    pub fn wake_on_arrival(&self, waker: &Waker) {
        *lock(&self.waker) = Some(waker.clone());
    }
}

/// What discovery tells of the program.
#[derive(Clone)]
struct Target {
    id: String,
    title: String,
    inbox: Weak<Inbox>,
}

/// It stops listening when it is dropped.
pub struct Server {
    pub inbox: Arc<Inbox>,
    pub url: String,
    address: SocketAddr,
    target: Option<Arc<Target>>,
}

/// Binds to the first loopback address that `address` has.
pub fn bind(address: impl ToSocketAddrs) -> io::Result<TcpListener> {
    let Some(address) = address.to_socket_addrs()?.find(|address| address.ip().is_loopback()) else {
        let message = "a debugger can run any code, so only a loopback address will do; use a tunnel from elsewhere";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    };
    TcpListener::bind(address)
}

impl Server {
    pub fn start(listener: TcpListener, title: &str, bell: Bell) -> io::Result<Server> {
        let (queue, arrival, waker) = Default::default();
        let inbox = Arc::new(Inbox { queue, arrival, bell, thread: thread::current(), waker });
        let (id, address) = (uuid::Uuid::new_v4().to_string(), listener.local_addr()?);
        let url = format!("ws://{address}/{id}");
        let target = Arc::new(Target { id, title: title.into(), inbox: Arc::downgrade(&inbox) });
        let wanted = Arc::downgrade(&target);
        thread::Builder::new().name("inspector".into()).spawn(move || {
            for (socket, target) in listener.incoming().map_while(|socket| Some((socket, wanted.upgrade()?))) {
                let target = Target::clone(&target);
                match socket {
                    Ok(socket) => drop(thread::Builder::new().spawn(move || target.converse(socket))),
                    // Such as for lack of file descriptors.
                    Err(_) => thread::sleep(Duration::from_millis(100)),
                }
            }
        })?;
        Ok(Server { inbox, url, address, target: Some(target) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.target = None;
        // This wakes the thread that accepts, which then finds its target gone.
        _ = TcpStream::connect_timeout(&self.address, HEAD_TIMEOUT);
        lock(&self.inbox.queue).iter().for_each(|(client, _)| client.close());
    }
}

fn is_loopback(uri: &str) -> bool {
    let uri = uri.parse::<Uri>().unwrap_or_default();
    let host = uri.host().unwrap_or_default();
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn respond(socket: &mut TcpStream, status: &str, body: &serde_json::Value) -> io::Result<()> {
    let body = body.to_string();
    let head = "Content-Type: application/json; charset=UTF-8\r\nCache-Control: no-cache\r\nConnection: close";
    socket.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
}

impl Target {
    fn converse(&self, mut socket: TcpStream) -> io::Result<()> {
        socket.set_read_timeout(Some(HEAD_TIMEOUT))?;
        socket.set_write_timeout(Some(WRITE_TIMEOUT))?;
        socket.set_nodelay(true)?;
        let (mut reader, mut head) = (BufReader::new(socket.try_clone()?), Vec::new());
        let mut limited = reader.by_ref().take(MAX_HEAD_BYTES);
        // An empty line ends the head.
        while limited.read_until(b'\n', &mut head)? > "\r\n".len() {}
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut request = httparse::Request::new(&mut headers);
        if !request.parse(&head).is_ok_and(|status| status.is_complete()) || request.method != Some("GET") {
            return respond(&mut socket, "400 Bad Request", &json!("Expected a GET request"));
        }
        let header = |name: &str| {
            let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(String::from_utf8_lossy(found.value))
        };
        let host = header("Host").unwrap_or_default();
        let is_foreign = |origin: &str| origin != "devtools://devtools" && !is_loopback(origin);
        if !is_loopback(&host) || header("Origin").is_some_and(|origin| is_foreign(&origin)) {
            return respond(&mut socket, "403 Forbidden", &json!("The Host or the Origin is not this machine"));
        }
        let path = request.path.unwrap_or_default().split('?').next().unwrap_or_default().trim_matches('/');
        match (path, header("Sec-WebSocket-Key")) {
            (_, Some(key)) if path == self.id => self.upgrade(socket, reader, &key),
            ("json" | "json/list", None) => respond(&mut socket, "200 OK", &self.listing(&host)),
            ("json/version", None) => {
                let browser = concat!("Cutaway/", env!("CARGO_PKG_VERSION"));
                respond(&mut socket, "200 OK", &json!({"Browser": browser, "Protocol-Version": "1.1"}))
            }
            _ => respond(&mut socket, "404 Not Found", &json!("There is nothing at this path")),
        }
    }

    fn listing(&self, host: &str) -> serde_json::Value {
        let address = format!("{host}/{}", self.id);
        json!([{
            "description": "Cutaway instance",
            "devtoolsFrontendUrl": format!("devtools://devtools/bundled/js_app.html?v8only=true&ws={address}"),
            "id": self.id,
            "title": self.title,
            "type": "node",
            "url": "file://",
            "webSocketDebuggerUrl": format!("ws://{address}"),
        }])
    }

    fn upgrade(&self, mut socket: TcpStream, reader: BufReader<TcpStream>, key: &str) -> io::Result<()> {
        let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
        let head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket";
        socket.write_all(format!("{head}\r\nSec-WebSocket-Accept: {accept}\r\n\r\n").as_bytes())?;
        socket.set_read_timeout(None)?;
        let writer = Mutex::new(WebSocket::from_raw_socket(socket.try_clone()?, Role::Server, None));
        let client = Arc::new(Client { socket, writer });
        let mut reader = WebSocket::from_raw_socket(Reader(reader, client.clone()), Role::Server, None);
        let deliver = |post| self.inbox.upgrade().map(|inbox| inbox.deliver(&client, post));
        let messages =
            std::iter::from_fn(|| reader.read().ok()).filter(|message| message.is_text() || message.is_binary());
        let posts = messages.map(|message| Post::Message(serde_json::from_slice(&message.into_data())));
        [Post::Connected].into_iter().chain(posts).chain([Post::Closed]).try_for_each(deliver);
        client.close();
        Ok(())
    }
}
