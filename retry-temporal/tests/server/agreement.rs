//! For each policy in a table, Temporal and the in-process driver make the same attempts, wait
//! as long between them, and stop for the same reason.
//!
//! The server's waits are those that it recorded, so a slow machine does not change them.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use futures::future::join_all;
use method_retry::StopReason::{
    self, Cancelled, Expired, MaximumAttempts, NonRetryable, RetryAfterTooLong, TimedOut,
};
use method_retry::{Attempt, RetryOptions, RetryOptionsBuilder};
use method_retry_temporal::{
    activity_options, activity_stop_reason, child_workflow_options, child_workflow_stop_reason,
    local_activity_options, run_activity, run_workflow,
};
use temporalio_client::{
    UntypedWorkflow, WorkflowDescribeOptions, WorkflowExecutionInfo, WorkflowFetchHistoryOptions,
};
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use temporalio_sdk::activities::ActivityContext;

use crate::harness::{Server, replay, unique_name};
use crate::payment::PaymentError::{
    self, Busy, CalledOff, Corrupt, Declined, Forgiven, Fraud, Frozen, Locked, Native, Status,
    Unreadable, Wrapped,
};
use crate::payment::{Reply, native, patient, pay, secs, throttled, unreached};

/// What happened to one call.
#[derive(Clone, Debug, PartialEq)]
struct Course {
    attempts: Vec<u32>,
    waits: Vec<Duration>,
    result: Result<u32, Option<StopReason>>,
}

#[derive(Clone)]
struct Row {
    name: &'static str,
    overrides: RetryOptions,
    /// The reply to each attempt. The last one repeats.
    replies: Vec<Reply>,
    expected: Course,
}

impl Row {
    fn reply(&self, attempt: Attempt) -> Reply {
        let reply = self.replies.get(attempt.number() as usize - 1);
        reply.or(self.replies.last()).unwrap().clone()
    }
}

fn row(
    name: &'static str,
    overrides: RetryOptionsBuilder,
    replies: impl Into<Vec<Reply>>,
    waits: &[u64],
    result: Result<u32, StopReason>,
) -> Row {
    let expected = Course {
        attempts: (1..).take(waits.len() + 1).collect(),
        waits: waits.iter().copied().map(secs).collect(),
        result: result.map_err(Some),
    };
    Row { name, overrides: overrides.build(), replies: replies.into(), expected }
}

/// The annotation has a 1 s interval, 2 attempts, and a `maximum_retry_after` of 120 s.
#[rustfmt::skip]
fn table() -> Vec<Row> {
    let fail = |error: PaymentError| Some(Err(error));
    let attempts = |most| patient().maximum_attempts(most);
    let within = |limit| RetryOptions::builder().unlimited_attempts().total_timeout(secs(limit));
    let deep = |error| fail(Wrapped(Box::new(Wrapped(Box::new(error)))));
    let sdk = |flag, delay| deep(Native(Arc::new(native(flag, delay))));
    let listing = |name| patient().also_do_not_retry([name]);
    vec![
        row("the annotation alone", patient(), [fail(Busy)], &[1], Err(MaximumAttempts)),
        row("success at once", patient(), [Some(Ok(7))], &[], Ok(7)),
        row("success at last", attempts(5), [fail(Busy), fail(Busy), Some(Ok(7))], &[1, 2], Ok(7)),
        row("backoff", attempts(4), [fail(Busy)], &[1, 2, 4], Err(MaximumAttempts)),
        row("a cap", attempts(4).maximum_interval(secs(2)), [fail(Busy)], &[1, 2, 2], Err(MaximumAttempts)),
        row("a coefficient", attempts(3).backoff_coefficient(3.0), [fail(Busy)], &[1, 3], Err(MaximumAttempts)),
        row("a variant, on the last attempt", attempts(1), [fail(Declined)], &[], Err(NonRetryable)),
        row("a variant, later", attempts(5), [fail(Busy), fail(Declined)], &[1], Err(NonRetryable)),
        row("a name", patient(), [fail(Frozen)], &[], Err(NonRetryable)),
        row("an added name", patient().also_do_not_retry(["Busy"]), [fail(Busy)], &[], Err(NonRetryable)),
        row("a name in another case", patient().also_do_not_retry(["busy"]), [fail(Busy)], &[1], Err(MaximumAttempts)),
        row("a guard", attempts(5), [fail(Status(503)), fail(Status(404))], &[1], Err(NonRetryable)),
        row("retry_if", patient(), [fail(Fraud)], &[], Err(NonRetryable)),
        row("the flag", patient(), [fail(Corrupt)], &[], Err(NonRetryable)),
        row("a cancellation", patient(), [fail(CalledOff)], &[], Err(Cancelled)),
        row("a total timeout", within(60).backoff_coefficient(80.0), [fail(Busy)], &[1], Err(Expired)),
        row("a cut by the total timeout", within(10), [None], &[], Err(TimedOut)),
        row("a cut by the total timeout, later", within(15), [fail(Busy), None], &[1], Err(TimedOut)),
        row("a cut last attempt", attempts(1).attempt_timeout(secs(10)), [None], &[], Err(TimedOut)),
        row("a failure after a cut", patient().attempt_timeout(secs(10)), [None, fail(Busy)], &[1], Err(MaximumAttempts)),
        row("a hint above the backoff", patient(), [fail(throttled(3))], &[3], Err(MaximumAttempts)),
        row("a hint above the cap", attempts(3).maximum_interval(secs(1)), [fail(throttled(3))], &[3, 3], Err(MaximumAttempts)),
        row("a hint below the backoff", attempts(3).initial_interval(secs(2)), [fail(throttled(1))], &[2, 4], Err(MaximumAttempts)),
        row("a hint past the total timeout", within(60), [fail(throttled(90))], &[], Err(Expired)),
        row("a cap as long as the attempt timeout", attempts(3).attempt_timeout(secs(10)).maximum_interval(secs(10)), [fail(throttled(11))], &[11, 11], Err(MaximumAttempts)),
        row("a hint above the cap and the total timeout", within(60).maximum_interval(secs(1)), [fail(throttled(90))], &[], Err(Expired)),
        row("a hint that only with the cap passes the total timeout", within(60).maximum_interval(secs(40)), [fail(throttled(70))], &[], Err(Expired)),
        row("a second hint past the total timeout", within(60).maximum_interval(secs(1)), [fail(throttled(5)), fail(throttled(58))], &[5], Err(Expired)),
        row("a second hint past the total timeout, with both timeouts", within(60).attempt_timeout(secs(20)).maximum_interval(secs(1)), [fail(throttled(5)), fail(throttled(58))], &[5], Err(Expired)),
        row("too long a hint", patient(), [fail(throttled(121))], &[], Err(RetryAfterTooLong)),
        row("too long a hint, on the last attempt", attempts(1), [fail(throttled(121))], &[], Err(MaximumAttempts)),
        row("too long a hint, listed", patient().also_do_not_retry(["Throttled"]), [fail(throttled(121))], &[], Err(NonRetryable)),
        row("a flag in a cause", patient(), [deep(Corrupt)], &[], Err(NonRetryable)),
        row("a variant in a cause", patient(), [deep(Declined)], &[], Err(NonRetryable)),
        row("a name in a cause", patient(), [deep(Frozen)], &[], Err(NonRetryable)),
        row("a guard in a cause", patient(), [deep(Status(404))], &[], Err(NonRetryable)),
        row("a hint in a cause", patient(), [deep(throttled(3))], &[3], Err(MaximumAttempts)),
        row("a cancellation in a cause", patient(), [deep(CalledOff)], &[], Err(Cancelled)),
        row("a retryable wrapper of a flag", patient(), [fail(Forgiven(Box::new(Corrupt)))], &[1], Err(MaximumAttempts)),
        row("a retryable wrapper of a variant", patient(), [fail(Forgiven(Box::new(Declined)))], &[1], Err(MaximumAttempts)),
        row("an added variant with its type", listing("PaymentError::Busy"), [fail(Busy)], &[], Err(NonRetryable)),
        row("an added variant of another type", listing("ApiError::Busy"), [fail(Busy)], &[1], Err(MaximumAttempts)),
        row("an added type", listing("ParseIntError"), [fail(Unreadable("x".parse::<u8>().unwrap_err()))], &[], Err(NonRetryable)),
        row("classify", attempts(5), [fail(Locked)], &[3], Err(NonRetryable)),
        row("a name above classify", listing("Locked"), [fail(Locked)], &[], Err(NonRetryable)),
        row("the SDK's flag", patient(), [sdk(true, None)], &[], Err(NonRetryable)),
        row("the SDK's delay", patient(), [sdk(false, Some(3))], &[3], Err(MaximumAttempts)),
        row("the SDK's type", listing("Ledger"), [sdk(false, None)], &[], Err(NonRetryable)),
        row("a listed cut", listing("TimedOut").maximum_attempts(5).attempt_timeout(secs(10)), [fail(Busy), None], &[1], Err(NonRetryable)),
    ]
}

/// A child workflow is left out: the server starts its runs at least a second apart.
fn zero_interval() -> Row {
    let overrides = patient().initial_interval(Duration::ZERO);
    let overrides = overrides.maximum_interval(secs(60)).backoff_coefficient(1e9);
    let (replies, result) = ([Some(Err(Busy))], Err(MaximumAttempts));
    row("a zero interval", overrides.maximum_attempts(3), replies, &[0, 0], result)
}

#[tokio::test(start_paused = true)]
async fn in_process() {
    for row in table().into_iter().chain([zero_interval()]) {
        let (attempts, waits) = (Mutex::new(Vec::new()), Arc::new(Mutex::new(Vec::new())));
        let seen = Arc::clone(&waits);
        let overrides = row.overrides.to_builder();
        let overrides = overrides.on_retry(move |event| seen.lock().unwrap().push(event.wait()));
        let gateway = |attempt: Attempt| {
            attempts.lock().unwrap().push(attempt.number());
            row.reply(attempt)
        };
        let result = pay(&gateway).with_options(&overrides.build()).await;
        let course = Course {
            attempts: attempts.into_inner().unwrap(),
            waits: waits.lock().unwrap().clone(),
            result: result.map_err(|error| Some(error.reason())),
        };
        assert_eq!(course, row.expected, "{}", row.name);
    }
}

/// Runs the rows side by side, and reports every one that differs.
async fn check(rows: Vec<Row>, run: impl AsyncFn(&Server, Arc<Row>) -> Course) {
    let courses = Server::run(async |server| {
        let staggered = rows.iter().zip(0..).map(async |(row, position)| {
            // A server that a burst keeps busy for a second can lose the task it is handing out.
            tokio::time::sleep(Duration::from_millis(200) * position).await;
            run(server, Arc::new(row.clone())).await
        });
        join_all(staggered).await
    });
    let differences: Vec<_> = (rows.iter().zip(courses.await))
        .filter(|(row, course)| *course != row.expected)
        .map(|(row, course)| format!("{}: {course:?}, not {:?}", row.name, row.expected))
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[tokio::test]
async fn as_an_activity() {
    let mut rows = table();
    rows.push(zero_interval());
    check(rows, async |server, row| {
        let (attempts, waits) = <(Arc<Mutex<Vec<_>>>, Arc<Mutex<Vec<_>>>)>::default();
        let overrides = row.overrides.clone();
        let options = move || activity_options(pay(&unreached), &overrides);
        let last_deadline = Arc::new(Mutex::new(None));
        let shared = (row, Arc::clone(&attempts), Arc::clone(&waits), last_deadline);
        let result = server.activity(options, move |ctx| {
            let (row, attempts, waits, last_deadline) = shared.clone();
            async move {
                let wait = wait_before(&ctx, &row, &last_deadline).await;
                waits.lock().unwrap().extend(wait);
                let gateway = |attempt: Attempt| {
                    attempts.lock().unwrap().push(attempt.number());
                    row.reply(attempt)
                };
                run_activity(&ctx, pay(&gateway)).await
            }
        });
        Course {
            result: result.await.map_err(|error| activity_stop_reason(&error)),
            attempts: attempts.lock().unwrap().clone(),
            waits: waits.lock().unwrap().clone(),
        }
    })
    .await;
}

/// From the end of the last attempt to the time for which the server scheduled this one.
async fn wait_before(
    ctx: &ActivityContext,
    row: &Row,
    last_deadline: &Mutex<Option<SystemTime>>,
) -> Option<Duration> {
    let info = ctx.info();
    let last_deadline = (last_deadline.lock().unwrap()).replace(info.deadline.unwrap())?;
    let scheduled = info.current_attempt_scheduled_time.unwrap();
    let last = info.attempt as usize - 2;
    if row.replies.get(last).is_some_and(Option::is_none) {
        // The server keeps no end time for a cut attempt, and may notice the deadline late, so
        // here only a wait that is too short can be told.
        let wait = scheduled.duration_since(last_deadline).unwrap_or_default();
        return Some(wait.min(row.expected.waits[last]));
    }
    let workflow = ctx.workflow_handle::<UntypedWorkflow>().unwrap();
    let description = workflow.describe(WorkflowDescribeOptions::default()).await;
    let ended = description.unwrap().raw().pending_activities[0].last_attempt_complete_time;
    let ended = SystemTime::try_from(ended.unwrap()).unwrap();
    // The server reads its clock once for each, a moment apart.
    let wait = scheduled.duration_since(ended).unwrap_or_default();
    Some(secs((wait + Duration::from_millis(500)).as_secs()))
}

#[tokio::test]
async fn as_a_local_activity() {
    let mut rows = table();
    rows.push(zero_interval());
    check(rows, async |server, row| {
        let (attempts, id) = <(Arc<Mutex<Vec<_>>>, Arc<OnceLock<String>>)>::default();
        let overrides = row.overrides.clone();
        let options = move || local_activity_options(pay(&unreached), &overrides);
        let shared = (row, Arc::clone(&attempts), Arc::clone(&id));
        let result = server.local(options, move |ctx| {
            let (row, attempts, id) = shared.clone();
            id.get_or_init(|| ctx.info().workflow_id.clone().unwrap());
            let gateway = move |attempt: Attempt| {
                attempts.lock().unwrap().push(attempt.number());
                row.reply(attempt)
            };
            async move { run_activity(&ctx, pay(&gateway)).await }
        });
        let result = result.await.map_err(|error| activity_stop_reason(&error));
        let waits = timers_of(server, id.get().unwrap()).await;
        Course { attempts: attempts.lock().unwrap().clone(), waits, result }
    })
    .await;
}

/// The timers that a workflow started, in whole seconds.
async fn timers_of(server: &Server, workflow_id: &str) -> Vec<Duration> {
    let workflow = server.client.get_workflow_handle::<UntypedWorkflow>(workflow_id);
    let events = workflow.fetch_history(WorkflowFetchHistoryOptions::default()).into_events().await;
    let timers = events.unwrap().into_iter().filter_map(|event| match event.attributes? {
        Attributes::TimerStartedEventAttributes(it) => it.start_to_fire_timeout,
        _ => None,
    });
    timers.map(|timer| secs(timer.seconds.unsigned_abs())).collect()
}

#[tokio::test]
async fn as_a_child_workflow() {
    check(table(), async |server, row| {
        let (id, overrides) = (unique_name(), row.overrides.clone());
        let workflow_id = Some(id.clone());
        let options = move || {
            let mut options = child_workflow_options(pay(&unreached), &overrides)?;
            options.workflow_id.clone_from(&workflow_id);
            Ok(options)
        };
        let result = server.child(options, move |ctx| {
            let (row, run) = (Arc::clone(&row), ctx.info().attempt());
            let gateway = move |attempt: Attempt| {
                assert_eq!(attempt.number(), run, "a run makes one attempt");
                row.reply(attempt)
            };
            async move { run_workflow(&ctx, pay(&gateway)).await }
        });
        let result = result.await.map_err(|error| child_workflow_stop_reason(&error));
        let (attempts, waits) = runs_of(server, &id).await;
        Course { attempts, waits, result }
    })
    .await;
}

/// A workflow's attempts, and the waits between them: the timer at the end of one run, if any, and
/// the delay of the next. Each run names the one before it, so they are read from the last.
/// Every run must also replay.
async fn runs_of(server: &Server, workflow_id: &str) -> (Vec<u32>, Vec<Duration>) {
    let (mut attempts, mut waits, mut run_id) = (Vec::new(), Vec::new(), None);
    while attempts.first() != Some(&1) {
        let run = WorkflowExecutionInfo::builder().namespace("default".to_owned());
        let run = run.workflow_id(workflow_id.to_owned()).maybe_run_id(run_id.take());
        let run = run.build().bind_untyped(server.client.clone());
        let history = || run.fetch_history(WorkflowFetchHistoryOptions::default());
        replay(history()).await;
        for event in history().into_events().await.unwrap().into_iter().rev() {
            match event.attributes {
                Some(Attributes::TimerStartedEventAttributes(it)) => {
                    waits[0] += Duration::try_from(it.start_to_fire_timeout.unwrap()).unwrap();
                }
                Some(Attributes::WorkflowExecutionStartedEventAttributes(it)) => {
                    attempts.insert(0, it.attempt.unsigned_abs());
                    if let Some(delay) = it.first_workflow_task_backoff.filter(|_| it.attempt > 1) {
                        waits.insert(0, Duration::try_from(delay).unwrap());
                    }
                    run_id = Some(it.continued_execution_run_id);
                }
                _ => {}
            }
        }
    }
    (attempts, waits)
}
