use axum::http::Method;

pub(crate) const PAGE_PATH: &str = "/maintenance";

/// The kinds of request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// A single or batch poll.
    Poll,
    /// `POST /tasks` with a result.
    Update,
    /// `POST /tasks` with a lease extension.
    Lease,
    /// `POST /tasks/update-v2`.
    UpdateV2,
    /// `POST /tasks/{id}/ack`.
    Ack,
    /// `POST /token`.
    Token,
    /// A request for a payload's location.
    Location,
    /// A download from payload storage.
    Download,
    /// An upload to payload storage.
    Upload,
    /// The page to which [`Fault::redirect`](crate::Fault::redirect) leads.
    Page,
    /// Anything else, such as reading a task or writing its log.
    Other,
}

impl Route {
    pub(crate) fn of(method: &Method, path: &str, body: &[u8]) -> Self {
        match path {
            "/api/tasks" if extends_lease(body) => Self::Lease,
            "/api/tasks" => Self::Update,
            "/api/tasks/update-v2" => Self::UpdateV2,
            PAGE_PATH => Self::Page,
            "/api/token" => Self::Token,
            "/api/tasks/externalstoragelocation" => Self::Location,
            _ if path.starts_with("/api/tasks/poll/") => Self::Poll,
            _ if path.starts_with("/storage/") && method == Method::PUT => Self::Upload,
            _ if path.starts_with("/storage/") => Self::Download,
            _ if path.ends_with("/ack") => Self::Ack,
            _ => Self::Other,
        }
    }
}

fn extends_lease(body: &[u8]) -> bool {
    str::from_utf8(body).is_ok_and(|body| body.contains(r#""extendLease":true"#))
}
