//! Prints the tables in this folder's README.

#![expect(clippy::cast_precision_loss, reason = "the figures are rounded anyway")]

mod sink;

use std::time::{Duration, Instant};

use bytes::Bytes;
use method_retry::grpc::{GrpcRetryLayer, GrpcRetryService, ServiceConfig};
use tokio::runtime::{Builder, Runtime};
use tonic::body::Body;
use tonic::client::GrpcService;
use tonic::transport::Channel;
use tower::BoxError;

use crate::sink::Client;

const ROUNDS: usize = 1001;
const MB: usize = 1_000_000;

fn main() -> Result<(), BoxError> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let channel = runtime.block_on(sink::connect())?;
    let bare = |timeout| Client::new(channel.clone(), timeout);

    println!("| Message | Deadline | Bare, calls/s | Layer's share | Extra bytes allocated |");
    println!("|---|---|---|---|---|");
    let minute = Some(Duration::from_secs(60));
    for (size, calls) in [(100, 50), (MB, 2)] {
        for (name, own, configured) in
            [("None", None, "0s"), ("Both", minute, "60s"), ("Layer only", None, "60s")]
        {
            let batch = Batch { runtime: &runtime, message: vec![7; size].into(), calls };
            let row = batch.compare(bare(own), retrying(&channel, configured)?);
            println!("| {size} B | {name} | {row} |");
        }
    }

    println!("\n| Stream | Bare, peak MB | Layer, peak MB |\n|---|---|---|");
    for megabytes in [10, 100, 1000] {
        let bare = peak(&runtime, bare(None), megabytes);
        let layer = peak(&runtime, retrying(&channel, "0s")?, megabytes);
        println!("| {megabytes} MB | {bare:.1} | {layer:.1} |");
    }
    Ok(())
}

fn retrying(
    channel: &Channel,
    timeout: &str,
) -> Result<Client<GrpcRetryService<Channel>>, BoxError> {
    let config = ServiceConfig::from_json(&format!(
        r#"{{
            "methodConfig": [{{
                "name": [{{ "service": "bench.Sink" }}],
                "timeout": "{timeout}",
                "retryPolicy": {{
                    "maxAttempts": 5, "initialBackoff": "1s", "maxBackoff": "10s",
                    "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE"]
                }}
            }}],
            "retryThrottling": {{ "maxTokens": 10, "tokenRatio": 0.1 }}
        }}"#
    ))?;
    Ok(Client::new(GrpcRetryLayer::new(config).layer(channel.clone()), None))
}

trait Transport: GrpcService<Body, ResponseBody = Body> {}

impl<S: GrpcService<Body, ResponseBody = Body>> Transport for S {}

/// Unary calls, one after another.
struct Batch<'a> {
    runtime: &'a Runtime,
    message: Bytes,
    calls: u32,
}

impl Batch<'_> {
    /// The two take turns in short batches, so that a busy machine slows them alike.
    fn compare(
        &self,
        mut bare: Client<impl Transport>,
        mut layer: Client<impl Transport>,
    ) -> String {
        let rounds: Vec<_> =
            (0..ROUNDS).map(|_| (self.seconds(&mut bare), self.seconds(&mut layer))).collect();
        let rate = median(rounds.iter().map(|(bare, _)| f64::from(self.calls) / bare));
        let share = median(rounds.iter().map(|(bare, layer)| 100.0 * bare / layer));
        let extra = median((0..21).map(|_| self.bytes(&mut layer) - self.bytes(&mut bare)));
        format!("{rate:.0} | {share:.1}% | {extra:.0}")
    }

    fn seconds(&self, client: &mut Client<impl Transport>) -> f64 {
        let start = Instant::now();
        self.runtime.block_on(async {
            for _ in 0..self.calls {
                client.send(&self.message, 1).await;
            }
        });
        start.elapsed().as_secs_f64()
    }

    /// What a call allocates.
    fn bytes(&self, client: &mut Client<impl Transport>) -> f64 {
        let heap = allocation_counter::measure(|| _ = self.seconds(client));
        heap.bytes_total as f64 / f64::from(self.calls)
    }
}

/// The most megabytes of heap in use during one client stream.
fn peak(runtime: &Runtime, mut client: Client<impl Transport>, megabytes: usize) -> f64 {
    let message = Bytes::from(vec![7; MB / 10]);
    let heap =
        allocation_counter::measure(|| runtime.block_on(client.send(&message, megabytes * 10)));
    heap.bytes_max as f64 / MB as f64
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
