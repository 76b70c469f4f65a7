//! Attachments are in the database, so that every replica has them.

use jiff::SignedDuration;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::{Attachment, AttachmentId};

use super::sql::{Argument, args, json};
use super::{Reader, Writer};
use crate::error::{Error, Result};

/// How long an upload waits for its message.
const UNSENT_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Reader {
    pub(crate) async fn find_attachment(&mut self, id: &AttachmentId) -> Result<Option<Attachment>> {
        self.record("SELECT body FROM attachments WHERE tenant = $1 AND id = $2", args![id]).await
    }

    pub(crate) async fn attachment_with_content(
        &mut self,
        id: &AttachmentId,
    ) -> Result<(Attachment, Vec<u8>)> {
        let rows = self
            .scan("SELECT body, content FROM attachments WHERE tenant = $1 AND id = $2", args![id])
            .await?;
        let row = rows.first().ok_or_else(|| missing(id))?;
        Ok((row.record(0)?, row.get(1)?))
    }
}

impl Writer {
    pub(crate) async fn add_attachment(&mut self, attachment: &Attachment, content: Vec<u8>) -> Result<()> {
        let now = self.now;
        let abandoned = "DELETE FROM attachments WHERE tenant = $1
            AND id IN (SELECT id FROM unsent_attachments WHERE tenant = $1 AND made_at < $2)";
        for sql in [abandoned, "DELETE FROM unsent_attachments WHERE tenant = $1 AND made_at < $2"] {
            self.execute(sql, args![now - UNSENT_LIFE]).await?;
        }
        self.execute("INSERT INTO unsent_attachments VALUES ($1, $2, $3)", args![&attachment.id, now])
            .await?;
        let arguments = args![&attachment.id, json(attachment)?, Argument::Bytes(content)];
        self.execute("INSERT INTO attachments VALUES ($1, $2, $3, $4)", arguments).await
    }

    /// From now on it is kept for good.
    pub(crate) async fn attach(&mut self, id: &AttachmentId) -> Result<Attachment> {
        self.execute("DELETE FROM unsent_attachments WHERE tenant = $1 AND id = $2", args![id]).await?;
        self.find_attachment(id).await?.ok_or_else(|| missing(id))
    }
}

fn missing(id: &AttachmentId) -> Error {
    Error::NotFound(say::attachment(id))
}
