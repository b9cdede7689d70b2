use super::leases::Leases;
use super::shutdown::Shutdown;
use super::summary::Tally;
use crate::Client;

/// What all lanes of a running [`Runner`](crate::Runner) share.
pub(super) struct Run {
    pub(super) client: Client,
    pub(super) ack: bool,
    pub(super) extend_leases: bool,
    pub(super) read_env: bool,
    pub(super) leases: Leases,
    pub(super) shutdown: Shutdown,
    pub(super) tally: Tally,
}
