use method_retry_conductor::{Client, Task, TaskResult};
use method_retry_conductor_test_server::{Fault, Options, Route, TestProxy, TestServer};
use serde_json::json;

use crate::harness::*;

#[test]
fn debug_output_holds_no_payload_or_credential() {
    let secret = json!({ "password": "hunter2" });
    let task = json!({ "taskId": "t-1", "inputData": secret, "outputData": secret, "runtimeMetadata": secret });
    let task: Task = serde_json::from_value(task).unwrap();
    let result = TaskResult::failed("hunter2").with_output(secret).with_log("hunter2");
    let builder = || {
        Client::builder("http://127.0.0.1:8080/api")
            .credentials("hunter2", "hunter2")
            .proxy("http://me:hunter2@127.0.0.1:3128")
    };
    let shown = format!("{task:?} {result:?} {:?} {:?}", builder(), builder().build().unwrap());
    assert!(shown.contains("t-1") && !shown.contains("hunter2"), "{shown}");
}

#[tokio::test]
async fn a_broken_connection_is_reported_without_its_url() {
    let server = TestServer::start(Options { external_above: 0, ..Options::default() }).await;
    let proxy = TestProxy::start(&server).await;
    let client = || client(&server).proxy(format!("http://me:hunter2@{}", proxy.address()));
    server.fail_always(Route::Download, Fault::DropRequest);
    server.fail_always(Route::Other, Fault::DropRequest);
    let id = server.schedule(job());
    finish(&server, runner(client(), 1, echo())).await;
    let error = client().build().unwrap().log(&id, "line").await.unwrap_err();

    let shown = format!("{} {error:?}", server.task(&id).reason.unwrap());
    assert!(shown.contains("the connection failed"), "{shown}");
    assert!(
        !["presigned", "hunter2", "127.0.0.1"].iter().any(|part| shown.contains(part)),
        "{shown}"
    );
}
