//! The builder of a stub.

use std::fmt;
use std::marker::PhantomData;

use super::method::Method;
use super::options::StubOptions;
use super::wrapped::WrappedMethod;
use crate::options::RetryOptions;
use crate::policy::InvalidOptions;

/// Builds the stub `S` with run-time options. `K` ties it to that stub's [`Method`] constants.
///
/// ```
/// use method_retry::{RetryOptions, method_retry};
///
/// #[method_retry]
/// trait Store {
///     #[method_retry(initial_interval_secs = 1)]
///     fn load(&self) -> std::io::Result<u32>;
/// }
/// # impl Store for () { fn load(&self) -> std::io::Result<u32> { Ok(7) } }
/// # let disk = ();
///
/// let twice = RetryOptions::builder().maximum_attempts(2).build();
/// let store = StoreStub::builder(disk).method_options(StoreStub::LOAD, &twice).build()?;
/// # assert_eq!(store.load().unwrap(), 7);
/// # Ok::<(), method_retry::InvalidOptions>(())
/// ```
#[must_use]
pub struct StubBuilder<S, K> {
    stub: S,
    slot: fn(&mut S) -> &mut StubOptions,
    options: Option<RetryOptions>,
    methods: Vec<WrappedMethod>,
    key: PhantomData<fn() -> K>,
}

impl<S, K> StubBuilder<S, K> {
    #[doc(hidden)]
    pub fn __new(
        stub: S,
        slot: fn(&mut S) -> &mut StubOptions,
        methods: impl Into<Vec<WrappedMethod>>,
    ) -> Self {
        Self { stub, slot, options: None, methods: methods.into(), key: PhantomData }
    }

    /// Options for every method, above its annotation. A second call merges above the first.
    pub fn options(mut self, options: &RetryOptions) -> Self {
        stack(&mut self.options, options);
        self
    }

    /// Options for one method, above those for every method. A second call merges above the first.
    pub fn method_options(mut self, method: Method<K>, options: &RetryOptions) -> Self {
        if let Some(wrapped) = self.methods.iter_mut().find(|it| it.index == method.index) {
            stack(&mut wrapped.options, options);
        }
        self
    }

    /// Checks the merge for each method, and gives the stub.
    ///
    /// # Errors
    ///
    /// Names the first method whose merge breaks a rule, with the field and the layer at fault.
    pub fn build(mut self) -> Result<S, InvalidOptions> {
        let mut resolved = Vec::new();
        for method in &self.methods {
            let options = (method.options_above(self.options.as_ref()))
                .map_err(|invalid| invalid.in_method(method.annotation.function()))?;
            // A method that `cfg` left out leaves a gap.
            resolved.resize(method.index, None);
            resolved.push(options);
        }
        *(self.slot)(&mut self.stub) = StubOptions(resolved.into());
        Ok(self.stub)
    }
}

fn stack(layer: &mut Option<RetryOptions>, above: &RetryOptions) {
    *layer = Some(layer.take().unwrap_or_default().merge(above));
}

impl<S, K> fmt::Debug for StubBuilder<S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("StubBuilder").field("options", &self.options)).finish_non_exhaustive()
    }
}
