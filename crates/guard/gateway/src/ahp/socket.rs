//! The Unix socket. It takes no token, since only its owner can connect.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt as _, MetadataExt as _, PermissionsExt as _};
use std::os::unix::net;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kingsentry_ahp::{Dialect, Frame, Framer, Framing};
use kingsentry_pipeline::Home;
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::net::unix::OwnedWriteHalf;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{Mutex, Notify};

use super::{Ahp, warn};

const DEFAULT_NAME: &str = "ahp.sock";
/// After a failure to accept, such as when no file descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on the socket {}: {cause}; CS_UDS_PATH names another", path.display())]
pub struct SocketError {
    path: PathBuf,
    cause: io::Error,
}

/// Its file goes with it.
pub(crate) struct Socket {
    listener: net::UnixListener,
    path: PathBuf,
}

impl Socket {
    /// Only a socket that was asked for by name is worth not starting the gateway for.
    pub(crate) fn open(named: Option<PathBuf>, home: &Home) -> Result<Option<Self>, SocketError> {
        let is_named = named.is_some();
        let path = named.unwrap_or_else(|| home.state().join(DEFAULT_NAME));
        match home.create().and_then(|()| bind(&path)) {
            Ok(listener) => Ok(Some(Self { listener, path })),
            Err(cause) if is_named => Err(SocketError { path, cause }),
            Err(cause) => {
                warn(format_args!("{}", SocketError { path, cause }));
                Ok(None)
            }
        }
    }

    /// Serves for as long as the runtime runs.
    pub(crate) fn serve(&self, ahp: Ahp) -> io::Result<()> {
        self.listener.set_nonblocking(true)?;
        let listener = UnixListener::from_std(self.listener.try_clone()?)?;
        let owner = fs::metadata(&self.path)?.uid();
        tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    // Someone else could have connected before the file's mode was set.
                    Ok((stream, _)) if stream.peer_cred().is_ok_and(|peer| peer.uid() == owner) => {
                        tokio::spawn(converse(ahp.clone(), stream));
                    }
                    Ok(_) => {}
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                }
            }
        });
        Ok(())
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn bind(path: &Path) -> io::Result<net::UnixListener> {
    if let Ok(found) = fs::symlink_metadata(path) {
        if !found.file_type().is_socket() {
            return Err(io::Error::other("something that is not a socket is there"));
        }
        match net::UnixStream::connect(path) {
            Ok(_) => return Err(io::Error::other("another program listens there")),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path)?,
            Err(error) => return Err(error),
        }
    }
    let listener = net::UnixListener::bind(path)?;
    fs::set_permissions(path, Permissions::from_mode(0o600))?;
    Ok(listener)
}

async fn converse(ahp: Ahp, stream: UnixStream) -> io::Result<()> {
    let (reader, writer) = stream.into_split();
    let mut reader = BufReader::new(reader);
    let Some(&first) = reader.fill_buf().await?.first() else { return Ok(()) };
    let framing = Framing::starting_with(first);
    let connection = Arc::new(Connection { ahp, framing, writer: Mutex::new(writer) });
    let mut framer = Framer::new(framing);
    loop {
        let received = reader.fill_buf().await?;
        if received.is_empty() {
            break;
        }
        let mut rest = received;
        let frame = framer.next_frame(&mut rest);
        let used = received.len() - rest.len();
        reader.consume(used);
        if let Some(frame) = frame {
            Arc::clone(&connection).take(frame).await;
        }
    }
    if let Some(frame) = framer.finish() {
        connection.take(frame).await;
    }
    Ok(())
}

struct Connection {
    ahp: Ahp,
    framing: Framing,
    writer: Mutex<OwnedWriteHalf>,
}

impl Connection {
    /// Returns once `frame` is answered or held. So a client's messages are judged in order, and
    /// one that reads no answers stops only itself.
    async fn take(self: Arc<Self>, frame: Frame) {
        let held = Arc::new(Notify::new());
        let signal = Arc::clone(&held);
        let answered = tokio::spawn(async move {
            if let Ok(Some(response)) =
                self.ahp.respond(frame, Dialect::Both, move || signal.notify_one()).await
            {
                let bytes = self.framing.wrap(&response.to_string());
                // A client that has left shows at the next read.
                let _ = self.writer.lock().await.write_all(&bytes).await;
            }
        });
        tokio::select! {
            _ = answered => {}
            () = held.notified() => {}
        }
    }
}
