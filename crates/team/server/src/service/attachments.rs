//! Taking in an uploaded file.

use std::io;

use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Attachment, AttachmentId};

use super::{App, Person};
use crate::error::{Error, Result};
use crate::rules::{gate, media};
use crate::store::sha256;

/// `name` has been through [`media::file_name`].
pub(crate) async fn add(
    app: &App,
    person: &Person,
    id: AttachmentId,
    name: String,
    mut content: Vec<u8>,
) -> Result<Attachment> {
    let media_type = media::media_type(&name, &content)?.to_owned();
    let is_text = !media::is_binary_type(&media_type);
    let examined = tokio::task::spawn_blocking(move || {
        let masked = if is_text { gate::mask_file(&mut content) } else { Vec::new() };
        let (name, size) = (gate::masked(&name), content.len() as u64);
        (Attachment { id, name, media_type, size, sha256: sha256(&content), masked }, content)
    });
    let (attachment, content) = examined.await.map_err(io::Error::from)?;

    let mut db = app.store.write(&person.tenant).await?;
    match db.find_attachment(&attachment.id).await? {
        None => db.add_attachment(&attachment, content).await?,
        Some(same) if same == attachment => {}
        Some(other) => return Err(Error::Conflict(say::attachment_id_taken(&other.id))),
    }
    db.commit().await?;
    Ok(attachment)
}
