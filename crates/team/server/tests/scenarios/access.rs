//! Tokens, tenants, origins and pairing.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;

use futures_util::future::join_all;
use kingsentry_protocol::in_turn::{ChangeTask, CreateTask, History, Inbox, ListTasks, Recall, Roster, Say};
use kingsentry_protocol::{
    Answer, Call as _, Finish, Hello, Locator, Outcome, Pair, Poll, Report, TENANT_HEADER, Token, VERSION,
    VERSION_HEADER, chat,
};
use kingsentry_server::api::{
    CreateConversation, GetOverview, GetRunEvents, Health, OfferPairing, RevokeComputer, RunState, Search,
};
use kingsentry_server::{Database, openapi};
use reqwest::Method;
use serde_json::Value;

use crate::content::upload;
use crate::stage::{Computer, SOLO, Stage, conversation_of, execute, message, outcome};

on_both_databases!(
    each_route_takes_only_its_own_kind_of_token,
    a_tenant_sees_nothing_of_another,
    other_hosts_origins_and_versions_are_refused,
    a_code_works_once_and_expires,
    wrong_codes_are_rate_limited,
    many_computers_pair_at_once_from_one_address,
    a_revoked_computer_is_cut_off_and_can_pair_again,
);

fn pairing(code: &Token) -> Pair {
    Pair { code: code.clone(), host_name: "desk".into(), previous: None }
}

async fn each_route_takes_only_its_own_kind_of_token(stage: Stage) {
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Hello").await;
    let turn = computer.turn().await;
    let document = openapi();
    let posted =
        document.paths.paths.iter().filter(|(_, item)| item.post.is_some()).map(|(path, _)| path.as_str());
    let routes = [
        (&stage.owner.token, posted.chain([chat::Chat::PATH, chat::Follow::PATH]).collect()),
        (&computer.client.token, vec![Hello::PATH, Poll::PATH, Report::PATH, Finish::PATH, Answer::PATH]),
        (
            &turn.token,
            vec![
                Say::PATH,
                Inbox::PATH,
                History::PATH,
                Roster::PATH,
                Recall::PATH,
                ListTasks::PATH,
                CreateTask::PATH,
                ChangeTask::PATH,
            ],
        ),
        (&Token::new("wrong"), Vec::new()),
    ];

    for (token, _) in &routes {
        let client = stage.owner.with(token);
        for (rightful, path) in
            routes.iter().flat_map(|(token, paths)| paths.iter().map(move |path| (token, path)))
        {
            let status = client.request(Method::POST, path).send().await.unwrap().status();
            assert_eq!(status, if token == rightful { 400 } else { 401 }, "{path}");
        }
        let stream = client.request(Method::GET, "/api/stream?cursor=0").send().await.unwrap();
        assert_eq!(stream.status() == 401, **token != stage.owner.token);
    }
    assert_eq!(
        computer.inside(&turn).request(Method::GET, "/api/attachments/a").send().await.unwrap().status(),
        401
    );
}

async fn a_tenant_sees_nothing_of_another(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "secret plan").await;
    let turn = computer.turn().await;
    let file = upload(&stage.owner, "plan.txt", "secret").await.unwrap();

    let stranger =
        stage.owner.with(&stage.server.add_person(&"other".parse().unwrap(), "owner").await.unwrap());
    let overview = stranger.call(GetOverview {}).await;
    assert!(overview.conversations.is_empty() && overview.computers.is_empty() && overview.cursor == 1);
    assert_eq!(stranger.refused(message(&id, "Hi")).await.0, 404);
    assert_eq!(stranger.refused(GetRunEvents { run: turn.run.clone(), after: None }).await.0, 404);
    assert_eq!(stranger.request(Method::GET, &file.path()).send().await.unwrap().status(), 404);
    let same_id = CreateConversation { id, ..conversation_of(SOLO) };
    assert_eq!(stranger.call(same_id).await.last_number, 0);
    assert_eq!(
        stranger.call(Search { query: "secret".into(), conversation: None, limit: None }).await.hits,
        []
    );

    let paired = stranger.call(pairing(&stranger.call(OfferPairing {}).await.code)).await;
    let theirs = stranger.with(&paired.device_token);
    assert_eq!(
        theirs.refused(Finish { run: turn.run, outcome: Outcome::Stopped, memory: None }).await.0,
        404
    );
}

async fn other_hosts_origins_and_versions_are_refused(stage: Stage) {
    let stage = stage.restart(|config| config.public_url = Some("https://Team.example:443/".into())).await;
    assert!(stage.server.login_link().unwrap().starts_with("https://team.example/?token="));

    for (header, value, expected) in [
        ("host", "rebound.example", Some(403)),
        ("host", "team.example", None),
        ("origin", "http://localhost:1", Some(403)),
        ("origin", "null", Some(403)),
        ("origin", stage.owner.url.as_str(), None),
        ("origin", "https://team.example", None),
        (TENANT_HEADER, "other", Some(403)),
        (VERSION_HEADER, "1", Some(426)),
    ] {
        let request = stage.owner.request(Method::POST, GetOverview::PATH).header(header, value).body("{}");
        assert_eq!(
            outcome::<Value>(request).await.err().map(|(status, _)| status),
            expected,
            "{header}: {value}"
        );
    }
    assert_eq!(
        outcome::<Health>(stage.owner.request(Method::GET, "/health")).await.unwrap().protocol,
        VERSION
    );
}

async fn a_code_works_once_and_expires(stage: Stage) {
    let offer = stage.owner.call(OfferPairing {}).await;
    assert_eq!(Locator::parse(&offer.locator).unwrap().server, Some(stage.server.url()));
    let typed = pairing(&Token::new(offer.code.reveal().to_lowercase().replace('-', " ")));

    let (first, second) = tokio::join!(stage.owner.attempt(typed.clone()), stage.owner.attempt(typed));
    assert_ne!(first.is_ok(), second.is_ok());

    let old = stage.owner.call(OfferPairing {}).await;
    execute(&stage.config.database, "UPDATE pairing_codes SET expires_at = expires_at - 600000".into()).await;
    assert_eq!(stage.owner.refused(pairing(&old.code)).await.0, 401);
}

async fn wrong_codes_are_rate_limited(stage: Stage) {
    let mut statuses = Vec::new();
    // Enough to pass the limit on one side of a new minute.
    for _ in 0..22 {
        statuses.push(stage.owner.refused(pairing(&Token::new("0000"))).await.0);
    }
    assert!(statuses.starts_with(&[401; 10]) && statuses.contains(&429), "{statuses:?}");
}

async fn many_computers_pair_at_once_from_one_address(stage: Stage) {
    let offers = join_all((0..20).map(|_| stage.owner.call(OfferPairing {}))).await;
    join_all(offers.iter().map(|offer| stage.owner.call(pairing(&offer.code)))).await;
    assert_eq!(stage.owner.call(GetOverview {}).await.computers.len(), 20);
}

async fn a_revoked_computer_is_cut_off_and_can_pair_again(stage: Stage) {
    let paired = stage.owner.call(pairing(&stage.owner.call(OfferPairing {}).await.code)).await;
    let mut computer = Computer::start(stage.owner.with(&paired.device_token)).await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Hello").await;
    let turn = computer.turn().await;

    let revoke = stage.owner.call(RevokeComputer { computer: paired.computer.clone() });
    assert_eq!(tokio::join!(computer.client.refused(computer.next_poll()), revoke).0.0, 401);
    assert_eq!(computer.inside(&turn).refused(Roster {}).await.0, 401);
    assert_eq!(stage.timeline(&id).await.runs[0].state, RunState::Lost);

    let code = stage.owner.call(OfferPairing {}).await.code;
    let again = stage.owner.call(Pair { previous: Some(paired.device_token), ..pairing(&code) }).await;
    assert_eq!(again.computer, paired.computer);
    assert_eq!(
        Computer::start(stage.owner.with(&again.device_token)).await.turn().await.messages,
        turn.messages
    );
}

#[tokio::test]
async fn the_database_is_private_and_holds_no_token() {
    let stage = Stage::on_sqlite().await;
    let mut computer = stage.computer().await;
    stage.say(&stage.open(SOLO).await, "Hello").await;
    let secrets = [computer.turn().await.token, computer.client.token, stage.owner.token.clone()];
    assert_eq!(stage.server.pair_local(Some(secrets[1].clone())).await.unwrap().device_token, secrets[1]);
    stage.server.shutdown().await;

    let Database::Sqlite(path) = &stage.config.database else { panic!("not SQLite") };
    let stored = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    assert!(stored.contains("Hello") && secrets.iter().all(|secret| !stored.contains(secret.reveal())));
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
}
