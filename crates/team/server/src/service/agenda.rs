//! Work that is due at a set time.

use kingsentry_protocol::{Cause, Done, MAX_TEXT_BYTES, Notice};

use super::post::Draft;
use super::{App, Person, team_of};
use crate::api::{AgendaItem, RemoveAgendaItem, SaveAgendaItem};
use crate::error::{Error, Result, require};
use crate::rules::board::check_member;
use crate::rules::room::Wake;
use crate::rules::schedule::next_after;
use crate::store::Writer;

const MAX_ITEMS: usize = 500;

pub(crate) async fn save(app: App, person: Person, call: SaveAgendaItem) -> Result<AgendaItem> {
    let SaveAgendaItem { id, conversation, agent, prompt, schedule } = call;
    require("the prompt", &prompt, MAX_TEXT_BYTES)?;
    let mut db = app.store.write(&person.tenant).await?;
    let room = db.room(&conversation).await?;
    check_member(&team_of(&mut db, &room).await?, &agent)?;

    let agenda = db.agenda().await?;
    let next_at = match agenda.iter().find(|item| item.id == id) {
        Some(earlier) if earlier.schedule == schedule => earlier.next_at,
        None if agenda.len() >= MAX_ITEMS => {
            return Err(Error::Conflict(format!("the agenda holds {MAX_ITEMS} items at most")));
        }
        _ => Some(
            next_after(&schedule, db.now)?
                .ok_or_else(|| Error::Invalid("that time has passed, or never comes".to_owned()))?,
        ),
    };
    let item = AgendaItem { id, conversation, agent, prompt, schedule, next_at };
    db.save_agenda_item(&item).await?;
    db.commit().await?;
    Ok(item)
}

pub(crate) async fn remove(app: App, person: Person, call: RemoveAgendaItem) -> Result<Done> {
    let mut db = app.store.write(&person.tenant).await?;
    db.remove_agenda_item(&call.id).await?;
    db.commit().await?;
    Ok(Done {})
}

/// Times that were missed, while the server was down or the last one still waited, make one turn.
pub(super) async fn start_due(db: &mut Writer) -> Result<()> {
    let now = db.now;
    for mut item in db.agenda().await?.into_iter().filter(|item| item.next_at.is_some_and(|due| due <= now)) {
        item.next_at = next_after(&item.schedule, now).unwrap_or_else(|error| {
            tracing::warn!("agenda item {} will not run again: {error}", item.id);
            None
        });
        db.save_agenda_item(&item).await?;

        let mut room = db.room(&item.conversation).await?;
        let waiting = match room.seat(&item.agent).filter(|seat| seat.wake.is_some()) {
            Some(seat) => db.messages(&room.id, seat.read + 1..=seat.addressed).await?,
            None => Vec::new(),
        };
        if waiting.iter().all(|message| message.text != item.prompt) {
            // A person set it up, so it gets a whole allowance of talk.
            (room.streak, room.hold_asks) = (0, true);
            let notice = Draft::notice(Notice::Agenda { agent: item.agent.clone() }, item.prompt)?;
            notice.post_to(db, &mut room, vec![item.agent], Wake::by_person(Cause::Agenda, now)).await?;
            db.save_room(&room).await?;
        }
    }
    Ok(())
}
