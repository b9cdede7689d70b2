//! The rate of unary calls through the layer, as a share of a bare channel's.

use std::time::{Duration, Instant};

use bytes::Bytes;
use method_retry_grpc_bench::{Client, MB, Transport, connect, retrying};
use tower::BoxError;

const ROUNDS: usize = 2001;
/// The same as the config's `"60s"`.
const SECONDS: u64 = 60;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let channel = connect().await?;
    println!("| Message | Beside the policy | Bare, calls/s | Layer's share |\n|---|---|---|---|");
    for (size, calls) in [(100, 20), (MB, 1)] {
        let message = Bytes::from(vec![7; size]);
        for (name, own, configured, is_throttled) in [
            ("Nothing", None, "0s", false),
            ("Throttling", None, "0s", true),
            (
                "A timeout, which the bare channel has too",
                Some(Duration::from_secs(SECONDS)),
                "60s",
                false,
            ),
            ("A timeout", None, "60s", false),
        ] {
            let mut bare = Client::new(channel.clone(), own);
            let mut layer = retrying(&channel, configured, is_throttled)?;
            let (mut rates, mut shares) = (Vec::new(), Vec::new());
            // The two take turns in short batches, so that a busy machine slows them alike.
            for _ in 0..ROUNDS {
                let bare = rate(&mut bare, &message, calls).await;
                rates.push(bare);
                shares.push(100.0 * rate(&mut layer, &message, calls).await / bare);
            }
            println!("| {size} B | {name} | {:.0} | {:.1}% |", median(rates), median(shares));
        }
    }
    Ok(())
}

async fn rate(client: &mut Client<impl Transport>, message: &Bytes, calls: u32) -> f64 {
    let start = Instant::now();
    for _ in 0..calls {
        client.send(message, 1).await;
    }
    f64::from(calls) / start.elapsed().as_secs_f64()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
