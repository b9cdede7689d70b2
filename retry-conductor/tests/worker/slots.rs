use std::time::Duration;

use method_retry_conductor_test_server::{Fault, Options, Route, TestServer, Version};

use crate::harness::*;

#[tokio::test]
async fn claims_no_more_than_its_free_slots() {
    let (server, gate) = (server().await, Gate::new());
    server.schedule_copies(20, job());
    let runner = runner(client(&server), 5, gate.worker().with_poll_count(3));
    let test = async {
        server.until(|_| gate.entered.count() == 5).await;
        a_moment().await;
        let polls = server.exchanges(Route::Poll);
        assert_eq!(polls.len(), 2);
        assert!(polls[0].target.contains("count=3") && polls[1].target.contains("count=2"));
        assert_eq!(server.progress().in_progress, 5);
        gate.open();
        server.until_finished().await;
    };
    assert_eq!(runner.run(test).await.unwrap().delivered, 20);
}

#[tokio::test]
async fn polls_overlap_while_they_come_back_full() {
    let server = server().await;
    let stalled = Fault::DelayReply(Duration::from_secs(3600));
    server.fail_next(Route::Poll, [Fault::DelayReply(Duration::ZERO)]);
    server.fail_always(Route::Poll, stalled);
    server.schedule_copies(20, job());
    let gate = Gate::new();
    let test = async {
        server.until(|server| server.exchanges(Route::Poll).len() == 5).await;
        a_moment().await;
        assert_eq!(server.progress().in_progress, 10);
    };
    let runner = runner(client(&server), 20, gate.worker().with_poll_count(2));
    assert!(runner.grace_period(Duration::ZERO).run(test).await.unwrap().grace_period_expired);
}

#[tokio::test]
async fn tasks_beyond_the_count_wait_for_a_slot_and_go_first() {
    let server = TestServer::start(Options { surplus: 3, ..Options::default() }).await;
    let gate = Gate::new();
    let ids: Vec<_> = (0..12).map(|_| server.schedule(job())).collect();
    let test = async {
        server.until(|_| gate.entered.count() == 1).await;
        a_moment().await;
        assert_eq!((gate.entered.count(), server.progress().in_progress), (1, 4));
        gate.open();
        server.until_finished().await;
    };
    runner(client(&server), 1, gate.worker()).run(test).await.unwrap();
    assert_eq!(gate.entered.all(), ids);
}

#[tokio::test]
async fn a_queue_that_waits_for_the_whole_count_still_yields_a_lone_task() {
    let server = TestServer::start(Options { whole_batches: true, ..Options::default() }).await;
    server.schedule(job());
    assert_eq!(finish(&server, runner(client(&server), 16, echo())).await.delivered, 1);
}

#[tokio::test]
async fn without_update_v2_the_next_task_is_fetched_beside_the_result_and_waits_for_it() {
    let (server, gate) = (TestServer::start(Version::V3_WITHOUT_UPDATE_V2).await, Gate::new());
    gate.open();
    // The first result finds that `update-v2` is missing. The second stalls.
    let stalled = Fault::with_header(503, "retry-after", "300");
    server.fail_next(Route::Update, [Fault::DelayReply(Duration::ZERO), stalled]);
    server.schedule_copies(10, job());
    let test = async {
        server.until(|server| server.progress().scheduled == 7).await;
        a_moment().await;
        assert_eq!((server.progress().in_progress, gate.entered.count()), (2, 2));
    };
    let runner = runner(client(&server), 1, gate.worker()).grace_period(Duration::ZERO);
    runner.run(test).await.unwrap();
    assert_eq!(server.progress().in_progress, 1, "only the undelivered one is not handed back");
}
