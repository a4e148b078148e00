//! Sessions on a scripted model, in real folders.

mod failures;
mod reuse;
mod support;
