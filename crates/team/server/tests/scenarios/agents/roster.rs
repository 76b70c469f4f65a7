//! Editing, renaming and removing agents.

use kingsentry_protocol::{Agent, Memory};
use kingsentry_server::api::{AddTask, GetOverview, RemoveAgent, RenameAgent, SaveAgent, SaveMemory};

use crate::stage::{SOLO, Stage, agent, message, texts};
use crate::tasks::task;

on_both_databases!(
    a_stale_edit_is_refused,
    a_renamed_agent_keeps_its_memory_messages_and_tasks,
    a_removed_agent_stays_away,
);

async fn dev(stage: &Stage) -> Agent {
    stage.owner.call(GetOverview {}).await.agents.remove(0)
}

async fn a_stale_edit_is_refused(stage: Stage) {
    let opened = dev(&stage).await;
    let saving = |instructions: &str| SaveAgent {
        agent: Agent { instructions: instructions.into(), ..opened.clone() },
    };

    assert_eq!(stage.owner.call(saving("Use tabs.")).await, stage.owner.call(saving("Use tabs.")).await);
    assert_eq!(stage.owner.refused(saving("Use spaces.")).await.0, 409);
    assert_eq!(dev(&stage).await.instructions, "Use tabs.");
    stage.owner.call(RemoveAgent { agent: agent("dev") }).await;
    assert_eq!(stage.owner.refused(saving("Come back.")).await.0, 409);
}

async fn a_renamed_agent_keeps_its_memory_messages_and_tasks(stage: Stage) {
    let mut computer = stage.computer().await;
    let id = stage.open(SOLO).await;
    stage
        .owner
        .call(SaveMemory { agent: agent("dev"), memory: Memory { revision: 0, text: "tabs".into() } })
        .await;
    stage.say(&id, "Hello").await;
    stage.owner.call(AddTask { conversation: id.clone(), task: task(Some("dev"), None, &[]) }).await;
    let rename = |from: &str, to: &str| RenameAgent { agent: agent(from), to: agent(to) };
    assert_eq!(stage.owner.refused(rename("dev", "Planner")).await.0, 409);

    assert_eq!(
        stage.owner.call(rename("dev", "coder")).await,
        stage.owner.call(rename("dev", "coder")).await
    );

    let turn = computer.turn().await;
    assert_eq!((turn.agent.id.as_str(), &turn.former_ids[..]), ("coder", &[agent("dev")][..]));
    assert_eq!((turn.memory.text.as_str(), texts(&turn.messages)[0], turn.tasks.len()), ("tabs", "Hello", 1));
    assert!(stage.owner.refused(rename("coder", "maker")).await.1.contains("is working"));
    assert!(stage.owner.refused(rename("planner", "dev")).await.1.contains("was called"));
    assert_eq!(
        stage.owner.call(GetOverview {}).await.default_team,
        ["planner", "coder", "reviewer"].map(agent)
    );
}

async fn a_removed_agent_stays_away(stage: Stage) {
    let id = stage.open(SOLO).await;
    stage.say(&id, "Hello").await;
    for removed in ["dev", "dev", "ielts-tutor", "planner"] {
        stage.owner.call(RemoveAgent { agent: agent(removed) }).await;
    }
    assert_eq!(stage.owner.refused(RemoveAgent { agent: agent("reviewer") }).await.0, 409);

    let stage = stage.restart(|_| {}).await;
    stage.computer().await;
    let overview = stage.owner.call(GetOverview {}).await;
    assert_eq!((overview.agents.len(), overview.default_agent), (1, agent("reviewer")));
    assert!(stage.is_idle(&id).await);
    assert!(stage.owner.refused(message(&id, "Anyone?")).await.1.contains("no agent left"));
}
