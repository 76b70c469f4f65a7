//! Several people's logins, the owner's across replicas, and what `/metrics` shows to whom.

use kingsentry_protocol::{Author, Pair, Token};
use kingsentry_server::api::{
    GetOverview, Invitation, InvitePerson, ListPeople, Membership, OfferPairing, RenewPerson, RevokePerson,
};
use kingsentry_server::{Config, Database, People, Server};
use reqwest::Method;

use crate::stage::{Client, SOLO, Stage, message};

on_both_databases!(
    an_invited_person_writes_under_their_own_name,
    only_the_owner_manages_people_and_cannot_be_locked_out,
    a_name_is_one_persons_and_can_be_seen,
    a_revoked_or_renewed_login_stops_at_once_on_every_replica,
    an_operator_makes_tenants_and_lets_an_owner_back_in,
    a_start_replaces_the_owners_login_only_when_told_to,
    metrics_need_a_token_and_show_a_person_only_their_tenant,
);

fn holder(stage: &Stage, invitation: &Invitation) -> Client {
    let token = invitation.link.strip_prefix(&format!("{}/?token=", stage.server.url())).unwrap();
    stage.owner.with(&Token::new(token))
}

pub(crate) async fn invite(stage: &Stage, name: &str) -> Client {
    holder(stage, &stage.owner.call(InvitePerson { name: name.into() }).await)
}

async fn standings(client: &Client) -> Vec<(String, Membership)> {
    client.call(ListPeople {}).await.people.into_iter().map(|member| (member.name, member.standing)).collect()
}

async fn an_invited_person_writes_under_their_own_name(stage: Stage) {
    let mei = invite(&stage, " 李\u{3000}梅\r\n").await;
    let id = stage.open(SOLO).await;

    assert_eq!(mei.call(message(&id, "Hello")).await.author, Author::Person { name: "李 梅".into() });
    assert_eq!(
        standings(&mei).await,
        [("owner".into(), Membership::Owner), ("李 梅".into(), Membership::Member)]
    );
}

async fn only_the_owner_manages_people_and_cannot_be_locked_out(stage: Stage) {
    let member = invite(&stage, "first").await;
    invite(&stage, "second").await;
    assert_eq!(member.refused(InvitePerson { name: "third".into() }).await.0, 403);
    for (client, name) in [(&member, "second"), (&member, "owner"), (&stage.owner, "OWNER")] {
        assert_eq!(client.refused(RenewPerson { name: name.into() }).await.0, 403);
        assert_eq!(client.refused(RevokePerson { name: name.into() }).await.0, 403);
    }
    assert_eq!(stage.owner.refused(InvitePerson { name: "Owner".into() }).await.0, 409);

    let stranger = stage.server.add_person(&"other".parse().unwrap(), "boss").await.unwrap();
    assert_eq!(stage.owner.with(&stranger).refused(RevokePerson { name: "first".into() }).await.0, 404);
    assert_eq!(standings(&member).await.len(), 3);
}

async fn a_name_is_one_persons_and_can_be_seen(stage: Stage) {
    invite(&stage, "Émile").await;
    let long = "a".repeat(101);
    for (name, status) in
        [("émile ", 409), (" ", 400), ("owner\u{200b}", 400), ("a\0b", 400), ("System", 400), (&long, 413)]
    {
        assert_eq!(stage.owner.refused(InvitePerson { name: name.into() }).await.0, status, "{name:?}");
    }
}

async fn a_revoked_or_renewed_login_stops_at_once_on_every_replica(stage: Stage) {
    let replica = match stage.config.database {
        Database::Postgres(_) => Some(Server::start(stage.config.clone()).await.unwrap()),
        Database::Sqlite(_) => None,
    };
    let url = replica.as_ref().unwrap_or(&stage.server).url();
    let id = stage.open(SOLO).await;
    let mut login = invite(&stage, "guest").await;

    for is_revoked in [false, true] {
        let guest = Client::new(url.clone(), login.token.clone());
        let code = guest.call(OfferPairing {}).await.code;
        let mut stream = guest.stream(guest.call(GetOverview {}).await.cursor).await;
        if is_revoked {
            stage.owner.call(RevokePerson { name: "Guest".into() }).await;
        } else {
            login = holder(&stage, &stage.owner.call(RenewPerson { name: "guest".into() }).await);
        }
        stage.say(&id, "Not for the guest").await;

        assert_eq!(stream.next().await, None);
        assert_eq!(guest.refused(GetOverview {}).await.0, 401);
        assert_eq!(guest.refused(Pair { code, host_name: "desk".into(), previous: None }).await.0, 401);
    }
    stage.owner.call(RevokePerson { name: "guest".into() }).await;
    assert_eq!(standings(&stage.owner).await[1], ("guest".into(), Membership::Revoked));
    assert_eq!(invite(&stage, "GUEST").await.call(GetOverview {}).await.person, "guest");
}

async fn an_operator_makes_tenants_and_lets_an_owner_back_in(stage: Stage) {
    let people = People::open(&stage.config.database, false).await.unwrap();
    let tenant = "shop".parse().unwrap();
    let (first, second) =
        (people.add(&tenant, "first").await.unwrap(), people.add(&tenant, "second").await.unwrap());
    assert_eq!((first.standing, second.standing), (Membership::Owner, Membership::Member));
    let overview = stage.owner.with(&second.token).call(GetOverview {}).await;
    assert!(overview.tenant == tenant && !overview.agents.is_empty());

    assert!(people.revoke(&tenant, "first").await.is_err());
    let again = people.renew(&tenant, "first").await.unwrap();
    assert_eq!(stage.owner.with(&first.token).refused(GetOverview {}).await.0, 401);
    stage.owner.with(&again.token).call(RevokePerson { name: "second".into() }).await;
    assert_eq!(people.list().await.unwrap().len(), 3);
}

async fn a_start_replaces_the_owners_login_only_when_told_to(stage: Stage) {
    let (first, member) = (stage.owner.token.clone(), invite(&stage, "member").await.token);
    let another =
        |config: &mut Config| (config.login_token, config.replaces_login) = (Token::random().unwrap(), false);
    let stage = stage.restart(another).await;
    assert_eq!(stage.server.login_link(), None);
    assert_eq!(stage.owner.refused(GetOverview {}).await.0, 401);
    stage.owner.with(&first).call(GetOverview {}).await;

    let stage = stage.restart(|config| config.replaces_login = true).await;
    assert_eq!(stage.owner.with(&first).refused(GetOverview {}).await.0, 401);
    assert_eq!(stage.owner.with(&member).call(GetOverview {}).await.person, "member");
    assert_eq!(stage.owner.call(GetOverview {}).await.person, "owner");
    assert!(Server::start(Config { login_token: member, ..stage.config.clone() }).await.is_err());
}

async fn metrics(client: &Client) -> Result<Vec<String>, u16> {
    let response = client.request(Method::GET, "/metrics").header("host", "replica-1").send().await.unwrap();
    match response.status().as_u16() {
        200 => Ok(response.text().await.unwrap().lines().map(str::to_owned).collect()),
        status => Err(status),
    }
}

async fn metrics_need_a_token_and_show_a_person_only_their_tenant(stage: Stage) {
    let token = Token::random().unwrap();
    let stage = stage.restart(|config| config.metrics_token = Some(token.clone())).await;
    let operator = stage.owner.with(&token);
    let stranger =
        stage.owner.with(&stage.server.add_person(&"shop".parse().unwrap(), "boss").await.unwrap());
    let before = metrics(&operator).await.unwrap().len();
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage.say(&id, "Hello").await;
    let turn = computer.turn().await;
    stage.say(&stage.open(SOLO).await, "Waits for the same agent").await;
    stranger.request(Method::GET, "/api/made-up").send().await.unwrap();

    for other in [stage.owner.with(&Token::new("wrong")), computer.client.clone(), computer.inside(&turn)] {
        assert_eq!(metrics(&other).await, Err(401));
    }
    assert_eq!(operator.refused(GetOverview {}).await.0, 401);
    let has = |lines: &[String], wanted: &[&str]| {
        assert!(
            wanted.iter().all(|line| lines.contains(&format!("king_ai_{line}"))),
            "{wanted:?} in {lines:#?}"
        );
    };
    let own = metrics(&stage.owner).await.unwrap();
    has(&own, &["turns_running 1", "computers_online 1", "conversations_waiting 1", "people 1"]);
    let theirs = metrics(&stranger).await.unwrap();
    has(&theirs, &["turns_running 0", "computers_online 0", "conversations_waiting 0", "people 1"]);
    assert!(!theirs.concat().contains("http_") && !theirs.concat().contains("tenants"));

    let all = metrics(&operator).await.unwrap();
    has(&all, &["turns_running 1", "people 2", "tenants 2", "database_up 1"]);
    has(&all, &[r#"http_requests_total{route="poll",status="2xx"} 1"#]);
    has(&all, &[r#"http_requests_total{route="page",status="4xx"} 2"#]);
    assert!(all.len() == before && !all.concat().contains("shop"));
}
