//! What this computer tells the server about itself: its engines and its folders.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use futures_util::future::join_all;
use kingsentry_engines::{Environment, check_login, detect};
use kingsentry_messages::{Message, computer, turn as say};
use kingsentry_protocol::{
    AgentId, ComputerStatus, Engine, EngineStatus, Failure, FailureCategory, Translations, Workspace,
};
use tokio::sync::watch;
use tracing::warn;

use crate::{Settings, VERSION};

const MAX_SKILL_WARNINGS: usize = 50;

#[derive(Debug)]
pub(crate) struct Offer {
    status: watch::Sender<ComputerStatus>,
    environment: Environment,
    setting_warnings: Vec<Message>,
    /// Those about the shared skills, and those about each agent's.
    skill_warnings: Mutex<BTreeMap<Option<AgentId>, Vec<Message>>>,
}

impl Offer {
    pub(crate) async fn survey(settings: &Settings) -> Self {
        let engines = join_all(Engine::ALL.map(|engine| examine(engine, &settings.environment))).await;
        let workspaces = settings.workspaces.iter().map(|folder| Workspace {
            path: folder.to_string_lossy().into_owned(),
            is_repository: folder.ancestors().any(|folder| folder.join(".git").exists()),
        });
        let mut zh = Translations::default();
        let status = ComputerStatus {
            host_name: host_name(),
            version: VERSION.to_owned(),
            default_engine: settings.engine.or_else(|| best(&engines)),
            engines,
            workspaces: workspaces.collect(),
            warnings: settings.warnings.iter().map(|warning| zh.add(warning)).collect(),
            zh,
            token_budget: settings.token_budget,
            backoff_ms: settings.backoff_ms,
            agent_workspace_root: settings
                .workspace_root
                .as_ref()
                .map(|root| root.to_string_lossy().into_owned()),
        };
        Self {
            status: watch::Sender::new(status),
            environment: settings.environment.clone(),
            setting_warnings: settings.warnings.clone(),
            skill_warnings: Mutex::default(),
        }
    }

    pub(crate) fn watch(&self) -> watch::Receiver<ComputerStatus> {
        self.status.subscribe()
    }

    /// Finds the engines that have been installed since the last look.
    pub(crate) async fn look_again(&self) {
        let mut engines = self.status.borrow().engines.clone();
        engines.retain(|engine| !engine.installed);
        for found in join_all(engines.iter().map(|missing| examine(missing.engine, &self.environment))).await
        {
            self.update(found.engine, |status| *status = found);
        }
    }

    /// The engine for an agent that names `wanted`.
    pub(crate) async fn engine(&self, wanted: Option<Engine>) -> Result<Engine, Failure> {
        let chosen = || wanted.or(self.status.borrow().default_engine);
        if chosen().is_none() {
            self.look_again().await;
        }
        chosen().ok_or_else(|| {
            let status = self.status.borrow();
            let steps = status
                .engines
                .iter()
                .filter_map(|engine| Some((engine.engine, engine.advice.as_ref()?.actions().next()?)));
            Failure::new(FailureCategory::MissingEngine, &say::no_cli())
                .advising(steps.map(|(engine, step)| say::for_engine(engine.name(), step)))
        })
    }

    /// Keeps the status panel in step with how the engine's last turn went.
    pub(crate) fn note(&self, engine: Engine, failure: Option<&Failure>) {
        use FailureCategory::{Auth, MissingEngine};
        if failure.is_none_or(|failure| {
            matches!(failure.category, Auth | MissingEngine) || failure.category.is_temporary()
        }) {
            self.update(engine, |status| {
                status.installed = failure.is_none_or(|failure| failure.category != MissingEngine);
                status.advice = failure.cloned();
            });
        }
    }

    /// Replaces the warnings about `agent`'s skills, or the shared ones, and logs those that are new.
    pub(crate) fn warn_of_skills(&self, agent: Option<&AgentId>, warnings: Vec<Message>) {
        let mut known = self.skill_warnings.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known.entry(agent.cloned()).or_default();
        for warning in warnings.iter().filter(|warning| !earlier.contains(warning)) {
            warn!("{warning}");
        }
        *earlier = warnings;
        let mut all = known.values().flatten().cloned();
        let mut shown = self.setting_warnings.clone();
        shown.extend(all.by_ref().take(MAX_SKILL_WARNINGS));
        shown.extend(all.next().map(|_| computer::more_warnings()));
        let mut zh = Translations::default();
        let shown = shown.iter().map(|warning| zh.add(warning)).collect();
        self.status.send_if_modified(|status| {
            status.zh = zh;
            std::mem::replace(&mut status.warnings, shown) != status.warnings
        });
    }

    fn update(&self, engine: Engine, change: impl FnOnce(&mut EngineStatus)) {
        self.status.send_if_modified(|status| {
            let before = status.clone();
            status.engines.iter_mut().find(|status| status.engine == engine).map(change);
            status.default_engine = status.default_engine.or_else(|| best(&status.engines));
            *status != before
        });
    }
}

async fn examine(engine: Engine, environment: &Environment) -> EngineStatus {
    let (mut status, login) = tokio::join!(detect(engine, environment), check_login(engine, environment));
    status.advice = status.advice.or(login.err().filter(|failure| failure.category == FailureCategory::Auth));
    status
}

/// The first that is ready, or else the first that is installed.
fn best(engines: &[EngineStatus]) -> Option<Engine> {
    engines
        .iter()
        .filter(|engine| engine.installed)
        .min_by_key(|engine| engine.advice.is_some())
        .map(|engine| engine.engine)
}

pub fn host_name() -> String {
    nix::unistd::gethostname().map(|name| name.to_string_lossy().into_owned()).unwrap_or_default()
}
