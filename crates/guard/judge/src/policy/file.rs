//! Reads a policy file, and says where it is wrong.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::pattern::{HostPattern, PathPattern};
use super::{AlwaysAllow, Preset, Settings, UndoPolicy, UserRule, sandbox};
use crate::{Verdict, all_rules};

const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// The person's own file.
    Personal,
    /// A repository's file, which can only tighten.
    Project,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct PolicyError {
    pub line: usize,
    pub cause: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: Option<Spanned<u32>>,
    preset: Option<Spanned<String>>,
    observe: Option<Spanned<bool>>,
    undo: Option<Spanned<UndoPolicy>>,
    verdicts: BTreeMap<Spanned<String>, Verdicts>,
    paths: Paths,
    hosts: Hosts,
    sandbox: sandbox::Table,
    rule: Vec<Spanned<RuleEntry>>,
    always_allow: Vec<Spanned<AlwaysAllow>>,
}

/// Rule ids have a dot, so an unquoted one reads as a table. Both spellings mean the same.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a verdict in quotes: \"allow\", \"ask\" or \"deny\"")]
enum Verdicts {
    One(String),
    Family(BTreeMap<String, String>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Paths {
    protect: Vec<String>,
    secret: Vec<String>,
    release: Vec<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Hosts {
    protect: Vec<String>,
    release: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleEntry {
    id: String,
    program: String,
    #[serde(default)]
    arguments: Vec<String>,
    verdict: Option<Spanned<String>>,
    rewrite: Option<String>,
    #[serde(default)]
    reason: String,
    #[serde(default)]
    matches: Vec<String>,
    #[serde(default)]
    spares: Vec<String>,
}

struct Fault {
    at: Range<usize>,
    cause: String,
}

fn fault<T>(at: Range<usize>, cause: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { at, cause: cause.into() })
}

pub(super) fn parse(layer: Layer, text: &str, home: &Path, project: &Path) -> Result<Settings, PolicyError> {
    toml::from_str::<File>(text)
        .or_else(|error| fault(error.span().unwrap_or_default(), error.message()))
        .and_then(|file| file.into_settings(layer, home, project))
        .map_err(|Fault { at, cause }| PolicyError {
            line: text.bytes().take(at.start).filter(|&byte| byte == b'\n').count() + 1,
            cause,
        })
}

impl File {
    fn into_settings(self, layer: Layer, home: &Path, project: &Path) -> Result<Settings, Fault> {
        if let Some(version) = self.version.as_ref().filter(|version| *version.get_ref() != VERSION) {
            return fault(
                version.span(),
                format!("this release reads policy version {VERSION}, not {version}"),
            );
        }
        let verdicts = self.verdicts()?;
        let rules = self.rules()?;
        if layer == Layer::Project
            && let Some((at, what)) = self.first_loosening(&verdicts, &rules)
        {
            return fault(
                at,
                format!("a project's policy can only tighten; {what} belongs in your own policy"),
            );
        }
        if let Some((at, cause)) = self.sandbox.first_unusable_path(home) {
            return fault(at, cause);
        }
        let preset = self.preset.map(|name| {
            name.get_ref().parse::<Preset>().or_else(|error| fault(name.span(), error.to_string()))
        });
        let path = |text: &String| PathPattern::new(text, home, project);
        Ok(Settings {
            preset: preset.transpose()?,
            observe: self.observe.is_some_and(Spanned::into_inner),
            undo: self.undo.map(Spanned::into_inner).unwrap_or_default(),
            verdicts: verdicts.into_iter().map(Spanned::into_inner).collect(),
            protected_paths: self.paths.protect.iter().map(path).collect(),
            secret_paths: self.paths.secret.iter().map(path).collect(),
            released_paths: self.paths.release.iter().map(Spanned::get_ref).map(path).collect(),
            protected_hosts: self.hosts.protect.iter().map(|text| HostPattern::new(text)).collect(),
            released_hosts: self.hosts.release.iter().map(|text| HostPattern::new(text.get_ref())).collect(),
            sandbox: self.sandbox,
            rules: rules.into_iter().map(Spanned::into_inner).collect(),
            always_allow: self.always_allow.into_iter().map(Spanned::into_inner).collect(),
        })
    }

    fn verdicts(&self) -> Result<Vec<Spanned<(String, Verdict)>>, Fault> {
        let named = self.verdicts.iter().flat_map(|(key, value)| match value {
            Verdicts::One(verdict) => vec![(key.span(), key.to_string(), verdict)],
            Verdicts::Family(members) => {
                members.iter().map(|(name, verdict)| (key.span(), format!("{key}.{name}"), verdict)).collect()
            }
        });
        named
            .map(|(at, id, verdict)| {
                let Some(rule) = all_rules().find(|rule| rule.id.eq_ignore_ascii_case(&id)) else {
                    return fault(
                        at,
                        format!("there is no rule `{id}`; `clawsentry rules list` names them all"),
                    );
                };
                Ok(Spanned::new(at.clone(), (rule.id.to_owned(), parse_verdict(verdict, at)?)))
            })
            .collect()
    }

    fn rules(&self) -> Result<Vec<Spanned<UserRule>>, Fault> {
        let mut rules: Vec<Spanned<UserRule>> = Vec::new();
        for entry in &self.rule {
            let rule = entry.get_ref().to_rule(entry.span())?;
            if all_rules().any(|built_in| built_in.id == rule.id)
                || rules.iter().any(|earlier| earlier.get_ref().id == rule.id)
            {
                return fault(entry.span(), format!("there is already a rule `{}`", rule.id));
            }
            rules.push(Spanned::new(entry.span(), rule));
        }
        Ok(rules)
    }

    fn first_loosening(
        &self,
        verdicts: &[Spanned<(String, Verdict)>],
        rules: &[Spanned<UserRule>],
    ) -> Option<(Range<usize>, &'static str)> {
        let observing = self.observe.iter().filter(|on| *on.get_ref()).map(|on| (on.span(), "`observe`"));
        let allowing = verdicts.iter().filter(|entry| entry.get_ref().1 == Verdict::Allow);
        let releases = self.paths.release.iter().chain(&self.hosts.release);
        let lenient = rules.iter().filter(|rule| rule.get_ref().allows() || rule.get_ref().rewrite.is_some());
        observing
            .chain(self.undo.iter().map(|table| (table.span(), "`undo`")))
            .chain(allowing.map(|entry| (entry.span(), "`allow`")))
            .chain(releases.map(|entry| (entry.span(), "`release`")))
            .chain(lenient.map(|rule| (rule.span(), "a rule that allows or rewrites")))
            .chain(self.always_allow.iter().map(|entry| (entry.span(), "`always_allow`")))
            .chain(self.sandbox.loosenings().map(|at| (at, "this `sandbox` setting")))
            .min_by_key(|(at, _)| at.start)
    }
}

impl RuleEntry {
    fn to_rule(&self, at: Range<usize>) -> Result<UserRule, Fault> {
        let verdict = match (&self.verdict, &self.rewrite) {
            (Some(name), None) => parse_verdict(name.get_ref(), name.span())?,
            (None, Some(_)) => Verdict::Ask,
            _ => return fault(at, format!("rule `{}` needs either `verdict` or `rewrite`", self.id)),
        };
        if self.program.split_whitespace().count() != 1 {
            return fault(
                at,
                format!("in rule `{}`, `program` is one word; the rest goes in `arguments`", self.id),
            );
        }
        Ok(UserRule {
            id: self.id.clone(),
            program: self.program.trim().to_owned(),
            arguments: self.arguments.clone(),
            verdict,
            rewrite: self.rewrite.clone(),
            reason: self.reason.clone(),
            matches: self.matches.clone(),
            spares: self.spares.clone(),
        })
    }
}

/// The names that the wire and the journal use work too.
fn parse_verdict(name: &str, at: Range<usize>) -> Result<Verdict, Fault> {
    match name.trim().to_ascii_lowercase().as_str() {
        "allow" => Ok(Verdict::Allow),
        "ask" | "defer" => Ok(Verdict::Ask),
        "deny" | "block" => Ok(Verdict::Deny),
        _ => fault(at, format!("there is no verdict `{name}`; use allow, ask or deny")),
    }
}
