//! How a replay follows the real algorithms.

/// Is told each step of an algorithm. `()` ignores them at no cost, and a `Vec` keeps them.
pub trait Watch<Step> {
    fn see(&mut self, step: impl FnOnce() -> Step);
}

impl<Step> Watch<Step> for () {
    #[inline(always)]
    fn see(&mut self, _: impl FnOnce() -> Step) {}
}

impl<Step> Watch<Step> for Vec<Step> {
    fn see(&mut self, step: impl FnOnce() -> Step) {
        self.push(step());
    }
}
