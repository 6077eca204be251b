//! The front end's tests, through its public interface. What programs do when run is tested in `tests/language`.

mod layout;
mod limits;
mod messages;
mod rules;
mod support;
mod translation;
mod verification;
