//! A response whose start can be looked at before the rest is streamed.

use std::mem;
use std::time::Duration;

use futures_util::{Stream, stream};
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Response, StatusCode};
use tokio::time::timeout;

use super::broken;
use crate::{Error, mp3};

pub(super) const MP3: &str = "audio/mpeg";
/// Ten times what a piece needs.
const MAX_BYTES: usize = 16 << 20;
const SIGNATURE_BYTES: usize = 10;

pub(super) struct Download {
    response: Response,
    /// What has come and has not been passed on.
    held: Vec<u8>,
    received: usize,
    patience: Duration,
}

impl Download {
    pub(super) async fn begin(request: RequestBuilder, patience: Duration) -> Result<Self, Error> {
        let response = timeout(patience, request.send()).await.map_err(|_| Error::Timeout(patience))?;
        let mut download =
            Self { response: response.map_err(broken)?, held: Vec::new(), received: 0, patience };
        download.start(SIGNATURE_BYTES).await?;
        Ok(download)
    }

    pub(super) fn status(&self) -> StatusCode {
        self.response.status()
    }

    /// A store may not know what it holds, so the start counts too.
    pub(super) fn is_audio(&self) -> bool {
        !self.held.is_empty() && (self.declared_audio_type().is_some() || mp3::is_start(&self.held))
    }

    pub(super) fn media_type(&self) -> &str {
        self.declared_audio_type().unwrap_or(MP3)
    }

    /// At least `length` bytes, if there are as many.
    pub(super) async fn start(&mut self, length: usize) -> Result<&[u8], Error> {
        while self.held.len() < length && self.receive().await? {}
        Ok(&self.held)
    }

    pub(super) async fn make_joinable(&mut self) -> Result<(), Error> {
        if self.media_type() != MP3 && !mp3::is_start(&self.held) {
            return Err(Error::Provider("its pieces are not MP3, so they cannot be joined".to_owned()));
        }
        let sound = mp3::sound_start(self.start(mp3::preface_bound(&self.held)).await?);
        self.held.drain(..sound);
        Ok(())
    }

    pub(super) fn chunks(self) -> impl Stream<Item = Result<Vec<u8>, Error>> {
        stream::try_unfold(self, |mut download| async move {
            let has_more = !download.start(1).await?.is_empty();
            Ok(has_more.then(|| (mem::take(&mut download.held), download)))
        })
    }

    fn declared_audio_type(&self) -> Option<&str> {
        let declared = self.response.headers().get(CONTENT_TYPE)?.to_str().ok()?;
        declared.starts_with("audio/").then_some(declared)
    }

    /// False at the end.
    async fn receive(&mut self) -> Result<bool, Error> {
        let chunk = timeout(self.patience, self.response.chunk()).await;
        let Some(chunk) = chunk.map_err(|_| Error::Timeout(self.patience))?.map_err(broken)? else {
            return Ok(false);
        };
        self.received += chunk.len();
        if self.received > MAX_BYTES {
            return Err(Error::Provider(format!("it sent more than {} MiB", MAX_BYTES >> 20)));
        }
        self.held.extend(chunk);
        Ok(true)
    }
}
