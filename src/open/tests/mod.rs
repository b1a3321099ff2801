//! The tests of `open`.

mod finished;
mod inputs;
mod marks;
mod storeys;
