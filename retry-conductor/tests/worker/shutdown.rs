use std::sync::{Mutex, mpsc};
use std::time::Duration;

use method_retry_conductor::{TaskResult, TaskResultStatus};
use method_retry_conductor_test_server::{Fault, Options, Route, Status, TestServer};

use crate::harness::*;

const SHORT_GRACE: Duration = Duration::from_millis(50);

fn has_seen(route: Route) -> impl Fn(&TestServer) -> bool {
    move |server| !server.exchanges(route).is_empty()
}

/// Makes an update wait five minutes for its next attempt.
fn stall_updates(server: &TestServer) {
    server.fail_always(Route::Update, Fault::with_header(503, "retry-after", "300"));
}

#[tokio::test]
async fn running_tasks_finish_and_no_more_are_claimed() {
    let (server, gate) = (server().await, Gate::new());
    server.schedule_copies(10, job());
    let signal = async {
        server.until(|_| gate.entered.count() == 3).await;
        gate.open();
    };
    let summary = runner(client(&server), 3, gate.worker()).run(signal).await.unwrap();
    assert_eq!((summary.delivered, summary.grace_period_expired), (3, false));
    assert_eq!((server.progress().finished, server.progress().scheduled), (3, 7));
}

#[tokio::test]
async fn tasks_in_a_reply_under_way_are_finished() {
    for (route, finished) in [(Route::Poll, 1), (Route::UpdateV2, 2)] {
        let server = server().await;
        server.fail_always(route, Fault::DelayReply(Duration::from_millis(300)));
        server.schedule_copies(50, job());
        run_until(&server, runner(client(&server), 1, echo()), has_seen(route)).await;
        let progress = server.progress();
        assert!(progress.in_progress == 0 && progress.finished >= finished, "{progress:?}");
    }
}

#[tokio::test]
async fn waits_between_polls_do_not_hold_up_a_shutdown() {
    for fault in [Fault::with_header(429, "retry-after", "300"), Fault::status(204)] {
        let server = server().await;
        server.fail_always(Route::Poll, fault);
        let worker = echo().with_polling_interval(Duration::from_secs(3600));
        let summary =
            run_until(&server, runner(client(&server), 1, worker), has_seen(Route::Poll)).await;
        assert_eq!((summary.grace_period_expired, server.exchanges(Route::Poll).len()), (false, 1));
    }
}

#[tokio::test]
async fn when_grace_runs_out_a_result_in_retry_is_handed_over() {
    let server = server().await;
    stall_updates(&server);
    server.schedule(job());
    let (worker, rescued) = rescuing(echo());
    let runner = runner(client(&server), 2, worker).grace_period(SHORT_GRACE);
    let summary = run_until(&server, runner, has_seen(Route::Update)).await;
    assert_eq!((summary.undelivered, summary.grace_period_expired), (1, true));
    assert_eq!(rescued.all()[0].1.status, TaskResultStatus::Completed);
}

#[tokio::test]
async fn a_slow_on_error_update_is_not_cut() {
    let server = server().await;
    stall_updates(&server);
    server.schedule(job());
    let saved = Seen::new();
    let list = saved.clone();
    let worker = echo().with_on_error_update(move |task, _| {
        let list = list.clone();
        async move {
            tokio::time::sleep(Duration::from_millis(3500)).await;
            list.push(task.task_id);
        }
    });
    run_until(
        &server,
        runner(client(&server), 2, worker).grace_period(SHORT_GRACE),
        has_seen(Route::Update),
    )
    .await;
    assert_eq!(saved.count(), 1);
}

#[tokio::test]
async fn when_grace_runs_out_unfinished_tasks_go_back() {
    let server = TestServer::start(Options { surplus: 1, ..Options::default() }).await;
    let gate = Gate::new();
    server.schedule_copies(3, job());
    let runner = runner(client(&server), 2, gate.worker()).grace_period(SHORT_GRACE);
    let summary = run_until(&server, runner, |_| gate.entered.count() == 2).await;
    assert_eq!(
        (summary.interrupted, summary.grace_period_expired, gate.entered.count()),
        (3, true, 2)
    );
    assert!(server.tasks().iter().all(|task| task.status == Status::Scheduled));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_task_that_blocks_its_thread_does_not_hold_the_runner() {
    let server = server().await;
    server.schedule(job());
    let (release, released) = mpsc::channel::<()>();
    let (released, entered) = (Mutex::new(released), Seen::new());
    let list = entered.clone();
    let (worker, rescued) = rescuing(worker(move |_| {
        list.push(());
        let _ = tokio::task::block_in_place(|| released.lock().unwrap().recv());
        async { Ok(TaskResult::completed(())) }
    }));
    let runner = runner(client(&server), 1, worker).grace_period(SHORT_GRACE);
    assert!(run_until(&server, runner, |_| entered.count() == 1).await.grace_period_expired);
    drop(release);
    server.until(|_| rescued.count() == 1).await;
}

#[tokio::test]
async fn dropping_the_runner_hands_its_results_over_and_ends_polling() {
    let server = server().await;
    stall_updates(&server);
    server.schedule(job());
    let (worker, rescued) = rescuing(echo());
    tokio::select! {
        _ = runner(client(&server), 2, worker).run(std::future::pending::<()>()) => unreachable!(),
        () = server.until(has_seen(Route::Update)) => {}
    }
    server.until(|_| rescued.count() == 1).await;
    a_moment().await;
    let polls = server.exchanges(Route::Poll).len();
    a_moment().await;
    assert_eq!(server.exchanges(Route::Poll).len(), polls);
}
