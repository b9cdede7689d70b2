//! What the stub of an annotated trait is built from.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::annotation::Annotation;
use crate::error::Setting;
use crate::policy::Abilities;
use crate::{InvalidOptions, PolicyLayer, RetryOptions, RetryPolicy};

/// One method of an annotated trait. Its stub has a constant for each, such as
/// `PaymentsStub::CHARGE`. `S` ties the constant to that stub.
pub struct Method<S> {
    index: usize,
    annotation: &'static Annotation,
    annotated: bool,
    abilities: fn() -> Abilities,
    stub: PhantomData<fn() -> S>,
}

impl<S> Method<S> {
    #[doc(hidden)]
    #[must_use]
    pub const fn __new(
        index: usize,
        annotation: &'static Annotation,
        annotated: bool,
        abilities: fn() -> Abilities,
    ) -> Self {
        Self {
            index,
            annotation,
            annotated,
            abilities,
            stub: PhantomData,
        }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn __annotation(self) -> &'static Annotation {
        self.annotation
    }

    /// The method's path, such as `shop::Payments::charge`.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.annotation.function
    }

    /// The fields and failure types that the method's annotation sets, if it has one.
    /// Its patterns are in the [policy](Self::policy).
    #[must_use]
    pub fn annotation(self) -> Option<RetryOptions> {
        self.annotated.then(|| self.annotation.to_builder().build())
    }

    /// The annotation merged with `options`, whose set fields win.
    ///
    /// # Errors
    ///
    /// Names the first field of the merge that breaks a rule.
    pub fn policy(self, options: &RetryOptions) -> Result<RetryPolicy, InvalidOptions> {
        let layers = [(PolicyLayer::Options, Some(options))];
        RetryPolicy::resolve(self.annotation, &layers, (self.abilities)())
            .map_err(|invalid| invalid.in_method(self.name()))
    }
}

impl<S> Clone for Method<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Method<S> {}

impl<S> fmt::Debug for Method<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Method").field(&self.name()).finish()
    }
}

/// A method as one stub has it, with the error type that its implementation chose.
#[derive(Debug)]
pub struct MethodSite {
    index: usize,
    annotation: &'static Annotation,
    /// `None` if options cannot make the method repeat.
    abilities: Option<Abilities>,
    options: Option<RetryOptions>,
}

impl MethodSite {
    /// `repeatable` says whether run-time options can apply to the method.
    #[must_use]
    pub fn new<S>(method: Method<S>, abilities: Abilities, repeatable: bool) -> Self {
        Self {
            index: method.index,
            annotation: method.annotation,
            abilities: repeatable.then_some(abilities),
            options: None,
        }
    }

    /// The method's run-time options, checked against its annotation.
    fn resolve(&self, all: Option<&RetryOptions>) -> Result<Option<RetryOptions>, InvalidOptions> {
        let own = self.options.as_ref();
        let Some(abilities) = self.abilities else {
            return own.map_or(Ok(None), |_| Err(unrepeatable()));
        };
        let merged = match (all, own) {
            (Some(all), Some(own)) => all.merge(own),
            (all, own) => all.or(own).cloned().unwrap_or_default(),
        };
        if merged == RetryOptions::default() {
            return Ok(None);
        }
        let layers = [(PolicyLayer::Stub, all), (PolicyLayer::Method, own)];
        match RetryPolicy::resolve(self.annotation, &layers, abilities) {
            // The method's own `options = …` may still complete the policy.
            Err(invalid)
                if !(self.annotation.has(Annotation::OPTIONS)
                    && invalid.field() == "initial_interval") =>
            {
                Err(invalid)
            }
            _ => Ok(Some(merged)),
        }
    }
}

fn unrepeatable() -> InvalidOptions {
    let setting = Setting {
        field: "method_options",
        value: "set".to_owned(),
        layer: PolicyLayer::Method,
    };
    let rule = "options apply only to a method that takes `self`, returns a `Result` and whose owned arguments are `Clone`";
    InvalidOptions::new(rule, setting, None)
}

/// A stub's run-time options, by method.
#[derive(Clone, Debug, Default)]
pub struct StubOptions(Arc<[Option<RetryOptions>]>);

impl StubOptions {
    /// The options of the method at `index`.
    #[inline]
    #[must_use]
    pub fn get(&self, index: usize) -> Option<&RetryOptions> {
        self.0.get(index)?.as_ref()
    }

    /// The stub's options under those of the method's own `options = …`.
    #[must_use]
    pub fn under(&self, index: usize, above: Option<RetryOptions>) -> Option<RetryOptions> {
        match (self.get(index), above) {
            (Some(below), Some(above)) => Some(below.merge(&above)),
            (below, above) => above.or_else(|| below.cloned()),
        }
    }
}

/// Builds the stub `S` with run-time options. `K` ties it to that stub's [`Method`] constants.
#[must_use]
pub struct StubBuilder<S, K> {
    stub: S,
    slot: fn(&mut S) -> &mut StubOptions,
    options: Option<RetryOptions>,
    methods: Vec<MethodSite>,
    key: PhantomData<fn() -> K>,
}

impl<S, K> StubBuilder<S, K> {
    #[doc(hidden)]
    pub fn __new(
        stub: S,
        slot: fn(&mut S) -> &mut StubOptions,
        methods: impl Into<Vec<MethodSite>>,
    ) -> Self {
        Self {
            stub,
            slot,
            options: None,
            methods: methods.into(),
            key: PhantomData,
        }
    }

    /// Options for every method, above its annotation. A second call merges above the first.
    pub fn options(mut self, options: &RetryOptions) -> Self {
        stack(&mut self.options, options);
        self
    }

    /// Options for one method, above those for every method. A second call merges above the first.
    pub fn method_options(mut self, method: Method<K>, options: &RetryOptions) -> Self {
        if let Some(site) = self.methods.iter_mut().find(|it| it.index == method.index) {
            stack(&mut site.options, options);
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
            let options = (method.resolve(self.options.as_ref()))
                .map_err(|invalid| invalid.in_method(method.annotation.function))?;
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
        (f.debug_struct("StubBuilder")
            .field("options", &self.options))
        .finish_non_exhaustive()
    }
}
