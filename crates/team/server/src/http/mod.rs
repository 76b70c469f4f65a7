//! Routes. Each names a function whose second argument says who may call it.

mod call;
mod caller;
mod files;
mod metrics;
mod refusal;
mod site;
mod speech;
mod stream;

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, Request, State};
use axum::routing::{get, post};
use axum::serve::ListenerExt as _;
use axum::{Json, Router, middleware};
use call::Calls as _;
use kingsentry_protocol::{Call as _, Pair, Paired, TENANT_HEADER};
pub(crate) use site::Site;
use tokio::net::TcpListener;

use crate::error::Result;
use crate::service::{
    App, agents, blockers, cards, chat, computers, conversations, dispatch, host, in_turn, jobs, messages,
    pairing, people, progress, questions, review, roster, schedules, search, signals, summary, tasks,
    turn_end, undo, verdicts, withholding,
};

/// Pairing needs no token, so its body is kept small.
const MAX_PAIRING_BYTES: usize = 4 << 10;

pub(crate) async fn serve(listener: TcpListener, app: App) {
    // Small writes, such as a streamed word, must not wait for the peer's acknowledgement.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let service = router(app.clone()).into_make_service_with_connect_info::<SocketAddr>();
    let served = axum::serve(listener, service).with_graceful_shutdown(async move { app.closing().await });
    if let Err(error) = served.await {
        tracing::error!("the server stopped: {error}");
    }
}

fn router(app: App) -> Router {
    Router::new()
        .merge(for_people())
        .merge(for_computers())
        .merge(for_agents())
        .route(metrics::HEALTH, get(metrics::health))
        .route(metrics::PATH, get(metrics::metrics))
        .fallback(files::page)
        .layer(middleware::from_fn_with_state(app.clone(), site::screen))
        .layer(middleware::from_fn_with_state(app.clone(), metrics::measure))
        .with_state(app)
}

fn for_people() -> Router<App> {
    Router::new()
        .route("/api/stream", get(stream::changes))
        .route("/api/attachments", post(files::upload))
        .route("/api/attachments/{id}", get(files::download))
        .route("/gui/tts", post(speech::speak))
        .call(people::overview)
        .call(blockers::list)
        .call(conversations::create)
        .call(conversations::update)
        .call(conversations::delete)
        .call(conversations::mark_read)
        .call(conversations::stop)
        .call(conversations::retry)
        .call(questions::diff)
        .call(review::merge)
        .call(review::act)
        .call(review::comment)
        .call(summary::list)
        .call(undo::undo)
        .call(messages::send)
        .call(messages::timeline)
        .call(messages::run_events)
        .call(withholding::delete_message)
        .call(search::search)
        .call(cards::settle)
        .call(cards::losses)
        .call(tasks::list)
        .call(tasks::create)
        .call(tasks::change)
        .call(tasks::edit)
        .call(tasks::delete)
        .call(agents::save)
        .call(roster::rename)
        .call(roster::remove)
        .call(agents::memory)
        .call(agents::save_memory)
        .call(agents::usage)
        .call(schedules::save)
        .call(schedules::remove)
        .call(pairing::offer)
        .call(computers::revoke)
        .call(computers::rename)
        .call(computers::remove)
        .call(jobs::queue)
        .call(chat::send)
        .call(chat::follow)
        .call(people::list)
        .call(people::invite)
        .call(people::renew)
        .call(people::revoke)
        .call(verdicts::search)
        .call(schedules::preview)
        .call(host::decisions::list)
        .call(host::decisions::answer)
        .call(host::act)
        .call(host::runs::watch)
        .call(signals::list)
}

fn for_computers() -> Router<App> {
    Router::new()
        .route(Pair::PATH, post(pair))
        .call(computers::hello)
        .call(dispatch::poll)
        .call(progress::report)
        .call(turn_end::finish)
        .call(questions::answer)
        .call(cards::report_answer)
}

fn for_agents() -> Router<App> {
    Router::new()
        .call(in_turn::say)
        .call(in_turn::inbox)
        .call(in_turn::history)
        .call(in_turn::roster)
        .call(in_turn::recall)
        .call(tasks::list_in_turn)
        .call(tasks::create_in_turn)
        .call(tasks::change_in_turn)
        .call(host::role_in_turn)
        .call(host::act_in_turn)
        .call(host::runs::watch_in_turn)
}

async fn pair(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
) -> Result<Json<Paired>> {
    let (head, body) = request.into_parts();
    let call = call::read_json(body, MAX_PAIRING_BYTES).await?;
    pairing::pair(&app, peer.ip(), site::text(&head.headers, TENANT_HEADER), call).await.map(Json)
}
