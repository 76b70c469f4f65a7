//! The state of the guard itself, and trying a command.

use std::path::{Path, PathBuf};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::Timestamp;
use kingsentry_hosts::{Host, Readiness, Status};
use kingsentry_index::{Filter, SessionFilter};
use kingsentry_journal::Record;
use kingsentry_judge::{Action, all_rules};
use kingsentry_messages::{explain as say, title};

use super::Answer;
use crate::api::{Effect, Explanation, Failure, GuardStatus, Health, HookHealth, Hooks, Trial};
use crate::error::ApiError;
use crate::request::{Body, Speaks};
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
pub(crate) async fn status(State(gateway): State<Shared>, Speaks(language): Speaks) -> Answer<GuardStatus> {
    blocking(&gateway, move |gateway| {
        let home = gateway.guard.home();
        let loaded = home.policy(home.user());
        Ok(Json(GuardStatus {
            version: VERSION,
            paused_until: home.paused().map(|pause| pause.until),
            observes_only: loaded.policy.observes_only(),
            preset: loaded.policy.preset().name(),
            policy_problems: loaded.problems.iter().map(|problem| language.display(problem)).collect(),
            home: home.user().display().to_string(),
            watched: home.approvals().watcher().is_some(),
            rule_titles: all_rules()
                .map(|rule| (rule.id.to_owned(), title::of(rule.id).render(language)))
                .collect(),
        }))
    })
    .await
}

/// Each coding CLI's hooks, and when they last called in.
#[utoipa::path(
    get, path = "/report/hooks",
    responses((status = 200, body = Hooks), (status = "default", body = Failure))
)]
pub(crate) async fn hooks(State(gateway): State<Shared>, Speaks(language): Speaks) -> Answer<Hooks> {
    let check = |gateway: &Shared| Ok(Readiness::of_each(&Host::ALL, gateway.guard.home().user(), None));
    let hosts = blocking(&gateway, check).await?;
    query(&gateway, move |index, gateway| {
        let health = |Readiness { host, status, summary, checks, problems, next_step, .. }| {
            let framework = host.framework().to_owned();
            Ok(HookHealth {
                last_seen_at: index
                    .last_time(&Filter { host: Some(framework.clone()), ..Filter::default() })?,
                framework,
                title: host.profile().title.to_owned(),
                ready: status == Status::Ready,
                hooks_installed: checks.managed_entries_present,
                cli_on_path: checks.cli_on_path,
                has_been_used: host.folder(gateway.guard.home().user()).exists(),
                config_path: checks.config_path,
                summary: summary.render(language),
                warnings: problems.iter().map(|problem| problem.cause.render(language)).collect(),
                next_step: next_step.render(language),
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
pub(crate) async fn explain(
    State(gateway): State<Shared>,
    Speaks(language): Speaks,
    Body(trial): Body<Trial>,
) -> Answer<Explanation> {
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
            .ok_or_else(|| ApiError::bad_request(say::not_a_directory(named.display()).render(language)))?;
        let loaded = home.policy(&directory);
        let judgement = gateway.guard.explain(vec![action], &directory, &loaded.policy);
        let judgement = judgement.map_err(|fault| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, fault))?;
        let (verdict, risk_level, reason) =
            (judgement.verdict(), judgement.risk(), judgement.reason_in(language));
        let preview = gateway.guard.preview(&judgement, &loaded.policy);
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
            effects: Effect::list(&shown.effects, language),
            preview,
            problems: loaded.problems.iter().map(|problem| language.display(problem)).collect(),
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
