//! The one error type: what happened, and what to try.

use std::fmt;
use std::io;
use std::path::Path;

/// The result of anything in wiq that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The causes that a caller may want to tell apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A query, script, option or file is at fault.
    Input,
    /// The operating system refused a read or a write.
    Io,
    /// A stored index does not match its checksums.
    Damaged,
    /// Another process is writing to the index.
    Locked,
    /// The work was stopped on request.
    Interrupted,
}

/// A failure, with its cause and, where there is one, the likely fix.
#[derive(Debug, Clone)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
}

impl Error {
    pub(crate) fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), help: None }))
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Input, message)
    }

    /// Reads as "cannot `action` `path`: cause".
    pub(crate) fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default();
        Self::of(ErrorKind::Io, format!("cannot {action} {}: {cause}", path.display()))
    }

    pub(crate) fn interrupted() -> Self {
        Self::of(ErrorKind::Interrupted, "interrupted")
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What happened.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to try.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())?;
        self.help().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Error {}
