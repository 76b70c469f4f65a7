//! Search, attachments and bad input.

use kingsentry_protocol::in_turn::Recall;
use kingsentry_protocol::{Attachment, AttachmentId, Call as _, MAX_TEXT_BYTES};
use kingsentry_server::api::{CreateConversation, Search, SendMessage};
use reqwest::Method;

use crate::stage::{Client, Refused, SOLO, Stage, conversation_of, message, outcome};

on_both_databases!(
    search_works_in_chinese_and_english,
    recall_keeps_to_the_agents_own_conversations,
    an_attachment_reaches_the_computer_and_is_inert,
    bad_attachments_are_refused_by_name,
    bad_requests_are_refused_with_their_cause,
);

pub(crate) async fn upload(
    client: &Client,
    name: &str,
    content: impl Into<Vec<u8>>,
) -> Result<Attachment, Refused> {
    let id = AttachmentId::random().unwrap();
    outcome(
        client
            .request(Method::POST, "/api/attachments")
            .query(&[("id", id.as_str()), ("name", name)])
            .body(content.into()),
    )
    .await
}

async fn search_works_in_chinese_and_english(stage: Stage) {
    let id = stage.open(SOLO).await;
    for text in [
        "我们用PostgreSQL做数据库的迁移方案",
        "据说库里有数",
        "Migrations are in src/db_setup.rs",
        "数据库很慢",
        "?!",
    ] {
        stage.say(&id, text).await;
    }

    for (query, expected) in [
        ("数据库", &[4, 1][..]),
        ("慢", &[4]),
        ("ＰＯＳＴＧＲＥＳ 迁移", &[1]),
        ("数据库迁移方案", &[1]),
        ("migration db_setup.rs", &[3]),
        ("\"src\" * ('db'", &[3]),
        ("火车", &[]),
    ] {
        let found = stage.owner.call(Search { query: query.into(), conversation: None, limit: None }).await;
        assert_eq!(found.hits.iter().map(|hit| hit.number).collect::<Vec<_>>(), expected, "{query}");
    }
}

async fn recall_keeps_to_the_agents_own_conversations(stage: Stage) {
    let mut computer = stage.computer().await;
    let own = stage.open(SOLO).await;
    stage.say(&own, &format!("{}端口是 8080", "很长的开头".repeat(100))).await;
    let turn = computer.turn().await;
    stage.say(&stage.open(&["reviewer"]).await, "端口是 9090").await;

    let [hit] = computer
        .inside(&turn)
        .call(Recall { query: "端口".into(), conversation: None, limit: 9 })
        .await
        .try_into()
        .unwrap();
    assert!(hit.conversation == own && hit.excerpt.starts_with('…') && hit.excerpt.ends_with("端口是 8080"));
}

async fn an_attachment_reaches_the_computer_and_is_inert(stage: Stage) {
    let mut computer = stage.computer().await;
    let page = upload(&stage.owner, "../页面\r\n.HTML", "<script>alert(1)</script>").await.unwrap();
    let photo = upload(&stage.owner, "photo.png", [0xFF, 0xD8, 0xFF, 0]).await.unwrap();
    assert_eq!((page.name.as_str(), photo.media_type.as_str()), ("页面.HTML", "image/jpeg"));

    let attachments = vec![page.id.clone(), photo.id.clone()];
    stage.owner.call(SendMessage { attachments, ..message(&stage.open(SOLO).await, "") }).await;
    assert_eq!(computer.turn().await.messages[0].attachments, [page.clone(), photo]);

    let download = computer.client.request(Method::GET, &page.path()).send().await.unwrap();
    assert_eq!(download.headers()["content-type"], "application/octet-stream");
    assert!(download.headers()["content-disposition"].as_bytes().starts_with(b"attachment;"));
    assert_eq!(download.text().await.unwrap(), "<script>alert(1)</script>");
}

async fn bad_attachments_are_refused_by_name(stage: Stage) {
    for (name, content, status) in [
        ("big.txt", vec![b'a'; Attachment::MAX_BYTES + 1], 413),
        ("setup.exe", b"MZ\0".to_vec(), 415),
        ("photo.png", b"<svg/>".to_vec(), 415),
        ("notes.txt", vec![1, 0, 2], 415),
    ] {
        let refused = upload(&stage.owner, name, content).await.unwrap_err();
        assert!(refused.0 == status && refused.1.contains(name), "{refused:?}");
    }

    for name in ["main.dart", "main.tf", "build.gradle", "go.mod", "a.ipynb", "Dockerfile.dev"] {
        assert_eq!(upload(&stage.owner, name, "text").await.unwrap().media_type, "text/plain");
    }

    let id = stage.open(SOLO).await;
    let attachments = vec![upload(&stage.owner, "Makefile", "all:").await.unwrap().id; 11];
    assert_eq!(stage.owner.refused(SendMessage { attachments, ..message(&id, "Many") }).await.0, 413);
    assert_eq!(stage.timeline(&id).await.messages, []);
}

async fn bad_requests_are_refused_with_their_cause(stage: Stage) {
    stage.computer().await;
    let (id, owner) = (stage.open(SOLO).await, &stage.owner);
    let elsewhere = CreateConversation { workspace: Some("/etc".into()), ..conversation_of(SOLO) };
    let taken = stage.say(&stage.open(SOLO).await, "Yes").await.id;

    for ((status, cause), expected_status, expected_cause) in [
        (owner.refused(message(&id, " \r\n")).await, 400, "is empty"),
        (owner.refused(message(&id, &"a".repeat(MAX_TEXT_BYTES + 1))).await, 413, "the limit is"),
        (owner.refused(message(&"gone".parse().unwrap(), "Hi")).await, 404, "no conversation `gone`"),
        (owner.refused(SendMessage { id: taken, ..message(&id, "Yes") }).await, 409, "another message"),
        (owner.refused(conversation_of(&["dev", "dev"])).await, 400, "twice"),
        (owner.refused(elsewhere).await, 400, "KING_AI_WORKSPACES"),
        (
            outcome::<()>(owner.request(Method::POST, SendMessage::PATH).body("{}")).await.unwrap_err(),
            400,
            "missing field",
        ),
        (outcome::<()>(owner.request(Method::POST, "/api/turn/dance")).await.unwrap_err(), 404, "no route"),
    ] {
        assert!(status == expected_status && cause.contains(expected_cause), "{status} {cause}");
    }
}
