//! The tests of `open`.

mod erasing;
mod finished;
mod inputs;
mod marks;
mod storeys;
