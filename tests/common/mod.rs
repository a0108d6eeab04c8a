//! Running the built program as a user would.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What a finished run of wiq left behind.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Stdout, of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "stderr: {}", self.stderr);
        self.stdout
    }

    /// Stderr, of a run that must have ended with status 2.
    #[track_caller]
    pub fn error(self) -> String {
        assert_eq!(self.code, Some(2), "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self.stderr
    }
}

/// An empty working directory for runs of wiq.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// wiq in this directory, untouched by the developer's own settings.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wiq"));
        command.current_dir(self.path()).env("HOME", self.path()).env("TMPDIR", self.path());
        for name in ["WIQ_INDEX", "NO_COLOR", "XDG_STATE_HOME", "XDG_DATA_HOME"] {
            command.env_remove(name);
        }
        for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Outcome {
        let mut command = self.command();
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut pipe, stdin) = (child.stdin.take().unwrap(), stdin.as_ref().to_vec());
        // wiq may exit without reading it all, so a failed write is no fault.
        let feeder = std::thread::spawn(move || drop(pipe.write_all(&stdin)));
        let output = child.wait_with_output().unwrap();
        feeder.join().unwrap();
        Outcome {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs statements against this sandbox's stored index, `idx`.
    pub fn script(&self, statements: &str) -> Outcome {
        self.run(&["-i", "idx", "-e", statements])
    }

    /// The last value that the statements print, run against `idx`.
    #[track_caller]
    pub fn json(&self, statements: &str) -> serde_json::Value {
        let stdout = self.run(&["-i", "idx", "-f", "json", "-e", statements]).ok();
        serde_json::from_str(stdout.lines().last().expect("nothing was printed")).unwrap()
    }

    /// The `id` column of the last table that the statements print.
    #[track_caller]
    pub fn ids(&self, statements: &str) -> Vec<String> {
        let rows = self.json(statements);
        rows.as_array().unwrap().iter().map(|row| row["id"].as_str().unwrap().to_owned()).collect()
    }
}

/// A file of the project, such as `scripts/tour.wiq`.
pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// A path in the public test data that `WIQ_DATA` names. Without that, says that the test is skipped.
pub fn public_data(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("WIQ_DATA").map(|data| Path::new(&data).join(name));
    present(path, &format!("set WIQ_DATA to a folder that holds {name}"))
}

/// A site that a Debian package installs. Without it, says that the test is skipped.
pub fn installed_site(path: &str, package: &str) -> Option<PathBuf> {
    present(Some(PathBuf::from(path)), &format!("install {package}"))
}

fn present(path: Option<PathBuf>, remedy: &str) -> Option<PathBuf> {
    let found = path.and_then(|path| path.canonicalize().ok());
    if found.is_none() {
        // Written past the harness's capture, so that a skip is seen.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        std::io::stderr().write_all(format!("SKIPPED {test}: {remedy}\n").as_bytes()).unwrap();
    }
    found
}
