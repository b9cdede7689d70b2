//! Checks the test server with a client that was written for the real one.

use std::time::Duration;

use conductor::error::ConductorError;
use conductor::models::Task;
use conductor::{ConductorClient, Configuration, FnWorker, TaskHandler, WorkerOutput};
use method_retry_conductor_test_server::{NewTask, Options, Route, Status, TestServer, Version};
use serde_json::json;

async fn act_as_asked(task: Task) -> Result<WorkerOutput, ConductorError> {
    Ok(match task.input_data["do"].as_str() {
        Some("fail") if task.retry_count == 0 => WorkerOutput::failed("as asked"),
        Some("give up") => WorkerOutput::FailedWithTerminalError("for good".to_owned()),
        Some("come back") if task.poll_count == 1 => WorkerOutput::in_progress(1),
        _ => WorkerOutput::completed(task.input_data),
    })
}

async fn finish(server: &TestServer, configuration: Configuration, worker: FnWorker) {
    let mut handler = TaskHandler::new(configuration).unwrap();
    handler.add_worker(worker);
    handler.start().await.unwrap();
    server.until_finished().await;
    handler.stop().await.unwrap();
}

#[tokio::test]
async fn the_sdk_takes_tasks_through_every_outcome_on_every_version() {
    for version in Version::ALL {
        let server = TestServer::start(version).await;
        for action in ["complete", "fail", "give up", "come back"] {
            server
                .schedule(NewTask::new("job", &json!({ "do": action })).domain("blue").retries(1));
        }
        let worker = FnWorker::new("job", act_as_asked)
            .with_domain("blue")
            .with_identity("sdk")
            .with_thread_count(4);
        finish(&server, Configuration::new(server.url()), worker).await;

        let tasks = server.tasks();
        let outcomes: Vec<_> =
            tasks.iter().map(|task| (task.status, task.poll_count, task.retry_count)).collect();
        let expected = [
            (Status::Completed, 1, 0),
            (Status::Failed, 1, 0),
            (Status::FailedWithTerminalError, 1, 0),
            (Status::Completed, 2, 0),
            (Status::Completed, 1, 1),
        ];
        assert_eq!(outcomes, expected, "{version:?}");
        assert_eq!(tasks[0].output(), json!({ "do": "complete" }));
        assert_eq!(
            (tasks[1].reason.as_deref(), tasks[1].worker_id.as_deref()),
            (Some("as asked"), Some("sdk"))
        );
    }
}

#[tokio::test]
async fn the_sdk_gets_a_token_or_finds_that_it_needs_none() {
    for credentials in [Some(("key", "secret")), None] {
        let server = TestServer::start(Options { credentials, ..Options::default() }).await;
        server.schedule(NewTask::new("job", &json!({ "do": "complete" })));
        let configuration = Configuration::new(server.url()).with_auth("key", "secret");
        finish(&server, configuration, FnWorker::new("job", act_as_asked)).await;
        assert_eq!(server.exchanges(Route::Update)[0].token.is_some(), credentials.is_some());
    }
}

#[tokio::test]
async fn the_sdk_polls_reads_and_extends_a_lease() {
    for (version, status) in
        [(Version::CURRENT, Status::InProgress), (Version::V3_WITHOUT_LEASES, Status::Scheduled)]
    {
        let server = TestServer::start(version).await;
        let id = server.schedule(NewTask::new("job", &json!({ "n": 1 })));
        let client = ConductorClient::new(Configuration::new(server.url())).unwrap().task_client();

        let task = client.poll_task("job", Some("sdk"), None).await.unwrap().unwrap();
        assert_eq!((&task.task_id, &task.input_data["n"]), (&id, &json!(1)));
        assert_eq!(client.get_task(&id).await.unwrap().worker_id.as_deref(), Some("sdk"));
        assert!(client.get_task("unknown").await.is_err());
        assert!(client.batch_poll("job", None, None, 1, Duration::from_secs(6)).await.is_err());

        let mut heartbeat = WorkerOutput::in_progress(0).into_task_result(&task, "sdk");
        heartbeat.extend_lease = true;
        assert_eq!(client.update_task(&heartbeat).await.unwrap(), id);
        assert_eq!(server.task(&id).status, status);
    }
}
