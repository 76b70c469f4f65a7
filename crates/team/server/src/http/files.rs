//! Attachments, and the page's own files.

use axum::extract::{Path, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{Method, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, body};
use kingsentry_messages::call::verbatim;
use kingsentry_messages::refusal as say;
use kingsentry_protocol::Attachment;
use kingsentry_web::{CONTENT_SECURITY_POLICY, TEAM};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::caller::identify;
use crate::api::Upload;
use crate::error::{Error, Result};
use crate::rules::media;
use crate::service::{App, ComputerCaller, Person, attachments};

pub(super) async fn upload(State(app): State<App>, request: Request) -> Result<Json<Attachment>> {
    let (head, body) = request.into_parts();
    let person = identify(&app, &head).await?;
    let Query(Upload { id, name }) =
        Query::try_from_uri(&head.uri).map_err(|error| Error::Invalid(verbatim(error.body_text())))?;
    let name = media::file_name(&name)?;
    let content = body::to_bytes(body, Attachment::MAX_BYTES).await.map_err(|_| media::too_large(&name))?;
    attachments::add(&app, &person, id, name, content.into()).await.map(Json)
}

/// Only images are shown. Anything else is a download, so that an attached page never runs here.
pub(super) async fn download(
    State(app): State<App>,
    Path(id): Path<String>,
    head: Parts,
) -> Result<Response> {
    let tenant = match identify::<ComputerCaller>(&app, &head).await {
        Err(Error::Unauthorized(_)) => identify::<Person>(&app, &head).await?.tenant,
        caller => caller?.tenant,
    };
    let (attachment, content) = app.store.read(&tenant).await?.attachment_with_content(&id.parse()?).await?;
    let name = utf8_percent_encode(&attachment.name, NON_ALPHANUMERIC).to_string();
    let (media_type, disposition) = if attachment.is_image() {
        (attachment.media_type.as_str(), "inline")
    } else {
        ("application/octet-stream", "attachment")
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_DISPOSITION, &format!("{disposition}; filename*=UTF-8''{name}")),
        (header::CACHE_CONTROL, "private, max-age=86400"),
    ];
    Ok((headers, content).into_response())
}

pub(super) async fn page(method: Method, uri: Uri) -> Result<Response> {
    let asset = TEAM.asset(uri.path()).filter(|_| matches!(method, Method::GET | Method::HEAD));
    let asset = asset.ok_or_else(|| Error::NotFound(say::route(uri.path())))?;
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, asset.cache_control()),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    ];
    Ok((headers, asset.body).into_response())
}
