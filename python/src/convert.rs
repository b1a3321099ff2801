//! Between NumPy's arrays and the library's points.

use std::fmt::Debug;

use heck::ToSnakeCase;
use navscope::Point;
use numpy::ndarray::{Array2, ArrayView2};
use numpy::{AllowTypeChange, IntoPyArray, PyArray1, PyArray2, PyArrayLikeDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Anything that NumPy can make an array of numbers from.
pub type Numbers<'py> = PyArrayLikeDyn<'py, f64, AllowTypeChange>;
pub type Vector<'py> = Bound<'py, PyArray1<f64>>;
pub type Rows<'py> = Bound<'py, PyArray2<f64>>;

/// A variant's name, as Python spells it.
pub fn word_for(variant: impl Debug) -> String {
    format!("{variant:?}").to_snake_case()
}

fn of_numbers(numbers: &[f64]) -> Option<Point> {
    match *numbers {
        [x, z] => Some(Point::plan(x, z)),
        [x, y, z] => Some([x, y, z].into()),
        _ => None,
    }
}

fn refusal(name: &str, wanted: &str, given: &Numbers) -> PyErr {
    PyValueError::new_err(format!("{name} must be {wanted}, but has the shape {:?}", given.as_array().shape()))
}

pub fn point(name: &str, given: &Numbers) -> PyResult<Point> {
    let array = given.as_array();
    let numbers: Vec<f64> = array.iter().copied().take(4).collect();
    of_numbers(&numbers).filter(|_| array.ndim() == 1).ok_or_else(|| refusal(name, "(x, y, z) or (x, z)", given))
}

/// The rows of a table. An empty list is one with no rows.
fn table<'a>(given: &'a Numbers) -> Option<ArrayView2<'a, f64>> {
    let array = given.as_array();
    if array.shape() == [0] { ArrayView2::from_shape((0, 0), &[]).ok() } else { array.into_dimensionality().ok() }
}

pub fn points(name: &str, given: &Numbers) -> PyResult<Vec<Point>> {
    let read = |table: ArrayView2<f64>| table.outer_iter().map(|row| of_numbers(&row.to_vec())).collect();
    table(given).and_then(read).ok_or_else(|| refusal(name, "rows of (x, y, z) or of (x, z)", given))
}

pub fn rows_of<const N: usize>(name: &str, given: &Numbers) -> PyResult<Vec<[f64; N]>> {
    let table = table(given).filter(|table| table.ncols() == N || table.nrows() == 0);
    let table = table.ok_or_else(|| refusal(name, &format!("rows of {N} numbers"), given))?;
    Ok(table.outer_iter().map(|row| std::array::from_fn(|column| row[column])).collect())
}

pub fn triangles(given: &Numbers) -> PyResult<Vec<[u32; 3]>> {
    let rows = rows_of::<3>("triangles", given)?;
    match rows.as_flattened().iter().find(|&&index| f64::from(index as u32) != index) {
        Some(index) => {
            Err(PyValueError::new_err(format!("triangles must hold indices of vertices, and {index} is none")))
        }
        None => Ok(rows.into_iter().map(|row| row.map(|index| index as u32)).collect()),
    }
}

pub fn vector(py: Python<'_>, point: [f64; 3]) -> Vector<'_> {
    PyArray1::from_slice(py, &point)
}

pub fn rows(py: Python<'_>, points: Vec<[f64; 3]>) -> Rows<'_> {
    Array2::from(points).into_pyarray(py)
}
