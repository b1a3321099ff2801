//! The library's errors as exceptions.

use std::fmt::Display;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::{PyTypeInfo, create_exception};

use crate::convert::word_for;

create_exception!(navscope, Error, PyException, "Something that navscope could not do. `kind` says what sort.");
create_exception!(navscope, FileError, Error, "A file could not be read or written.");
create_exception!(navscope, BakeError, Error, "A scene cannot be baked as it is.");

pub fn of_file(error: navscope::FileError) -> PyErr {
    raised::<FileError>(&error, error.kind())
}

pub fn of_bake(error: navscope::BakeError) -> PyErr {
    raised::<BakeError>(&error, error.kind())
}

fn raised<T: PyTypeInfo>(message: &dyn Display, kind: navscope::ErrorKind) -> PyErr {
    let error = PyErr::new::<T, _>(message.to_string());
    Python::attach(|py| error.value(py).setattr("kind", word_for(kind))).err().unwrap_or(error)
}
