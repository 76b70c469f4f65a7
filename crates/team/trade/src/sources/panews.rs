//! The flashes of the crypto news site.

use jiff::Timestamp;
use serde_json::Value;

use super::{Fault, Service};
use crate::text::one_line;

const MAX_TITLE_CHARACTERS: usize = 300;
const MAX_SUMMARY_CHARACTERS: usize = 600;

pub(crate) struct Panews(pub(crate) Service);

/// Anyone may have written its text.
#[derive(Debug, Clone)]
pub(crate) struct Article {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) summary: String,
    pub(crate) published_at: Option<Timestamp>,
}

impl Panews {
    /// The most that one request gives.
    pub(crate) const MAX_ARTICLES: usize = 100;

    /// The newest first. One odd article does not spoil the others.
    pub(crate) async fn latest(&self, count: usize) -> Result<Vec<Article>, Fault> {
        let request = self.0.get("/articles", &[("type", "NEWS"), ("take", &count.to_string())]);
        let listed: Vec<Value> = self.0.fetch(request.header("PA-Accept-Language", "zh")).await?;
        let articles: Vec<_> = listed.iter().take(Self::MAX_ARTICLES).filter_map(article).collect();
        if articles.is_empty() && !listed.is_empty() {
            return Err(Fault::Lacks("articles with an id and a title"));
        }
        Ok(articles)
    }
}

fn article(listed: &Value) -> Option<Article> {
    let text = |name| listed.get(name).and_then(Value::as_str);
    let id = text("id").map(str::to_owned).or_else(|| Some(listed.get("id")?.as_u64()?.to_string()))?;
    Some(Article {
        id,
        title: Some(one_line(text("title")?, MAX_TITLE_CHARACTERS)).filter(|title| !title.is_empty())?,
        summary: one_line(text("desc").unwrap_or_default(), MAX_SUMMARY_CHARACTERS),
        published_at: text("publishedAt").and_then(|time| time.parse().ok()),
    })
}
