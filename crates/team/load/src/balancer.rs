//! A plain load balancer: each connection goes to the next server that accepts it.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

/// Dropping it cuts every connection.
pub(crate) struct Balancer {
    pub(crate) address: SocketAddr,
    _task: JoinSet<()>,
}

impl Balancer {
    pub(crate) async fn start(servers: watch::Receiver<Vec<SocketAddr>>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut connections = JoinSet::new();
            for count in 0.. {
                let Ok((client, _)) = listener.accept().await else { continue };
                let mut in_turn = servers.borrow().clone();
                let first = count % in_turn.len();
                in_turn.rotate_left(first);
                connections.spawn(forward(client, in_turn));
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Self { address, _task: task })
    }
}

async fn forward(mut client: TcpStream, servers: Vec<SocketAddr>) -> io::Result<()> {
    let mut server = TcpStream::connect(servers.as_slice()).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}
