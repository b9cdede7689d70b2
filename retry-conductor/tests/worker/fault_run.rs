//! 10,000 tasks through every fault at once. The seed fixes the sequence of faults; which request
//! meets which still depends on scheduling, so the assertions hold for any order.

use std::collections::{HashMap, HashSet};

use method_retry_conductor::{FnWorker, TaskResult, TaskResultStatus};
use method_retry_conductor_test_server::{Fault, NewTask, Options, Route, Status, TestServer};
use serde_json::{Value, json};

use crate::auth::{KEY, authenticated};
use crate::harness::*;

const TASKS: usize = 10_000;
const SEED: u64 = 0x5EED;

fn input(number: usize) -> Value {
    match number % 100 {
        0 => Value::Null,
        1 => json!({ "number": number, "panic": true }),
        _ => json!({ "number": number }),
    }
}

/// Notes each execution with the output that it should lead to, or none for a panic.
fn erratic(executions: &Seen<(String, Option<Value>)>) -> FnWorker {
    let executions = executions.clone();
    worker(move |task| {
        let panics = task.input_data.contains_key("panic") && task.retry_count == 0;
        executions.push((task.task_id, (!panics).then(|| task.input_data.clone().into())));
        async move {
            tokio::task::yield_now().await;
            if panics {
                // Unlike `panic!`, this prints nothing.
                std::panic::resume_unwind(Box::new("as the input asked"));
            }
            Ok(TaskResult::completed(task.input_data))
        }
    })
}

/// The ids of tasks that the server put in replies that it then dropped.
fn never_sent(server: &TestServer) -> HashSet<String> {
    let exchanges =
        [Route::Poll, Route::UpdateV2].into_iter().flat_map(|route| server.exchanges(route));
    let replies = exchanges
        .filter_map(|exchange| serde_json::from_slice::<Value>(&exchange.lost_reply?).ok());
    let tasks = replies.flat_map(|reply| reply.as_array().cloned().unwrap_or_else(|| vec![reply]));
    tasks.map(|task| task["taskId"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_result_is_delivered_or_handed_over() {
    let options =
        Options { credentials: Some(KEY), token_uses: 500, surplus: 3, ..Options::default() };
    let server = TestServer::start(options).await;
    let faults = [429, 500, 502, 503]
        .map(Fault::status)
        .into_iter()
        .chain([Fault::DropRequest, Fault::DropReply]);
    server.fail_randomly(SEED, 0.15, faults.collect());
    for number in 0..TASKS {
        server.schedule(NewTask::new(JOB, &input(number)).retries(u32::MAX));
    }

    // The first runner is shut down midway. Later ones take the rest, and the server's retries of
    // tasks whose leases ran out.
    let executions = Seen::new();
    let (mut delivered, mut rescued) = (0, HashMap::new());
    let mut stop_at = TASKS / 2;
    while server.progress().scheduled > 0 {
        let (worker, handed_over) = rescuing(erratic(&executions));
        // So few attempts that some updates run out.
        let runner = runner(authenticated(&server).update_retry(attempts(3)), 32, worker);
        let is_done =
            |server: &TestServer| server.progress().scheduled == 0 || executions.count() >= stop_at;
        let summary = run_until(&server, runner, is_done).await;
        assert_eq!(
            (summary.grace_period_expired, summary.undelivered),
            (false, handed_over.count() as u64)
        );
        delivered += summary.delivered;
        rescued.extend(handed_over.all().into_iter().map(|(task, result)| (task.task_id, result)));
        server.expire_leases();
        stop_at = usize::MAX;
    }

    let executed: HashMap<_, _> = executions.all().into_iter().collect();
    assert_eq!(executed.len(), executions.count(), "no task ran twice");
    assert_eq!(delivered + rescued.len() as u64, executed.len() as u64);
    let never_sent = never_sent(&server);
    let tasks = server.tasks();
    for task in &tasks {
        match (executed.get(&task.id), rescued.get(&task.id)) {
            (None, _) => {
                assert!(never_sent.contains(&task.id), "{} was claimed and forgotten", task.id);
            }
            (Some(None), Some(result)) => assert_eq!(result.status, TaskResultStatus::Failed),
            (Some(None), None) => {
                assert_eq!(task.reason.as_deref(), Some("the worker panicked: as the input asked"));
            }
            (Some(Some(output)), Some(result)) => {
                assert_eq!(Some(&result.output_data), output.as_object());
            }
            (Some(Some(output)), None) => {
                assert_eq!((task.status, &task.output()), (Status::Completed, output));
            }
        }
    }
    let completed = tasks.iter().filter(|task| task.status == Status::Completed);
    assert_eq!(completed.map(|task| &task.workflow_id).collect::<HashSet<_>>().len(), TASKS);

    let tokens = server.exchanges(Route::Token).len();
    let panics = executed.values().filter(|output| output.is_none()).count();
    println!(
        "{} executions, {panics} panics, {delivered} delivered, {} handed over, {} in lost replies, {tokens} token requests",
        executed.len(),
        rescued.len(),
        never_sent.len(),
    );
    assert!(
        tokens > 10 && panics > 10 && !never_sent.is_empty() && !rescued.is_empty(),
        "the faults struck"
    );
}
