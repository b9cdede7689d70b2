/// The Conductor release to behave like: major, minor, patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// The last 2.x line: batch polls need `/ack`.
    pub const V2: Self = Self(2, 31, 9);
    /// A 3.x on which a lease extension requeues the task.
    pub const V3_WITHOUT_LEASES: Self = Self(3, 9, 0);
    /// A 3.x that extends leases but has no `update-v2`.
    pub const V3_WITHOUT_UPDATE_V2: Self = Self(3, 15, 0);
    /// The first release with `update-v2`, which claims a task after any update.
    pub const V3_FIRST_UPDATE_V2: Self = Self(3, 21, 12);
    /// The newest behaviour.
    pub const CURRENT: Self = Self(3, 32, 0);
    /// One release of each kind.
    pub const ALL: [Self; 5] = [
        Self::V2,
        Self::V3_WITHOUT_LEASES,
        Self::V3_WITHOUT_UPDATE_V2,
        Self::V3_FIRST_UPDATE_V2,
        Self::CURRENT,
    ];

    pub(crate) fn reschedules_in_progress(self) -> bool {
        self >= Self(2, 21, 0)
    }

    pub(crate) fn acks_single_polls(self) -> bool {
        self >= Self(2, 24, 2)
    }

    pub(crate) fn is_3x(self) -> bool {
        self >= Self(3, 0, 0)
    }

    pub(crate) fn acks_batch_polls(self) -> bool {
        self >= Self(3, 8, 1)
    }

    pub(crate) fn extends_leases(self) -> bool {
        self >= Self(3, 10, 7)
    }

    pub(crate) fn has_update_v2(self) -> bool {
        self >= Self::V3_FIRST_UPDATE_V2
    }

    pub(crate) fn claims_after_any_update(self) -> bool {
        self < Self::CURRENT
    }

    pub(crate) fn accepts_canceled(self) -> bool {
        self >= Self::CURRENT
    }

    pub(crate) fn reports_wrong_method_as_500(self) -> bool {
        self.is_3x() && self < Self::CURRENT
    }
}
