//! Approvals against a simple model, and under races.

#![cfg(test)]

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use kingsentry_journal::{
    APPROVAL_LIFE, Answer, Approvals, AskOutcome, Hold, MAX_REQUESTS, Question, REQUEST_LIFE, Record,
};
use kingsentry_preview::CallPreview;

const REFUSED: Answer = Answer::Refused { reason: None };

fn ask(approvals: &Approvals, call: usize, holds: bool, now: Timestamp) -> AskOutcome {
    let question = Question {
        digest: approvals.digest(&call).unwrap(),
        exact_digest: approvals.digest(&("exact", call)).unwrap(),
        stakes: BTreeSet::new(),
        subjects: Vec::new(),
        record: Record::new("kimi-cli", "PreToolUse").seal(),
        preview: CallPreview::default(),
        recipient: None,
        always_allow: Vec::new(),
        hold_until: holds.then_some(now),
    };
    approvals.ask(question, now).unwrap()
}

fn code_of(outcome: &AskOutcome) -> String {
    match outcome {
        AskOutcome::Granted(code) | AskOutcome::Offered(code) => code.clone(),
        AskOutcome::Held(hold) => hold.code().to_owned(),
    }
}

struct Modelled {
    call: usize,
    code: String,
    answer: Option<Answer>,
    expires: Timestamp,
    hold: Option<Hold>,
}

struct Model {
    approvals: Approvals,
    requests: Vec<Modelled>,
    /// Every code that was ever given out.
    codes: Vec<String>,
    now: Timestamp,
}

impl Model {
    /// Returns whether the call went through.
    fn ask(&mut self, call: usize, holds: bool) -> bool {
        let outcome = ask(&self.approvals, call, holds, self.now);
        let code = code_of(&outcome);
        let free = |answer: Option<Answer>| -> Vec<_> {
            let same = self.requests.iter().filter(|request| request.call == call && request.hold.is_none());
            same.filter(|request| request.answer == answer).map(|request| request.code.clone()).collect()
        };
        let (approved, unanswered) = (free(Some(Answer::Approved)), free(None));
        self.requests.retain(|request| request.code != code);
        let hold = match outcome {
            AskOutcome::Granted(_) => {
                assert!(approved.contains(&code));
                return true;
            }
            AskOutcome::Offered(_) => None,
            AskOutcome::Held(hold) => Some(hold),
        };
        assert!(approved.is_empty() && hold.is_some() == holds);
        assert!(if unanswered.is_empty() { !self.codes.contains(&code) } else { unanswered.contains(&code) });
        self.codes.push(code.clone());
        self.requests.push(Modelled { call, code, answer: None, expires: self.now + REQUEST_LIFE, hold });
        false
    }

    fn answer(&mut self, code: &str, answer: Answer) {
        let answered = self.approvals.answer(&code.to_lowercase(), answer.clone(), None, self.now).unwrap();
        let request =
            self.requests.iter_mut().find(|request| request.code == code && request.answer.is_none());
        assert_eq!(answered.is_some(), request.is_some());
        if let Some(request) = request {
            (request.answer, request.expires) = (Some(answer), self.now + APPROVAL_LIFE);
        }
    }

    fn end_a_hold(&mut self, is_killed: bool) {
        let Some(index) = self.requests.iter().position(|request| request.hold.is_some()) else { return };
        let hold = self.requests[index].hold.take().unwrap();
        assert_eq!(hold.is_waiting(), self.requests[index].answer.is_none());
        if !is_killed {
            assert_eq!(hold.end().unwrap(), self.requests[index].answer);
            if self.requests[index].answer.is_some() {
                self.requests.remove(index);
            }
        }
    }

    fn check(&mut self) {
        self.requests.retain(|request| self.now < request.expires || request.hold.is_some());
        let unanswered = self.requests.iter().filter(|request| request.answer.is_none());
        let waiting = self.approvals.waiting(self.now).unwrap().into_iter();
        assert_eq!(
            waiting.map(|request| (request.code, request.held_until.is_some())).collect::<BTreeSet<_>>(),
            unanswered.map(|request| (request.code.clone(), request.hold.is_some())).collect()
        );
    }
}

#[test]
fn random_steps_agree_with_the_model() {
    let mut admitted = 0;
    for seed in 0..16 {
        let (state, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        let approvals = Approvals::new(state.path());
        let mut model =
            Model { approvals, requests: Vec::new(), codes: vec![String::new()], now: Timestamp::now() };
        for _ in 0..150 {
            let code = random.choice(model.codes.iter().rev().take(4)).unwrap().clone();
            match random.u8(..12) {
                0..=4 => admitted += usize::from(model.ask(random.usize(..3), random.u8(..3) == 0)),
                5..=7 => model.answer(&code, Answer::Approved),
                8 => model.answer(&code, REFUSED),
                9 | 10 => model.end_a_hold(random.u8(..3) == 0),
                _ => model.now += SignedDuration::from_mins(random.choice([1, 14, 15, 24 * 60]).unwrap()),
            }
            model.check();
        }
    }
    assert!(admitted > 50, "only {admitted} approvals were used");
}

#[test]
fn of_racing_retries_exactly_one_gets_through() {
    let state = tempfile::tempdir().unwrap();
    let (approvals, now) = (Approvals::new(state.path()), Timestamp::now());
    for _ in 0..20 {
        approvals
            .answer(&code_of(&ask(&approvals, 0, false, now)), Answer::Approved, None, now)
            .unwrap()
            .unwrap();
        let start = Barrier::new(6);
        let retry = || {
            start.wait();
            matches!(ask(&approvals, 0, false, now), AskOutcome::Granted(_))
        };
        let admitted =
            thread::scope(|scope| [(); 6].map(|()| scope.spawn(retry)).map(|retry| retry.join().unwrap()));
        assert_eq!(admitted.into_iter().filter(|&is_admitted| is_admitted).count(), 1);
    }
}

#[test]
fn a_flood_of_asks_displaces_neither_a_hold_nor_an_approval() {
    let state = tempfile::tempdir().unwrap();
    let (approvals, now) = (Approvals::new(state.path()), Timestamp::now());
    let held = ask(&approvals, 0, true, now);
    approvals.answer(&code_of(&ask(&approvals, 1, false, now)), Answer::Approved, None, now).unwrap();
    for call in 2..MAX_REQUESTS + 20 {
        ask(&approvals, call, false, now);
    }
    let waiting = approvals.waiting(now).unwrap();
    assert!(waiting.len() <= MAX_REQUESTS && waiting[0].code == code_of(&held));
    assert!(matches!(ask(&approvals, 1, false, now), AskOutcome::Granted(_)));
}

#[test]
fn a_watcher_that_has_gone_stays_gone_when_another_comes() {
    let state = tempfile::tempdir().unwrap();
    let approvals = Approvals::new(state.path());
    assert!(approvals.watcher().is_none());
    let first = approvals.watch(Duration::from_secs(7)).unwrap();
    let watcher = approvals.watcher().unwrap();
    assert!(watcher.is_present() && watcher.patience.as_secs() == 7);
    drop(first);
    assert!(approvals.watcher().is_none());
    let _second = approvals.watch(Duration::from_secs(7)).unwrap();
    assert!(!watcher.is_present());
}
