//! Where the arguments that cannot be copied rest between attempts.

/// Holds the arguments that each attempt takes and hands back: `()` for none, or an `Option`.
pub trait Lender {
    type Lent;

    fn lend(&mut self) -> Option<Self::Lent>;
    fn take_back(&mut self, lent: Self::Lent);
    fn get(&self) -> Option<&Self::Lent>;
}

impl Lender for () {
    type Lent = ();

    #[inline(always)]
    fn lend(&mut self) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn take_back(&mut self, (): ()) {}

    #[inline(always)]
    fn get(&self) -> Option<&()> {
        Some(self)
    }
}

impl<L> Lender for Option<L> {
    type Lent = L;

    #[inline(always)]
    fn lend(&mut self) -> Option<L> {
        self.take()
    }

    #[inline(always)]
    fn take_back(&mut self, lent: L) {
        *self = Some(lent);
    }

    #[inline(always)]
    fn get(&self) -> Option<&L> {
        self.as_ref()
    }
}
