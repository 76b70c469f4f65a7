//! `xai/grok-tts` through Cloudflare's `/ai/run`, which answers with a link to the audio.

mod answer;
mod download;

use std::error::Error as _;
use std::iter;
use std::time::Duration;

use download::Download;
use futures_util::{StreamExt as _, TryStreamExt as _, stream};
use reqwest::header::{AUTHORIZATION, HeaderMap};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use serde::Serialize;
use serde_json::json;

use crate::error::quoted;
use crate::script::Script;
use crate::{Audio, Error};

const MODEL: &str = "xai/grok-tts";
const PIECES_AT_ONCE: usize = 3;
const MAX_ANSWER_BYTES: usize = 64 << 10;

#[derive(Debug, Clone)]
pub(crate) struct Service {
    address: Url,
    /// With the token, for `address` alone.
    headers: HeaderMap,
    /// Follows no redirect, which would take the text elsewhere.
    api: Client,
    links: Client,
    patience: Duration,
}

/// The model refuses fields that it does not know, and nulls.
#[derive(Serialize)]
struct Input<'a> {
    text: &'a str,
    language: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    voice_id: Option<&'a str>,
}

impl Service {
    pub(crate) fn new(
        address: Url,
        headers: HeaderMap,
        is_local: bool,
        patience: Duration,
    ) -> reqwest::Result<Self> {
        let client = |redirects| {
            let client = Client::builder().redirect(redirects).referer(false);
            if is_local { client.no_proxy() } else { client }.build()
        };
        let (api, links) = (client(Policy::none())?, client(Policy::default())?);
        Ok(Self { address, headers, api, links, patience })
    }

    /// Every piece is seen to be audio before any is passed on.
    pub(crate) async fn speak(&self, script: &Script<'_>) -> Result<Audio, Error> {
        let input = |text| Input { text, language: script.language, voice_id: script.voice };
        let runs: Vec<_> = script.pieces.iter().map(|piece| self.run(input(piece))).collect();
        let mut downloads: Vec<_> = stream::iter(runs).buffered(PIECES_AT_ONCE).try_collect().await?;

        let media_type = if let [only] = downloads.as_slice() {
            only.media_type().to_owned()
        } else {
            for download in &mut downloads {
                download.make_joinable().await?;
            }
            download::MP3.to_owned()
        };
        Ok(Audio { media_type, chunks: stream::iter(downloads).flat_map(Download::chunks).boxed() })
    }

    async fn run(&self, input: Input<'_>) -> Result<Download, Error> {
        let request = self.api.post(self.address.clone()).headers(self.headers.clone());
        let request = request.json(&json!({ "model": MODEL, "input": input }));
        let mut answer = Download::begin(request, self.patience).await?;
        let status = answer.status();
        if status.is_success() && answer.is_audio() {
            return Ok(answer);
        }
        let body = String::from_utf8_lossy(answer.start(MAX_ANSWER_BYTES).await?).into_owned();
        if !status.is_success() {
            return Err(Error::Refused {
                status: status.as_u16(),
                reason: self.quote(&answer::reason(&body)),
            });
        }
        let link = answer::link(&body).map_err(|cause| Error::Provider(self.quote(&cause)))?;

        let audio = Download::begin(self.links.get(link), self.patience).await?;
        match audio.status() {
            status if !status.is_success() => Err(Error::Provider(format!("its link answered {status}"))),
            _ if !audio.is_audio() => Err(Error::Provider("its link leads to something else".to_owned())),
            _ => Ok(audio),
        }
    }

    /// A proxy's complaint may repeat the request's headers.
    fn quote(&self, words: &str) -> String {
        let bearer = self.headers.get(AUTHORIZATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let token = bearer.as_deref().and_then(|bearer| bearer.strip_prefix("Bearer "));
        quoted(&token.map_or_else(|| words.to_owned(), |token| words.replace(token, "[token]")))
    }
}

/// Without the address, since a link's query is its key.
fn broken(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let root = iter::successors(error.source(), |cause| (*cause).source()).last();
    Error::Provider(root.map_or_else(|| error.to_string(), |root| format!("{error}: {root}")))
}
