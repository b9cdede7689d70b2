use method_retry_conductor::{Client, Task, TaskResult};
use serde_json::json;

#[test]
fn debug_output_holds_no_payload_or_credential() {
    let secret = json!({ "password": "hunter2" });
    let task = json!({ "taskId": "t-1", "inputData": secret, "outputData": secret, "runtimeMetadata": secret });
    let task: Task = serde_json::from_value(task).unwrap();
    let result = TaskResult::failed("hunter2").with_output(secret).with_log("hunter2");
    let builder = || Client::builder("http://127.0.0.1:8080/api").credentials("hunter2", "hunter2");
    let shown = format!("{task:?} {result:?} {:?} {:?}", builder(), builder().build().unwrap());
    assert!(shown.contains("t-1") && !shown.contains("hunter2"), "{shown}");
}
