//! The installed coding CLIs, as the trade runtime's analyst.

use std::path::PathBuf;

use anyhow::Result;
use futures_util::future::LocalBoxFuture;
use kingsentry_computer::Settings;
use kingsentry_computer::consult::{ConsultError, Consultant};
use kingsentry_engines::{Prompt, Schema, TurnError};
use kingsentry_trade::{Analyst, NoAnswer, Question};
use serde_json::Value;

pub(super) struct Engines {
    settings: Settings,
    scratch: PathBuf,
}

impl Engines {
    pub(super) fn new(scratch: PathBuf) -> Result<Self> {
        Ok(Self { settings: Settings::from_environment(None)?, scratch })
    }
}

impl Analyst for Engines {
    fn ask<'a>(&'a self, question: Question<'a>) -> LocalBoxFuture<'a, Result<Value, NoAnswer>> {
        let Question { engine, model, role, text, schema } = question;
        Box::pin(async move {
            let schema = schema.cloned().map(Schema::new).transpose();
            let schema = schema.map_err(|error| NoAnswer::Failed(error.to_string()))?;
            let prompt = Prompt { schema, ..Prompt::text(text) };
            match (Consultant { engine, model, role }).ask(&prompt, &self.scratch, &self.settings).await {
                Ok(reply) => Ok(reply.structured.unwrap_or(reply.text.into())),
                Err(ConsultError::Missing) => Err(NoAnswer::NoEngine),
                Err(ConsultError::Withheld) => Err(NoAnswer::Withheld),
                Err(ConsultError::Turn(TurnError::Failed(failure))) => Err(NoAnswer::Failed(
                    [Some(failure.summary), failure.detail]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join(" "),
                )),
                Err(error) => Err(NoAnswer::Failed(error.to_string())),
            }
        })
    }
}
