//! Keeps the project's secrets out of what the guard stores and says of an event.
//!
//! An agent can type one into any call. The event itself stays whole, so the call runs as it was
//! made and an approval still matches its retry.

use std::mem;

use kingsentry_hosts::Reply;
use kingsentry_journal::Record;
use kingsentry_judge::AlwaysAllow;
use kingsentry_preview::LostItem;
use serde_json::Value;

use super::ProjectSecrets;

impl ProjectSecrets {
    /// Its session and directory stay, since records are looked up by them.
    pub(crate) fn mask_record(&self, record: &mut Record) {
        if self.is_empty() {
            return;
        }
        let mut mask = |text: &mut String| self.mask(text);
        record.command.iter_mut().chain(&mut record.reason).chain(&mut record.problems).for_each(mask);
        record.remark.iter_mut().for_each(|remark| remark.edit_texts(&mut mask));
        record.effects.iter_mut().for_each(|effect| effect.edit_texts(mask));
        self.mask_json(&mut record.payload);
    }

    pub(super) fn mask_reason(&self, reply: &mut Reply) {
        match reply {
            Reply::Ask { reason } | Reply::Deny { reason } | Reply::Rewrite { reason, .. } => {
                self.mask(reason);
            }
            Reply::Allow | Reply::Notice { .. } | Reply::Replace { .. } => {}
        }
    }

    pub(crate) fn masked_item(&self, mut item: LostItem) -> LostItem {
        let effect = item.effect.iter_mut().flat_map(|effect| [&mut effect.en, &mut effect.zh]);
        item.path.iter_mut().chain(effect).for_each(|text| self.mask(text));
        item
    }

    /// With a mask in it an entry would match nothing, so such an entry cannot be offered.
    pub(crate) fn are_in_entry(&self, entry: &AlwaysAllow) -> bool {
        let effect = entry.effect.as_ref().map(ToString::to_string);
        entry.command.iter().chain(&effect).chain([&entry.target]).any(|text| self.are_in(text))
    }

    fn mask_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.mask(text),
            Value::Number(number) if self.are_in(&number.to_string()) => {
                *value = self.masked(number.to_string()).into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(members) => {
                for (name, mut member) in mem::take(members) {
                    self.mask_json(&mut member);
                    members.insert(self.masked(name), member);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}
