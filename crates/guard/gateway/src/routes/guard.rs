//! The state of the guard itself, and trying a command.

use std::path::{Path, PathBuf};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use kingsentry_hosts::{Host, Readiness, Status};
use kingsentry_index::{Filter, SessionFilter};
use kingsentry_journal::Record;
use kingsentry_judge::Action;

use super::Answer;
use crate::api::{Explanation, Failure, GuardStatus, Health, HookHealth, Hooks, Trial};
use crate::error::ApiError;
use crate::request::Body;
use crate::server::Shared;
use crate::store::{blocking, query};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Needs no token.
#[utoipa::path(
    get, path = "/health", security(()),
    responses((status = 200, body = Health), (status = "default", body = Failure))
)]
pub(crate) async fn health(State(gateway): State<Shared>) -> Answer<Health> {
    let counts = query(&gateway, |index, _| Ok(index.count(&super::counts::by_agents(None))?)).await?;
    Ok(Json(Health {
        status: "healthy",
        version: VERSION,
        uptime_seconds: Timestamp::now().duration_since(gateway.started).as_secs_f64(),
        trajectory_count: counts.iter().map(|(_, count)| count).sum(),
        trajectory_backend: "sqlite",
        rpc_version: "sync_decision.1.0",
        auth_enabled: true,
    }))
}

/// Whether verdicts are enforced, and under which policy.
#[utoipa::path(
    get, path = "/report/status",
    responses((status = 200, body = GuardStatus), (status = "default", body = Failure))
)]
pub(crate) async fn status(State(gateway): State<Shared>) -> Answer<GuardStatus> {
    blocking(&gateway, |gateway| {
        let home = gateway.guard.home();
        let loaded = home.policy(home.user());
        Ok(Json(GuardStatus {
            version: VERSION,
            paused_until: home.paused().map(|pause| pause.until),
            observes_only: loaded.policy.observes_only(),
            preset: loaded.policy.preset().name(),
            policy_problems: loaded.problems.iter().map(ToString::to_string).collect(),
            home: home.user().display().to_string(),
            watched: home.approvals().watcher().is_some(),
        }))
    })
    .await
}

/// Each coding CLI's hooks, and when they last called in.
#[utoipa::path(
    get, path = "/report/hooks",
    responses((status = 200, body = Hooks), (status = "default", body = Failure))
)]
pub(crate) async fn hooks(State(gateway): State<Shared>) -> Answer<Hooks> {
    let check = |gateway: &Shared| Ok(Readiness::of_each(&Host::ALL, gateway.guard.home().user(), None));
    let hosts = blocking(&gateway, check).await?;
    query(&gateway, |index, _| {
        let health = |Readiness { host, status, summary, checks, warnings, next_step, .. }| {
            let framework = host.framework().to_owned();
            Ok(HookHealth {
                last_seen_at: index
                    .last_time(&Filter { host: Some(framework.clone()), ..Filter::default() })?,
                framework,
                title: host.profile().title.to_owned(),
                ready: status == Status::Ready,
                hooks_installed: checks.managed_entries_present,
                cli_on_path: checks.cli_on_path,
                config_path: checks.config_path,
                summary,
                warnings,
                next_step,
            })
        };
        Ok(Json(Hooks { hooks: hosts.into_iter().map(health).collect::<Result<_, ApiError>>()? }))
    })
    .await
}

/// Judges a command without running or recording it.
#[utoipa::path(
    post, path = "/explain", request_body = Trial,
    responses((status = 200, body = Explanation), (status = "default", body = Failure))
)]
pub(crate) async fn explain(State(gateway): State<Shared>, Body(trial): Body<Trial>) -> Answer<Explanation> {
    let named = match trial.directory.filter(|directory| !directory.trim().is_empty()) {
        Some(directory) => PathBuf::from(directory.trim()),
        None => last_directory(&gateway).await?,
    };
    let action = match trial.prompt {
        Some(true) => Action::Prompt { text: trial.command },
        _ => Action::Shell { command: trial.command, directory: None },
    };
    blocking(&gateway, move |gateway| {
        let home = gateway.guard.home();
        let directory = home.user().join(named.strip_prefix("~").unwrap_or(&named)).canonicalize().ok();
        let directory = directory
            .filter(|directory| directory.is_dir())
            .ok_or_else(|| ApiError::bad_request(format!("{} is not a directory", named.display())))?;
        let loaded = home.policy(&directory);
        let judgement = gateway.guard.explain(vec![action], &directory, &loaded.policy);
        let judgement = judgement.map_err(|fault| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, fault))?;
        let (verdict, risk_level, reason) = (judgement.verdict(), judgement.risk(), judgement.reason());
        let effects = judgement.effects(kingsentry_journal::MAX_LISTED);
        let command = judgement.rewrite.map(|rewrite| rewrite.command);
        // Only to have it redacted and bounded as a record would be.
        let shown = Record { reason, command, effects, ..Record::own("Explain") }.seal();
        Ok(Json(Explanation {
            directory: directory.display().to_string(),
            verdict,
            risk_level,
            reason: shown.reason.clone(),
            rewrite: shown.command.clone(),
            effects: shown.effects.iter().cloned().map(Into::into).collect(),
            problems: loaded.problems.iter().map(ToString::to_string).collect(),
        }))
    })
    .await
}

async fn last_directory(gateway: &Shared) -> Result<PathBuf, ApiError> {
    query(gateway, |index, _| {
        let last = index.sessions(&SessionFilter { limit: 1, ..SessionFilter::default() })?.pop();
        let directory =
            last.map(|session| session.directory).filter(|directory| Path::new(directory).is_dir());
        Ok(directory.as_deref().unwrap_or("~").into())
    })
    .await
}
