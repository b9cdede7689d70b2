//! Runs a closure as an activity, a local activity or a child workflow on the server.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use futures::FutureExt;
use futures::future::{BoxFuture, LocalBoxFuture, try_join};
use method_retry_temporal::{LocalActivityOptions, PolicyError, execute_local_activity};
use temporalio_client::{
    Client, ClientOptions, Connection, ConnectionOptions, Url, WorkflowFetchHistoryOptions,
    WorkflowGetResultOptions, WorkflowHistory, WorkflowStartOptions,
};
use temporalio_sdk::activities::{ActivityContext, ActivityError, activities};
use temporalio_sdk::runtime::RuntimeOptions;
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};
use temporalio_sdk::workflows::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityExecutionError, ActivityOptions, ChildWorkflowExecutionError, ChildWorkflowOptions,
    Runtime, Worker, WorkerOptions, WorkflowContext, WorkflowResult,
};

/// Ends a test that hangs. None that passes comes near it.
pub const PATIENCE: Duration = Duration::from_mins(3);

pub async fn connect() -> Client {
    let address = std::env::var("TEMPORAL_ADDRESS").expect(
        "these tests need a Temporal server: run `temporal server start-dev --headless \
         --ip 127.0.0.1` and set TEMPORAL_ADDRESS=127.0.0.1:7233",
    );
    let host = address.trim_start_matches("http://");
    let url = Url::parse(&format!("http://{host}")).expect("TEMPORAL_ADDRESS must be host:port");
    let connection = Connection::connect(ConnectionOptions::new(url).build()).await;
    let connection = connection.expect("no Temporal server answers at TEMPORAL_ADDRESS");
    Client::new(connection, ClientOptions::new("default").build()).unwrap()
}

/// A name that no other test or earlier run has used on this server.
pub fn unique_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos();
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    format!("method-retry-test-{now}-{count}")
}

/// Runs a worker for as long as `work` lasts.
pub async fn with_worker<T>(
    client: Client,
    options: WorkerOptions,
    work: impl Future<Output = T>,
) -> T {
    let runtime = Runtime::from_current_tokio(RuntimeOptions::default()).unwrap();
    let mut worker = Worker::new(&runtime, client, options).unwrap();
    let stop = worker.shutdown_handle();
    let both = try_join(worker.run(), work.inspect(|_| stop()).map(Ok));
    let ended = tokio::time::timeout(PATIENCE, Box::pin(both)).await;
    ended.expect("the test hung").unwrap().1
}

pub struct Server {
    pub client: Client,
    queue: String,
}

impl Server {
    /// Runs `test` with a worker and a task queue of its own.
    pub async fn run<T>(test: impl AsyncFnOnce(&Self) -> T) -> T {
        let (client, queue) = (connect().await, unique_name());
        let options = WorkerOptions::new(&queue)
            .register_activities(Activities)
            .register_workflow::<Parent>()
            .unwrap()
            .register_workflow::<Child>()
            .unwrap()
            .build();
        let server = Self { client, queue };
        with_worker(server.client.clone(), options, test(&server)).await
    }

    /// What a workflow gets when it executes `body` as an activity.
    pub async fn activity<F: Future<Output = Result<u32, ActivityError>> + Send + 'static>(
        &self,
        options: impl Fn() -> Result<ActivityOptions, PolicyError> + Send + Sync + 'static,
        body: impl Fn(ActivityContext) -> F + Send + Sync + 'static,
    ) -> Result<u32, ActivityExecutionError> {
        let id = register(body);
        self.workflow(move |ctx| {
            let (id, options) = (id.clone(), options());
            async move { Ok(ctx.execute_activity(Activities::run, id, options?).await) }
        })
        .await
    }

    /// What a workflow gets when it executes `body` as a local activity.
    pub async fn local<F: Future<Output = Result<u32, ActivityError>> + Send + 'static>(
        &self,
        options: impl Fn() -> Result<LocalActivityOptions, PolicyError> + Send + Sync + 'static,
        body: impl Fn(ActivityContext) -> F + Send + Sync + 'static,
    ) -> Result<u32, ActivityExecutionError> {
        let id = register(body);
        self.workflow(move |ctx| {
            let (id, options) = (id.clone(), options());
            async move { Ok(execute_local_activity(&ctx, Activities::run, id, options?).await) }
        })
        .await
    }

    /// What a workflow gets when it starts `body` as a child workflow.
    pub async fn child<F: Future<Output = WorkflowResult<u32>> + 'static>(
        &self,
        options: impl Fn() -> Result<ChildWorkflowOptions, PolicyError> + Send + Sync + 'static,
        body: impl Fn(WorkflowContext<Child>) -> F + Send + Sync + 'static,
    ) -> Result<u32, ChildWorkflowExecutionError> {
        let id = unique_name();
        let body: Body<Child, u32> = Arc::new(move |ctx| body(ctx).boxed_local());
        CHILDREN.lock().unwrap().insert(id.clone(), body);
        self.workflow(move |ctx| {
            let (id, options) = (id.clone(), options());
            async move {
                let mut options = options?;
                options.workflow_id.get_or_insert_with(|| id.clone());
                let child = ctx.start_child_workflow(Child::run, id, options).await?;
                Ok(child.result().await)
            }
        })
        .await
    }

    /// Runs `body` as a workflow, and panics if that fails or if its replay gives something else.
    pub async fn workflow<
        T: Debug + Send + 'static,
        F: Future<Output = WorkflowResult<T>> + 'static,
    >(
        &self,
        body: impl Fn(WorkflowContext<Parent>) -> F + Send + Sync + 'static,
    ) -> T {
        let (id, (sender, receiver)) = (unique_name(), std::sync::mpsc::channel());
        let body: Body<Parent, ()> = Arc::new(move |ctx| {
            let sender = sender.clone();
            let send = move |value| sender.send(value).unwrap();
            body(ctx).map(|result| result.map(send)).boxed_local()
        });
        PARENTS.lock().unwrap().insert(id.clone(), body);
        let start = WorkflowStartOptions::new(&self.queue, &id);
        let handle = self.client.start_workflow(Parent::run, id, start.build());
        let handle = handle.await.unwrap();
        (handle.get_result(WorkflowGetResultOptions::default()).await).unwrap();
        let value = receiver.try_recv().unwrap();
        replay(handle.fetch_history(WorkflowFetchHistoryOptions::default())).await;
        let replayed = receiver.try_iter().last().unwrap();
        assert_eq!(format!("{replayed:?}"), format!("{value:?}"));
        value
    }
}

/// Panics unless the history of a [`Parent`] or a [`Child`] replays.
pub async fn replay(history: WorkflowHistory) {
    let options = WorkflowReplayerOptions::new().register_workflow::<Parent>().unwrap();
    let replayer = WorkflowReplayer::new(options.register_workflow::<Child>().unwrap().build());
    Box::pin(replayer.unwrap().replay_workflow(history)).await.unwrap();
}

/// The input with which [`Activities::run`] runs `body`.
pub fn register<F: Future<Output = Result<u32, ActivityError>> + Send + 'static>(
    body: impl Fn(ActivityContext) -> F + Send + Sync + 'static,
) -> String {
    let id = unique_name();
    let body: ActivityBody = Arc::new(move |ctx| body(ctx).boxed());
    ACTIVITIES.lock().unwrap().insert(id.clone(), body);
    id
}

type ActivityBody =
    Arc<dyn Fn(ActivityContext) -> BoxFuture<'static, Result<u32, ActivityError>> + Send + Sync>;
type Body<W, T> =
    Arc<dyn Fn(WorkflowContext<W>) -> LocalBoxFuture<'static, WorkflowResult<T>> + Send + Sync>;

// A closure cannot be a payload, so its key travels in its place.
static ACTIVITIES: Mutex<BTreeMap<String, ActivityBody>> = Mutex::new(BTreeMap::new());
static PARENTS: Mutex<BTreeMap<String, Body<Parent, ()>>> = Mutex::new(BTreeMap::new());
static CHILDREN: Mutex<BTreeMap<String, Body<Child, u32>>> = Mutex::new(BTreeMap::new());

pub struct Activities;

#[activities]
impl Activities {
    #[activity]
    pub async fn run(ctx: ActivityContext, id: String) -> Result<u32, ActivityError> {
        let body = ACTIVITIES.lock().unwrap()[&id].clone();
        body(ctx).await
    }
}

#[workflow]
#[derive(Default)]
pub struct Parent;

#[workflow_methods]
impl Parent {
    #[run]
    pub async fn run(ctx: &mut WorkflowContext<Self>, id: String) -> WorkflowResult<()> {
        let body = PARENTS.lock().unwrap()[&id].clone();
        body(ctx.clone()).await
    }
}

#[workflow]
#[derive(Default)]
pub struct Child;

#[workflow_methods]
impl Child {
    #[run]
    pub async fn run(ctx: &mut WorkflowContext<Self>, id: String) -> WorkflowResult<u32> {
        let body = CHILDREN.lock().unwrap()[&id].clone();
        body(ctx.clone()).await
    }
}
