//! The index against a plain list of the same records.

#![cfg(test)]

use std::collections::HashSet;
use std::fs;
use std::io::Write as _;
use std::path::Path;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use kingsentry_index::{Acknowledgement, AlertFilter, Filter, Index, SessionFilter};
use kingsentry_journal::{Decision, EventType, Journal, Record};
use kingsentry_judge::Risk;

const DECISIONS: [Decision; 3] = [Decision::Allow, Decision::Defer, Decision::Block];
const RISKS: [Risk; 3] = [Risk::Low, Risk::High, Risk::Critical];
const WORDS: [&str; 6] = ["git reset", "Cargo", "删除文件", "100%", "ÉTÉ", "x_y"];

fn append(state: &Path, record: Record) -> Record {
    let sealed = record.seal();
    Journal::new(state).append(&sealed).unwrap();
    Record::clone(&sealed)
}

fn call(hours_ago: i64, random: &mut Rng) -> Record {
    Record {
        time: Timestamp::now() - SignedDuration::from_hours(hours_ago),
        event_type: EventType::PreAction,
        session: format!("s{}", random.u8(..5)),
        command: Some(format!("{} {}", random.choice(WORDS).unwrap(), random.u16(..))),
        decision: random.choice(DECISIONS).unwrap(),
        risk_level: random.choice(RISKS).unwrap(),
        ..Record::new("kimi-cli", "PreToolUse")
    }
}

fn denial(hours_ago: i64) -> Record {
    Record { decision: Decision::Block, ..call(hours_ago, &mut Rng::with_seed(0)) }
}

fn current(state: &Path) -> Index {
    let mut index = Index::open(state).unwrap();
    index.catch_up().unwrap();
    index
}

fn ids(index: &Index, filter: &Filter, phrase: &str) -> Vec<String> {
    let mut numbers = Vec::new();
    loop {
        let page = index.find(filter, phrase, numbers.last().copied().unwrap_or(i64::MAX), 97).unwrap();
        if page.is_empty() {
            return index.read(numbers).unwrap().into_iter().map(|found| found.record.id).collect();
        }
        numbers.extend(page);
    }
}

#[test]
fn random_queries_agree_with_a_plain_list() {
    let (state, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(4));
    let mut index = Index::open(state.path()).unwrap();
    let mut records = Vec::new();
    for number in (0..900).rev() {
        records.push(append(state.path(), call(number / 10, &mut random)));
        if random.u8(..100) == 0 {
            index.catch_up().unwrap();
        }
    }
    index.catch_up().unwrap();

    for _ in 0..60 {
        let filter = Filter {
            session: random.bool().then(|| format!("s{}", random.u8(..6))),
            since: random
                .bool()
                .then(|| Timestamp::now() - SignedDuration::from_mins(random.i64(0..90) * 60 + 30)),
            decisions: DECISIONS.into_iter().filter(|_| random.bool()).collect(),
            risks: RISKS.into_iter().filter(|_| random.bool()).collect(),
            ..Filter::default()
        };
        let admits = |record: &&Record| {
            filter.session.as_ref().is_none_or(|session| *session == record.session)
                && filter.since.is_none_or(|since| record.time >= since)
                && (filter.decisions.is_empty() || filter.decisions.contains(&record.decision))
                && (filter.risks.is_empty() || filter.risks.contains(&record.risk_level))
        };
        let admitted: Vec<_> = records.iter().rev().filter(admits).collect();
        let sessions: HashSet<_> = admitted.iter().map(|record| &record.session).collect();
        assert_eq!(
            index.count(&filter).unwrap().iter().map(|(_, count)| count).sum::<u64>(),
            admitted.len() as u64
        );
        assert_eq!(index.count_sessions(&filter).unwrap(), sessions.len() as u64);

        let command = random.choice(&records).unwrap().command.as_ref().unwrap();
        let phrase: String = command.chars().skip(random.usize(..4)).take(random.usize(..12)).collect();
        let holds = |record: &&&Record| {
            let text = format!("{}\n{}", record.command.as_ref().unwrap(), record.host).to_lowercase();
            phrase.to_lowercase().split_whitespace().all(|word| text.contains(word))
        };
        let expected: Vec<_> = admitted.iter().filter(holds).map(|record| record.id.clone()).collect();
        assert_eq!(ids(&index, &filter, &phrase.to_uppercase()), expected, "{phrase:?} {filter:?}");
    }
}

#[test]
fn acknowledgements_survive_a_damaged_index() {
    let state = tempfile::tempdir().unwrap();
    let alerts = [(); 4].map(|()| append(state.path(), denial(0)).id);
    for (place, and_all_before) in [(1, true), (3, false)] {
        let by = "operator".to_owned();
        append(
            state.path(),
            Acknowledgement { alert: alerts[place].clone(), and_all_before, by }.to_record(),
        );
    }
    for _ in 0..2 {
        let open = AlertFilter { acknowledged: Some(false), ..AlertFilter::default() };
        let open = current(state.path()).alerts(&open, i64::MAX, 10).unwrap();
        assert_eq!(open.iter().map(|alert| &alert.record.id).collect::<Vec<_>>(), [&alerts[2]]);
        fs::write(state.path().join("index-2.sqlite"), "not a database, ".repeat(64)).unwrap();
    }
}

#[test]
fn a_day_that_leaves_the_journal_leaves_the_index() {
    let state = tempfile::tempdir().unwrap();
    append(state.path(), Record { session: "old".to_owned(), ..denial(72) });
    let kept = append(state.path(), denial(0));
    assert_eq!(current(state.path()).open_alerts().unwrap(), 2);

    fs::remove_file(Journal::new(state.path()).days().unwrap()[1].path()).unwrap();
    let index = current(state.path());
    assert_eq!((ids(&index, &Filter::default(), ""), index.open_alerts().unwrap()), (vec![kept.id], 1));
    assert_eq!(index.sessions(&SessionFilter { limit: 9, ..SessionFilter::default() }).unwrap().len(), 1);
}

#[test]
fn half_a_line_hides_no_record() {
    let state = tempfile::tempdir().unwrap();
    let first = append(state.path(), denial(0));
    let day = Journal::new(state.path()).days().unwrap().remove(0);
    fs::File::options().append(true).open(day.path()).unwrap().write_all(b"{\"version\":1,").unwrap();
    current(state.path());
    let second = append(state.path(), denial(0));
    assert_eq!(ids(&current(state.path()), &Filter::default(), ""), [second.id, first.id]);
}
