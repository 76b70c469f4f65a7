//! Questions to a local engine: the first of those installed that answers.

use std::cell::RefCell;
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use kingsentry_protocol::Engine;
use serde_json::Value;
use tokio::time::timeout;

use crate::Watch;
use crate::clock::Backoff;
use crate::config::{Config, Task};
use crate::text::plain;

/// In the order in which they stand in for the chosen one. Kimi Code cannot run without tools.
pub(crate) const ENGINES: [Engine; 3] = [Engine::Grok, Engine::Claude, Engine::Codex];
const LONGEST_BACKOFF: Duration = Duration::from_mins(30);

/// Runs engines. A question holds strangers' text, so it must run with every tool refused.
pub trait Analyst {
    /// The answer fits the question's schema, or is a string if there is none. Dropping the future
    /// ends the engine.
    fn ask<'a>(&'a self, question: Question<'a>) -> LocalBoxFuture<'a, Result<Value, NoAnswer>>;
}

#[derive(Debug, Clone, Copy)]
pub struct Question<'a> {
    pub engine: Engine,
    pub model: Option<&'a str>,
    pub role: &'a str,
    pub text: &'a str,
    pub schema: Option<&'a Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoAnswer {
    #[error("no engine is installed")]
    NoEngine,
    #[error("the guard kept the text from the engine")]
    Withheld,
    #[error("{0}")]
    Failed(String),
}

/// An engine, which is left alone for a while after it has failed.
pub(crate) struct Candidate {
    engine: Engine,
    backoff: Backoff,
    last_failure: RefCell<String>,
}

impl Candidate {
    pub(crate) fn all(config: &Config) -> Vec<Self> {
        let enabled = ENGINES.into_iter().filter(|engine| config.llm.allows(*engine));
        let candidate = |engine| Self {
            engine,
            backoff: Backoff::new(config.poll() * 2, LONGEST_BACKOFF),
            last_failure: RefCell::default(),
        };
        enabled.map(candidate).collect()
    }
}

impl Watch {
    pub(crate) async fn consult(
        &self,
        task: Task,
        role: &str,
        text: &str,
        schema: Option<&Value>,
    ) -> Result<Value, NoAnswer> {
        let (llm, mut failures) = (&self.config.llm, Vec::new());
        let mut candidates: Vec<_> = self.candidates.iter().collect();
        candidates.sort_by_key(|candidate| candidate.engine != llm.engine_for(task));
        for &Candidate { engine, ref backoff, ref last_failure } in candidates {
            if backoff.left(self.clock.now()).is_none() {
                let (question, limit) =
                    (Question { engine, model: llm.model(engine), role, text, schema }, llm.time_for(task));
                let late = |_| Err(NoAnswer::Failed(format!("no answer within {limit:?}")));
                match timeout(limit, self.analyst.ask(question)).await.unwrap_or_else(late) {
                    Err(NoAnswer::NoEngine) => continue,
                    Err(NoAnswer::Failed(cause)) => {
                        backoff.fail(self.clock.now(), Duration::ZERO);
                        last_failure.replace(cause);
                    }
                    answer => {
                        backoff.succeed(self.clock.now());
                        return answer;
                    }
                }
            }
            failures.push(format!("{engine}: {}", last_failure.borrow()));
        }
        Err(if failures.is_empty() { NoAnswer::NoEngine } else { NoAnswer::Failed(failures.join("; ")) })
    }

    /// An answer in words, or `None` if there is no engine.
    pub(crate) async fn opinion(
        &self,
        task: Task,
        role: &str,
        text: &str,
        max: usize,
    ) -> Result<Option<String>, NoAnswer> {
        match self.consult(task, role, text, None).await {
            Ok(answer) => {
                Ok(answer.as_str().map(|words| plain(words, max)).filter(|words| !words.is_empty()))
            }
            Err(NoAnswer::NoEngine) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
