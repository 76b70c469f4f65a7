//! Brings a turn's attachments into the agent's home.

use std::path::PathBuf;

use kingsentry_engines::Image;
use kingsentry_messages::turn as say;
use kingsentry_protocol::{Attachment, Message};
use sha2::{Digest as _, Sha256};

use crate::agent_home::AgentHome;
use crate::client::Backoff;
use crate::outbox::Outbox;
use crate::{CallError, Client};

#[derive(Debug, thiserror::Error)]
enum FetchError {
    #[error(transparent)]
    Call(#[from] CallError),
    #[error("{}", say::other_content())]
    Mismatch,
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Returns the images. It waits for a server that is away; what cannot be had is named in a warning.
pub(super) async fn fetch_all(
    client: &Client,
    home: &AgentHome,
    messages: &[Message],
    outbox: &Outbox,
) -> Vec<Image> {
    let mut images = Vec::new();
    for attachment in messages.iter().flat_map(|message| &message.attachments) {
        match fetch(client, home, attachment).await {
            Ok(path) if attachment.is_image() => {
                images.push(Image { path, mime: attachment.media_type.clone() });
            }
            Ok(_) => {}
            Err(error) => outbox.warn(say::attachment_missing(&attachment.name, &error)),
        }
    }
    images
}

async fn fetch(client: &Client, home: &AgentHome, attachment: &Attachment) -> Result<PathBuf, FetchError> {
    let mut backoff = Backoff::default();
    let bytes = loop {
        match client.download(attachment).await {
            Err(error) if !error.is_final() => backoff.wait().await,
            outcome => break outcome?,
        }
    };
    if format!("{:x}", Sha256::digest(&bytes)) != attachment.sha256 {
        return Err(FetchError::Mismatch);
    }
    let name = AgentHome::attachment_path(attachment);
    home.write(&name, &bytes)?;
    Ok(home.root().join(name))
}
