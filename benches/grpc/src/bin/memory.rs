//! The client's heap. It is a program of its own, because counting slows each allocation.

use allocation_counter::{AllocationInfo, measure};
use bytes::Bytes;
use method_retry_grpc_bench::{Client, MB, Transport, connect, retrying};
use tokio::runtime::{Builder, Runtime};
use tower::BoxError;

fn main() -> Result<(), BoxError> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let channel = runtime.block_on(connect())?;
    let (mut bare, mut layer) =
        (Client::new(channel.clone(), None), retrying(&channel, "0s", true)?);

    println!("| Unary call | Bare, bytes allocated | Layer, bytes allocated |\n|---|---|---|");
    for size in [100, MB] {
        let (bare, layer) =
            (allocated(&runtime, &mut bare, size), allocated(&runtime, &mut layer, size));
        println!("| {size} B | {bare} | {layer} |");
    }

    println!("\n| Client stream | Bare, peak kB | Layer, peak kB |\n|---|---|---|");
    for megabytes in [10, 100, 1000] {
        let bare = heap(&runtime, &mut bare, MB / 10, megabytes * 10).bytes_max / 1000;
        let layer = heap(&runtime, &mut layer, MB / 10, megabytes * 10).bytes_max / 1000;
        println!("| {megabytes} MB | {bare} | {layer} |");
    }
    Ok(())
}

/// The least of several calls, which leaves out the growth of the connection's own buffers.
fn allocated(runtime: &Runtime, client: &mut Client<impl Transport>, size: usize) -> u64 {
    (0..20).map(|_| heap(runtime, client, size, 1).bytes_total).min().unwrap_or_default()
}

fn heap(
    runtime: &Runtime,
    client: &mut Client<impl Transport>,
    size: usize,
    messages: usize,
) -> AllocationInfo {
    let message = Bytes::from(vec![7; size]);
    measure(|| runtime.block_on(client.send(&message, messages)))
}
