//! The tests of `open`.

mod finished;
mod inputs;
mod storeys;
