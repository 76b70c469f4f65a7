//! Taking in an uploaded file.

use std::io;

use kingsentry_protocol::{Attachment, AttachmentId};

use super::{App, Person};
use crate::error::{Error, Result};
use crate::rules::media;
use crate::store::sha256;

/// `name` has been through [`media::file_name`].
pub(crate) async fn add(
    app: &App,
    person: &Person,
    id: AttachmentId,
    name: String,
    content: Vec<u8>,
) -> Result<Attachment> {
    let media_type = media::media_type(&name, &content)?.to_owned();
    let digest = tokio::task::spawn_blocking(|| (sha256(&content), content));
    let (sha256, content) = digest.await.map_err(io::Error::from)?;
    let attachment = Attachment { id, name, media_type, size: content.len() as u64, sha256 };

    let mut db = app.store.write(&person.tenant).await?;
    match db.find_attachment(&attachment.id).await? {
        None => db.add_attachment(&attachment, content).await?,
        Some(same) if same == attachment => {}
        Some(other) => return Err(Error::Conflict(format!("another attachment has the id `{}`", other.id))),
    }
    db.commit().await?;
    Ok(attachment)
}
