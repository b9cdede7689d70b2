//! Runs the code in an attribute's keys, and costs nothing where there is none.

use crate::driver::{Answer, Question};

/// The code in an attribute's keys: a closure, or `()` where there is none.
pub trait Answers<T, E, Lent> {
    const ANY: bool;

    fn answer(&mut self, question: Question<'_, T, E>, lent: &Lent) -> Answer;
}

impl<T, E, Lent> Answers<T, E, Lent> for () {
    const ANY: bool = false;

    fn answer(&mut self, _: Question<'_, T, E>, _: &Lent) -> Answer {
        None
    }
}

impl<T, E, Lent, A: FnMut(Question<'_, T, E>, &Lent) -> Answer> Answers<T, E, Lent> for A {
    const ANY: bool = true;

    #[inline(always)]
    fn answer(&mut self, question: Question<'_, T, E>, lent: &Lent) -> Answer {
        self(question, lent)
    }
}
