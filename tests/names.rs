//! What a function is called in events, counters and selectors.

use std::cell::Cell;

use method_retry::method_retry;

thread_local!(static SEEN: Cell<&'static str> = const { Cell::new("") });

/// Writes a function that fails and notes its name.
macro_rules! noted {
    ($visibility:vis $name:ident $(, $key:ident = $value:expr)?) => {
        #[method_retry::method_retry(
            initial_interval_ms = 0,
            maximum_attempts = 2,
            on_retry = |it| crate::SEEN.set(it.function()),
            $($key = $value)?
        )]
        $visibility fn $name() -> Result<(), ()> {
            Err(())
        }
    };
}

trait Store {
    fn load() -> Result<(), ()>;
}

mod db {
    pub struct Users;
    pub struct Orders<T>(T);

    impl Users {
        noted!(pub get);
        noted!(pub renamed, name = "users.fetch");
    }

    impl<T> Orders<T> {
        noted!(pub get);
    }

    impl<T> super::Store for Orders<fn() -> T> {
        noted!(load);
    }
}

mod elsewhere {
    impl super::db::Users {
        noted!(pub put);
    }

    impl super::Store for &super::db::Users {
        noted!(load);
    }
}

impl Store for Vec<db::Users> {
    noted!(load);
}

impl Store for (u8, db::Users) {
    noted!(load);
}

trait Shape {}

impl dyn Shape + Send {
    noted!(draw);
}

noted!(r#type);

fn name_of(function: impl FnOnce() -> Result<(), ()>) -> &'static str {
    function().unwrap_err();
    SEEN.take()
}

#[test]
fn a_method_is_named_with_its_type() {
    assert_eq!(name_of(db::Users::get), "names::db::Users::get");
    assert_eq!(name_of(db::Orders::<u8>::get), "names::db::Orders::get");
    assert_eq!(name_of(db::Orders::<fn() -> u8>::load), "names::db::Orders::load");
    assert_eq!(name_of(db::Users::put), "names::db::Users::put");
    assert_eq!(name_of(<&db::Users>::load), "names::db::Users::load");
    assert_eq!(name_of(<dyn Shape + Send>::draw), "names::Shape::draw");
}

#[test]
fn a_method_of_a_foreign_type_is_named_in_its_own_crate() {
    assert_eq!(name_of(Vec::load), "names::Vec::load");
    assert_eq!(name_of(<(u8, db::Users)>::load), "names::Store::load");
}

#[test]
fn a_free_function_is_named_by_its_path() {
    assert_eq!(name_of(r#type), "names::type");
    let in_closure = || {
        noted!(inner);
        inner()
    };
    assert_eq!(name_of(in_closure), "names::a_free_function_is_named_by_its_path::inner");
}

#[test]
fn the_attribute_can_give_a_name() {
    #[method_retry]
    #[allow(dead_code)]
    trait Payments {
        #[method_retry(initial_interval_ms = 1, name = "pay::charge")]
        fn charge(&self) -> Result<(), ()>;
    }

    assert_eq!(name_of(db::Users::renamed), "users.fetch");
    assert_eq!(PaymentsStub::CHARGE.name(), "pay::charge");
}
