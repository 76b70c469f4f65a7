//! `king-ai trade`.

mod engines;
mod report;
mod service;

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use clap::{Args, Subcommand, value_parser};
use kingsentry_computer::{Home, Log};
use kingsentry_service::Manager;
use kingsentry_trade::{
    CONFIG_VARIABLE, Config, DaemonLock, Files, Filter, Mode, Rule, Section, SystemClock, Viewer, Watch,
};
use tracing::info;

use self::engines::Engines;
use crate::{lifetime, output};

#[derive(Debug, Args)]
pub(crate) struct Trade {
    #[command(subcommand)]
    verb: Verb,
    /// The service manager, if not this system's own
    #[arg(long, global = true, hide = true, value_enum, default_value_t = Manager::NATIVE)]
    manager: Manager,
}

#[derive(Debug, Subcommand)]
enum Verb {
    /// Write a starter config
    Init,
    /// Check the rules and write the morning brief until stopped
    Daemon(Flags),
    /// Show the daemon, each source's health and the outbox
    Status,
    /// Print the end of the daemon's log
    Logs,
    /// Print a brief now
    Brief(Brief),
    /// List the rules, run one, or read their alerts
    #[command(subcommand)]
    Alert(AlertVerb),
    /// Show the pushes that Telegram has not accepted
    Outbox(Outbox),
    /// Start the daemon now and at every login
    InstallService {
        /// Send warnings, critical alerts and the brief to Telegram
        #[arg(long)]
        push_tg: bool,
    },
    /// Stop that service, and remove its file
    UninstallService,
    /// Start the service again, as after a change to the config
    RestartService,
}

#[derive(Debug, Clone, Copy, Args)]
struct Flags {
    /// Send warnings, critical alerts and the brief to Telegram
    #[arg(long)]
    push_tg: bool,
    /// Show what would happen; store and send nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Debug, Args)]
struct Brief {
    /// Some of market, stocks, treasury and news [default: briefing.enabled]
    #[arg(long, value_delimiter = ',')]
    sections: Vec<Section>,
    /// How far back the news goes [default: the config's, or 24]
    #[arg(long, value_parser = value_parser!(u32).range(1..=720))]
    hours: Option<u32>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Debug, Subcommand)]
enum AlertVerb {
    /// Show the rules and their limits
    List,
    /// Check one rule, enabled or not
    Run(Run),
    /// Print the latest alerts
    Log {
        /// How many
        #[arg(long, default_value_t = 20, value_parser = value_parser!(u8).range(1..=200))]
        limit: u8,
    },
}

#[derive(Debug, Args)]
struct Run {
    /// Its id or alias
    rule: String,
    /// Check once, and end
    #[arg(long, conflicts_with = "poll")]
    once: bool,
    /// The time between checks [default: the config's, or 120]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=86_400))]
    poll: Option<u64>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Debug, Args)]
struct Outbox {
    /// Send them now, also those that Telegram has refused
    #[arg(long, conflicts_with = "forget")]
    retry: bool,
    /// Give up those that Telegram has refused
    #[arg(long)]
    forget: bool,
}

/// The home, and the runtime's files in it.
struct Place {
    home: Home,
    files: Files,
}

impl Trade {
    pub(crate) async fn run(self) -> Result<()> {
        lifetime::refuse_agents()?;
        let home = Home::from_environment()?;
        let place = Place { files: Files::from_environment(home.root()), home };
        let service = || service::find(&place.home, self.manager);
        match self.verb {
            Verb::Init => place.init(),
            Verb::Daemon(flags) => place.daemon(flags).await,
            Verb::Status => report::status(&place, service().ok().as_ref()),
            Verb::Logs => report::logs(&Log::in_folder(&place.files.logs())),
            Verb::Brief(brief) => until_stopped(brief.run(&place)).await,
            Verb::Alert(AlertVerb::List) => Ok(report::rules(&place.config()?.rules)?),
            Verb::Alert(AlertVerb::Run(run)) => until_stopped(run.run(&place)).await,
            Verb::Alert(AlertVerb::Log { limit }) => {
                let filter = Filter { limit: Some(limit.into()), ..Filter::default() };
                Ok(report::history(&place.viewer().alerts(&filter)?.alerts)?)
            }
            Verb::Outbox(outbox) => outbox.run(&place).await,
            Verb::InstallService { push_tg } => service::install(&mut service()?, &place, push_tg),
            Verb::UninstallService => service::uninstall(&mut service()?),
            Verb::RestartService => service::restart(&service()?, &place),
        }
    }
}

impl Place {
    fn init(&self) -> Result<()> {
        self.home.clone().create()?;
        Config::write_starter(&self.files.config)?;
        Ok(output::line(format_args!(
            "Wrote {}.\nTry `king-ai trade alert run stocks --once --dry-run`. For pushes, fill in telegram.bot_token \
             and telegram.push_chat_id, and run `king-ai trade install-service --push-tg`.",
            self.files.config.display()
        ))?)
    }

    async fn daemon(&self, flags: Flags) -> Result<()> {
        let config = Config::load(&self.files.config)?;
        self.home.clone().create()?;
        let _lock = DaemonLock::take(&self.files)?;
        let log = (!flags.dry_run).then(|| self.files.create_logs()).transpose()?;
        lifetime::start_logging(log.as_deref().map(Log::in_folder));
        self.warnings(&config).for_each(|warning| tracing::warn!("{warning}"));

        let enabled = config.rules.iter().filter(|rule| rule.is_enabled).map(|rule| rule.id.as_str());
        let enabled = enabled.collect::<Vec<_>>().join(", ");
        let mode = Mode { pushes_alerts: flags.push_tg, ..flags.for_brief(&config) };
        let (watch, end) = (self.open(config, mode)?, lifetime::asked_to_end()?);
        let delivery = match flags {
            Flags { dry_run: true, .. } => "this is a dry run",
            Flags { push_tg: true, .. } => "alerts are logged and pushed",
            Flags { .. } => "alerts are logged, and not pushed without --push-tg",
        };
        info!("watching [{enabled}] every {:?}; {delivery}", watch.config().poll());
        watch.run(end).await?;
        info!("stopped");
        Ok(())
    }

    fn config(&self) -> Result<Config> {
        let config = Config::load(&self.files.config)?;
        self.warnings(&config).for_each(|warning| output::warn(format_args!("warning: {warning}")));
        Ok(config)
    }

    fn warnings<'a>(&self, config: &'a Config) -> impl Iterator<Item = String> + use<'a> {
        let path = &self.files.config;
        let is_mistyped = *path != Files::in_home(self.home.root()).config && !path.exists();
        let missing =
            || format!("{CONFIG_VARIABLE} names {}, which is missing; using defaults", path.display());
        is_mistyped.then(missing).into_iter().chain(config.warnings.iter().cloned())
    }

    fn open(&self, config: Config, mode: Mode) -> Result<Watch> {
        if !mode.is_dry {
            self.home.clone().create()?;
        }
        let engines = Rc::new(Engines::new(self.files.folder.join("engines"))?);
        Ok(Watch::open(self.files.clone(), config, mode, Rc::new(SystemClock), engines)?)
    }

    fn viewer(&self) -> Viewer {
        Viewer::new(self.files.clone())
    }
}

impl Flags {
    fn for_brief(self, config: &Config) -> Mode {
        let pushes_brief = self.push_tg || config.always_pushes_brief();
        Mode { pushes_alerts: false, pushes_brief, is_dry: self.dry_run }
    }
}

impl Brief {
    async fn run(self, place: &Place) -> Result<()> {
        let config = place.config()?;
        let sections = if self.sections.is_empty() { config.sections.clone() } else { self.sections };
        ensure!(!sections.is_empty(), "briefing.enabled names no section; choose some with --sections");
        let mode = self.flags.for_brief(&config);
        let watch = place.open(config, mode)?;
        let brief = watch.brief(&sections, self.hours).await?;
        output::line(&brief.text)?;
        deliver(&watch, place).await?;
        ensure!(brief.has_read, "no source of the brief could be read");
        Ok(())
    }
}

impl Run {
    async fn run(self, place: &Place) -> Result<()> {
        let config = place.config()?;
        let rule = config.rule(&self.rule)?.clone();
        let poll = self.poll.map_or(config.poll(), Duration::from_secs);
        let mode =
            Mode { pushes_alerts: self.flags.push_tg, pushes_brief: false, is_dry: self.flags.dry_run };
        let watch = place.open(config, mode)?;
        loop {
            match self.check(&watch, &rule, place).await {
                Err(error) if !self.once && !error.is::<std::io::Error>() => output::warn(error),
                Ok(()) if !self.once => {}
                outcome => return outcome,
            }
            tokio::time::sleep(poll).await;
        }
    }

    async fn check(&self, watch: &Watch, rule: &Rule, place: &Place) -> Result<()> {
        let checked = watch.check(rule).await?;
        // A closed pipe must not keep a push from going out.
        let shown = report::checked(rule, &checked, self.flags.dry_run);
        deliver(watch, place).await?;
        ensure!(checked.has_read, "the source of {} could not be read", rule.id);
        Ok(shown?)
    }
}

impl Outbox {
    async fn run(self, place: &Place) -> Result<()> {
        if self.retry {
            let watch = place.open(place.config()?, Mode { pushes_alerts: true, ..Mode::default() })?;
            watch.retry_refused()?;
            deliver(&watch, place).await?;
        } else if self.forget {
            let count = place.open(place.config()?, Mode::default())?.forget_refused()?;
            output::line(format_args!("Refused pushes given up: {count}."))?;
        }
        Ok(report::outbox(&place.viewer().overview()?.outbox, usize::MAX)?)
    }
}

/// Fails if a push is left that this run could have sent.
async fn deliver(watch: &Watch, place: &Place) -> Result<()> {
    let Some(left) = watch.deliver().await?.filter(|delivery| !delivery.is_complete()) else { return Ok(()) };
    let sources = place.viewer().overview()?.sources;
    let cause = sources.into_iter().find(|source| source.id == "telegram").and_then(|source| source.problem);
    let cause = cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
    let next = if left.waiting > 0 {
        "the daemon or the next --push-tg sends it"
    } else {
        "see `king-ai trade outbox`"
    };
    bail!("Telegram has not accepted every push{cause}. The outbox keeps what is left; {next}")
}

/// Dropping `work` ends the engines and programs that it has started, which a signal's default would not.
async fn until_stopped(work: impl Future<Output = Result<()>>) -> Result<()> {
    let end = lifetime::asked_to_end()?;
    tokio::select! {
        outcome = work => outcome,
        () = end => bail!("interrupted"),
    }
}
