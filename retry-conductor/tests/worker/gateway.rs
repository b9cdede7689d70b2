//! Something before the server answers in its place.

use std::time::Duration;

use method_retry_conductor::{RequestError, TaskResult};
use method_retry_conductor_test_server::{
    Fault, NewTask, Options, Route, Status, TestServer, Version,
};
use serde_json::json;

use crate::auth::{KEY, authenticated, orkes};
use crate::harness::*;

pub fn answers() -> impl Iterator<Item = Fault> {
    let redirects = [301, 302, 303, 307, 308].map(Fault::redirect);
    [200, 404].map(Fault::page).into_iter().chain(redirects)
}

fn json_answer() -> Fault {
    Fault::reply(200, r#"{"status":"maintenance"}"#)
}

#[tokio::test]
async fn a_result_is_retried_and_then_handed_over() {
    let bare = [Fault::status(200), json_answer(), Fault::reply(200, "OK")];
    for answer in answers().chain(bare) {
        for slots in [1, UNCHAINED] {
            let (server, gate) = (server().await, Gate::new());
            let id = server.schedule(job());
            let (worker, rescued) = rescuing(gate.worker());
            let outage = async {
                server.until(|_| gate.entered.count() == 1).await;
                server.gateway(Some(answer.clone()));
                gate.open();
                server.until(|_| rescued.count() == 1).await;
            };
            let summary = runner(client(&server), slots, worker).run(outage).await.unwrap();
            assert_eq!((summary.delivered, summary.undelivered), (0, 1), "{answer:?}");
            assert_eq!(server.exchanges(Route::Update).len(), 8, "{answer:?}");
            assert_eq!(server.task(&id).status, Status::InProgress);
            assert!(server.exchanges(Route::Page).is_empty());
        }
    }
}

#[tokio::test]
async fn one_answer_to_each_kind_of_request_changes_nothing() {
    for answer in answers() {
        let options = Options { credentials: Some(KEY), external_above: 2, ..Version::V2.into() };
        let server = TestServer::start(options).await;
        let routes = [Route::Token, Route::Poll, Route::Ack, Route::Location, Route::Download];
        for route in routes.into_iter().chain([Route::Upload, Route::Update]) {
            server.fail_next(route, [answer.clone()]);
        }
        let id = server.schedule(NewTask::new(JOB, &json!({ "n": 1 })));
        let client = authenticated(&server).external_output_threshold(0);
        finish(&server, runner(client, UNCHAINED, echo()).ack(true)).await;

        let task = server.task(&id);
        assert_eq!((task.status, task.poll_count), (Status::Completed, 1), "{answer:?}");
        assert_eq!(server.payload(&task.output_path.unwrap()), Some(json!({ "n": 1 })));
        assert_eq!(server.exchanges(Route::Ack).len(), 2, "{answer:?}");
        assert!(server.exchanges(Route::Page).is_empty());
    }
}

#[tokio::test]
async fn an_output_is_not_taken_for_uploaded() {
    for answer in answers().chain([json_answer()]) {
        let server = server().await;
        server.fail_always(Route::Upload, answer);
        let id = server.schedule(job());
        finish(&server, runner(client(&server).external_output_threshold(0), 1, echo())).await;
        assert_eq!(server.task(&id).output(), json!({ "n": 1 }));
    }
}

#[tokio::test]
async fn a_log_line_is_not_taken_for_stored() {
    let server = server().await;
    let client = client(&server).build().unwrap();
    for answer in answers() {
        server.gateway(Some(answer));
        let error = client.log("some-task", "line").await.unwrap_err();
        assert!(matches!(error, RequestError::Gateway { .. }), "{error}");
    }
}

#[tokio::test]
async fn an_in_progress_that_arrived_is_not_repeated_on_a_gateways_word() {
    for answer in answers().chain([json_answer()]) {
        let server = server().await;
        server.fail_next(Route::Update, [Fault::DropReply]);
        server.fail_next(Route::Other, [answer]);
        server.schedule(job());
        let worker = worker(|_| async { Ok(TaskResult::in_progress(Duration::MAX)) });
        let was_sent = |server: &TestServer| !server.exchanges(Route::Update).is_empty();
        let summary = run_until(&server, runner(client(&server), 1, worker), was_sent).await;
        assert_eq!((summary.delivered, server.exchanges(Route::Update).len()), (1, 1));
    }
}

#[tokio::test]
async fn chaining_stops_only_if_404_keeps_coming() {
    for (misses, tried) in [(1, 10), (10, 3)] {
        let server = server().await;
        server.fail_next(Route::UpdateV2, vec![Fault::page(404); misses]);
        server.schedule_copies(10, job());
        assert_eq!(finish(&server, runner(client(&server), 1, echo())).await.delivered, 10);
        assert_eq!(server.exchanges(Route::UpdateV2).len(), tried);
    }
}

#[tokio::test]
async fn a_token_that_is_needed_is_asked_for_again_after_404() {
    let server = orkes(u64::MAX).await;
    server.fail_next(Route::Token, vec![Fault::page(404); 2]);
    server.fail_next(Route::Other, vec![Fault::status(401); 2]);
    authenticated(&server).build().unwrap().log("some-task", "line").await.unwrap();
    assert_eq!(server.exchanges(Route::Token).len(), 3);
}
