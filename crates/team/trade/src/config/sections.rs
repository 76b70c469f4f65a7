//! The config file's shape and defaults.

use std::collections::BTreeMap;
use std::time::Duration;

use kingsentry_files::json::Version;
use kingsentry_protocol::Engine;
use serde::Deserialize;

use super::values::{
    Backend, ByRule, Disabled, Endpoint, Number, Symbol, Threshold, Timeout, Unknown, Watchlist, Whole, Word,
    is_comment,
};

/// An object whose keys all have defaults, and which keeps the names of its unknown keys.
macro_rules! section {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $reach:vis $key:ident: $kind:ty = $default:expr),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Deserialize)]
        #[serde(default, expecting = "an object")]
        pub(crate) struct $name {
            $($(#[$about])* $reach $key: $kind,)*
            #[serde(flatten)]
            pub(super) unknown: Unknown,
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* unknown: Unknown::new() }
            }
        }
    };
}

section!(File {
    #[serde(rename = "format")]
    _format: Version = Version,
    pub(super) alerts: Alerts = Alerts::default(),
    pub(super) briefing: Briefing = Briefing::default(),
    pub(super) stocks: Stocks = Stocks::default(),
    pub(super) treasury: Treasury = Treasury::default(),
    pub(super) telegram: Telegram = Telegram::default(),
    pub(super) llm: Llm = Llm::default(),
    pub(super) data_sources: DataSources = DataSources::default(),
    pub(super) endpoints: Endpoints = Endpoints::default(),
});

section!(Alerts {
    /// Without it, every rule.
    pub(super) enabled: Option<Vec<String>> = None,
    pub(super) poll_seconds: Number<1, 86_400> = Number(120.0),
    pub(crate) rule_stagger_ms: Number<0, 3_600_000> = Number(1000.0),
    pub(super) tick_timeout_ms: Option<Timeout> = None,
    pub(super) confluence: Confluence = Confluence::default(),
    /// Older spellings, which `confluence` overrides.
    pub(super) confluence_enabled: bool = true,
    pub(super) confluence_window_seconds: Number<0, 86_400> = Number(900.0),
    pub(crate) regime_cap: bool = true,
    pub(super) cooldowns: ByRule<Number<0, 31_536_000>> = ByRule(BTreeMap::new()),
    pub(super) daily_caps: ByRule<Whole<0, 10_000>> = ByRule(BTreeMap::new()),
    pub(crate) llm_advice: bool = false,
    pub(super) programs: ByRule<Program> = ByRule(BTreeMap::new()),
});

section!(Confluence {
    pub(super) enabled: Option<bool> = None,
    pub(super) window_seconds: Option<Number<0, 86_400>> = None,
});

section!(Program {
    pub(super) command: Vec<String> = Vec::new(),
    pub(super) label: Option<String> = None,
    pub(super) timeout_ms: Option<Timeout> = None,
});

section!(Briefing {
    /// Without it, every section.
    pub(super) enabled: Option<Vec<String>> = None,
    pub(crate) schedule_hour: Whole<0, 23> = Whole(5),
    pub(crate) hours_lookback: Whole<1, 720> = Whole(24),
    pub(crate) llm_summarize: bool = true,
    pub(crate) daily_summary: bool = true,
    pub(crate) push_telegram: bool = false,
});

section!(Stocks {
    pub(crate) watchlist: Watchlist = Watchlist::of(&[
        ("CRCL", "Circle"),
        ("PDD", "PDD Holdings"),
        ("GLD", "Gold ETF"),
        ("01810", "Xiaomi"),
        ("SH000001", "Shanghai Composite"),
        ("SZ399001", "Shenzhen Component"),
        ("RKLB", "Rocket Lab"),
        ("PLTR", "Palantir"),
        ("SMCI", "Super Micro"),
        ("TSLA", "Tesla"),
        ("NVDA", "Nvidia"),
        ("AAPL", "Apple"),
    ]),
});

section!(Treasury {
    pub(crate) price_watchlist: Watchlist = Watchlist::of(&[("TLT", "20+ year Treasury ETF")]),
    pub(crate) yield_watchlist: Watchlist = Watchlist::of(&[("^TYX", "30-year yield"), ("^TNX", "10-year yield")]),
    pub(crate) price_drop_warning_pct: Threshold = Threshold(1.0),
    pub(crate) price_drop_critical_pct: Threshold = Threshold(2.0),
    pub(crate) yield_rise_warning_bps: Threshold = Threshold(5.0),
    pub(crate) yield_rise_critical_bps: Threshold = Threshold(10.0),
    pub(crate) yield_high_lookback_years: Whole<1, 10> = Whole(5),
    pub(crate) yield_near_high_bps: Number<0, 1000> = Number(5.0),
});

section!(Telegram {
    pub(super) bot_token: Word = Word(None),
    pub(super) push_chat_id: Word = Word(None),
    pub(crate) timeout_ms: Timeout = Number(15_000.0),
});

section!(Llm {
    default_backend: Backend = Backend(None),
    /// An older spelling of `default_backend`.
    provider: Backend = Backend(None),
    disabled_backends: Vec<Disabled> = Vec::new(),
    claude_model: Option<String> = None,
    codex_model: Option<String> = None,
    grok_model: Option<String> = None,
    pub(super) agent_tasks: Tasks = Tasks::default(),
});

section!(Tasks {
    pub(super) panews: TaskSettings = TaskSettings::default(),
    pub(super) brief: TaskSettings = TaskSettings::default(),
    pub(super) advice: TaskSettings = TaskSettings::default(),
});

section!(TaskSettings { backend: Backend = Backend(None), timeout_ms: Timeout = Number(90_000.0) });

section!(DataSources {
    pub(super) market: MarketSource = MarketSource::default(),
});

section!(MarketSource {
    pub(super) instruments: Vec<Symbol> = ["BTC-USDT", "ETH-USDT", "SOL-USDT"].map(|id| Symbol(id.into())).into(),
});

section!(Endpoints {
    pub(crate) yahoo: Endpoint = Endpoint("https://query1.finance.yahoo.com".into()),
    pub(crate) panews: Endpoint = Endpoint("https://universal-api.panewslab.com".into()),
    pub(crate) okx: Endpoint = Endpoint("https://openapi.okx.com".into()),
    pub(crate) telegram: Endpoint = Endpoint("https://api.telegram.org".into()),
});

/// What an engine is asked to do.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Task {
    Panews,
    Brief,
    Advice,
}

impl Llm {
    pub(crate) fn allows(&self, engine: Engine) -> bool {
        self.disabled_backends.iter().all(|disabled| disabled.0 != engine)
    }

    pub(crate) fn engine_for(&self, task: Task) -> Engine {
        self.settings(task).backend.0.or(self.default_backend.0).or(self.provider.0).unwrap_or(Engine::Codex)
    }

    pub(crate) fn time_for(&self, task: Task) -> Duration {
        self.settings(task).timeout_ms.millis()
    }

    pub(crate) fn model(&self, engine: Engine) -> Option<&str> {
        let model = match engine {
            Engine::Claude => &self.claude_model,
            Engine::Codex => &self.codex_model,
            Engine::Grok => &self.grok_model,
            _ => &None,
        };
        model.as_deref().map(str::trim).filter(|model| !model.is_empty())
    }

    fn settings(&self, task: Task) -> &TaskSettings {
        match task {
            Task::Panews => &self.agent_tasks.panews,
            Task::Brief => &self.agent_tasks.brief,
            Task::Advice => &self.agent_tasks.advice,
        }
    }
}

impl File {
    /// Each as its whole path.
    pub(super) fn unknown_keys(&self) -> Vec<String> {
        let (tasks, sources) = (&self.llm.agent_tasks, &self.data_sources);
        let sections = [
            ("", &self.unknown),
            ("alerts.", &self.alerts.unknown),
            ("alerts.confluence.", &self.alerts.confluence.unknown),
            ("briefing.", &self.briefing.unknown),
            ("stocks.", &self.stocks.unknown),
            ("treasury.", &self.treasury.unknown),
            ("telegram.", &self.telegram.unknown),
            ("llm.", &self.llm.unknown),
            ("llm.agent_tasks.", &tasks.unknown),
            ("llm.agent_tasks.panews.", &tasks.panews.unknown),
            ("llm.agent_tasks.brief.", &tasks.brief.unknown),
            ("llm.agent_tasks.advice.", &tasks.advice.unknown),
            ("data_sources.", &sources.unknown),
            ("data_sources.market.", &sources.market.unknown),
            ("endpoints.", &self.endpoints.unknown),
        ];
        let programs = self.alerts.programs.0.iter();
        let programs = programs.map(|(id, program)| (format!("alerts.programs.{id}."), &program.unknown));
        let sections = sections.into_iter().map(|(path, keys)| (path.to_owned(), keys)).chain(programs);
        let keys = sections.flat_map(|(path, keys)| {
            keys.keys().filter(|key| !is_comment(key)).map(move |key| format!("{path}{key}"))
        });
        keys.collect()
    }
}
