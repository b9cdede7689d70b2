use std::time::Duration;

use method_retry::RetryOptions;
use method_retry_conductor::{Client, TaskResult, TaskResultStatus};
use method_retry_conductor_test_server::{Fault, Route, Status, TestServer};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn default_options_retry_every_passing_fault() {
    let server = server().await;
    let unmapped = Fault::reply(500, r#"{"status":500,"retryable":false}"#);
    server.fail_next(
        Route::Update,
        [Fault::status(429), unmapped, Fault::DropRequest, Fault::DropReply],
    );
    let id = server.schedule(job());
    let summary = finish(&server, runner(Client::builder(server.url()), UNCHAINED, echo())).await;

    assert_eq!(server.task(&id).output(), json!({ "n": 1 }));
    assert_eq!(server.exchanges(Route::Update).len(), 5);
    assert_eq!((summary.delivered, summary.undelivered), (1, 0));
}

#[tokio::test]
async fn an_update_waits_as_long_as_the_server_asks() {
    let server = server().await;
    server.fail_next(Route::Update, [Fault::with_header(429, "retry-after", "1")]);
    server.schedule(job());
    finish(&server, runner(client(&server), UNCHAINED, echo())).await;
    let updates = server.exchanges(Route::Update);
    assert!(updates[1].received - updates[0].received >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_reply_that_hangs_is_cut_and_retried() {
    let server = server().await;
    server.fail_next(Route::Update, [Fault::DelayReply(Duration::from_secs(3600))]);
    server.schedule(job());
    let impatient = RetryOptions::builder().attempt_timeout(Duration::from_millis(200)).build();
    let summary =
        finish(&server, runner(client(&server).update_retry(impatient), UNCHAINED, echo())).await;
    assert_eq!((summary.delivered, summary.grace_period_expired), (1, false));
    assert!(server.exchanges(Route::Update).len() >= 2);
}

#[tokio::test]
async fn an_undelivered_result_is_handed_over_and_can_be_sent_later() {
    for (fault, tries) in
        [(Fault::status(503), 3), (Fault::DropRequest, 3), (Fault::status(409), 1)]
    {
        let server = server().await;
        server.fail_next(Route::Update, vec![fault; tries]);
        let id = server.schedule(job());
        let (worker, rescued) = rescuing(echo().with_identity("box-3"));
        let runner = runner(client(&server).update_retry(attempts(3)), UNCHAINED, worker);
        let summary = run_until(&server, runner, |_| rescued.count() == 1).await;

        let (task, result) = &rescued.all()[0];
        assert_eq!((&task.task_id, &task.input_data["n"]), (&id, &json!(1)));
        assert_eq!((result.status, &*result.worker_id), (TaskResultStatus::Completed, "box-3"));
        assert_eq!((summary.delivered, summary.undelivered), (0, 1));
        assert_eq!(server.exchanges(Route::Update).len(), tries);

        let stored = serde_json::to_string(result).unwrap();
        client(&server)
            .build()
            .unwrap()
            .update(&serde_json::from_str(&stored).unwrap())
            .await
            .unwrap();
        assert_eq!(server.task(&id).output(), json!({ "n": 1 }));
    }
}

#[tokio::test]
async fn a_panic_in_on_error_update_costs_no_slot() {
    let server = server().await;
    server.fail_next(Route::UpdateV2, [Fault::status(503)]);
    server.schedule_copies(2, job());
    let worker = echo().with_on_error_update(|_, _| async { panic!("the disk is full") });
    let runner = runner(client(&server).update_retry(attempts(1)), 1, worker);
    let summary = run_until(&server, runner, |server| server.progress().finished == 1).await;
    assert_eq!((summary.delivered, summary.undelivered), (1, 1));
}

#[tokio::test]
async fn a_backlog_takes_one_request_a_task() {
    let server = server().await;
    server.schedule_copies(50, job());
    let gate = Gate::new();
    gate.open();
    finish(&server, runner(client(&server), 1, gate.worker())).await;
    assert_eq!(server.exchanges(Route::UpdateV2).len(), 50);
    assert_eq!((server.exchanges(Route::Update).len(), gate.entered.count()), (0, 50));
}

#[tokio::test]
async fn a_failed_update_v2_is_repeated_without_claiming() {
    let html = Fault::reply(200, "<html>a proxy's page</html>");
    for fault in [Fault::DropReply, Fault::status(500), Fault::status(403), html] {
        let server = server().await;
        server.fail_next(Route::UpdateV2, [fault]);
        let id = server.schedule(job());
        let summary = finish(&server, runner(client(&server), 1, echo())).await;
        assert_eq!((server.task(&id).status, summary.delivered), (Status::Completed, 1));
        assert_eq!(
            (server.exchanges(Route::UpdateV2).len(), server.exchanges(Route::Update).len()),
            (1, 1)
        );
    }
}

#[tokio::test]
async fn an_unknown_task_does_not_switch_chaining_off() {
    let server = server().await;
    server.schedule(job().field("taskId", json!("forgotten")));
    server.schedule_copies(3, job());
    let summary = run_until(&server, runner(client(&server), 1, echo()), |server| {
        server.progress().finished == 3
    })
    .await;
    assert_eq!((summary.delivered, summary.undelivered), (3, 1));
    assert_eq!(server.exchanges(Route::UpdateV2).len(), 4);
}

#[tokio::test]
async fn in_progress_is_repeated_only_if_it_did_not_arrive() {
    for (fault, updates) in [(Fault::DropReply, 1), (Fault::DropRequest, 2)] {
        let server = server().await;
        server.fail_next(Route::Update, [fault]);
        let id = server.schedule(job());
        let worker =
            worker(|_| async { Ok(TaskResult::in_progress(Duration::MAX).with_log("later")) });
        let is_back = |server: &TestServer| !server.task(&id).logs.is_empty();
        let summary = run_until(&server, runner(client(&server), 1, worker), is_back).await;
        assert_eq!((summary.delivered, server.task(&id).logs.len()), (1, 1));
        assert_eq!(server.exchanges(Route::Update).len(), updates);
    }
}

#[tokio::test]
async fn a_declined_task_goes_back_with_its_saved_output() {
    let asked = Seen::new();
    let polls = asked.clone();
    let worker = worker(|task| async move {
        Ok(match task.poll_count {
            1 => TaskResult::in_progress(Duration::ZERO).with_output(json!({ "page": 7 })),
            2 => TaskResult::failed("executed although declined"),
            _ => TaskResult::completed(task.output_data),
        })
    })
    .with_pre_ack(move |task| {
        polls.push(std::time::Instant::now());
        task.poll_count != 2
    });
    let task = outcome(job(), worker).await;
    assert_eq!(
        (task.status, task.poll_count, task.output()),
        (Status::Completed, 3, json!({ "page": 7 }))
    );
    assert!(asked.all()[2] - asked.all()[1] >= Duration::from_secs(1));
}

#[tokio::test]
async fn no_log_line_is_lost() {
    let server = server().await;
    server.fail_next(Route::Other, [Fault::status(502)]);
    let logger = client(&server).build().unwrap();
    let worker = worker(move |task| {
        let logger = logger.clone();
        async move {
            logger.log(&task.task_id, "sent \"live\"").await?;
            Ok((1..=12)
                .fold(TaskResult::completed(()), |result, line| result.with_log(line.to_string())))
        }
    });
    let logs: Vec<_> =
        outcome_on(&server, job(), worker).await.logs.into_iter().map(|entry| entry.log).collect();
    assert_eq!(logs.join("|"), "sent \"live\"|1|2|3|4|5|6|7|8|9|10\n11\n12");
}
