//! An agent's size and limits.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The size and the limits of who walks. It never changes: `replace` makes another.
#[pyclass(frozen, eq, module = "navscope")]
#[derive(PartialEq)]
pub struct Agent(pub navscope::Agent);

macro_rules! with_fields {
    ($($field:ident),*) => {
        #[pymethods]
        impl Agent {
            #[new]
            #[pyo3(signature = (**fields))]
            fn new(fields: Option<&Bound<PyDict>>) -> PyResult<Self> {
                Self(navscope::Agent::default()).replace(fields)
            }

            /// The same agent with some fields changed.
            #[pyo3(signature = (**fields))]
            fn replace(&self, fields: Option<&Bound<PyDict>>) -> PyResult<Self> {
                let mut agent = self.0;
                for (key, value) in fields.into_iter().flatten() {
                    match key.to_string().as_str() {
                        $(stringify!($field) => agent.$field = value.extract()?,)*
                        other => {
                            let known = stringify!($($field),*);
                            return Err(PyTypeError::new_err(format!("an agent has no '{other}'; it has {known}")));
                        }
                    }
                }
                Ok(Self(agent))
            }

            fn __repr__(&self) -> String {
                let fields = [$(format!("{}={:?}", stringify!($field), self.0.$field)),*];
                format!("Agent({})", fields.join(", "))
            }

            $(
                #[getter]
                fn $field(&self) -> f64 {
                    self.0.$field
                }
            )*
        }
    };
}

with_fields!(radius, height, max_climb, max_slope, speed, max_drop, max_mantle, max_jump, max_vault, crouch_height);
