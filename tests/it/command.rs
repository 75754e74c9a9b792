//! Running `ibwhy` as a user would.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// What one run printed, and how it ended.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut assert_cmd::Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The report's incidents above `info`.
    pub fn alarms(&self) -> Vec<Value> {
        let incidents = self.json()["incidents"].as_array().unwrap().clone();
        incidents.into_iter().filter(|incident| incident["severity"] != "info").collect()
    }
}

pub fn command() -> assert_cmd::Command {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_ibwhy"));
    // This machine's own site file must have no say.
    command.env("IBWHY_CONFIG", "/dev/null");
    command
}

pub fn ibwhy(args: &[&str]) -> Run {
    Run::of(command().args(args))
}

/// Runs with `input` on standard input.
pub fn ibwhy_on(input: impl Into<Vec<u8>>, args: &[&str]) -> Run {
    Run::of(command().args(args).write_stdin(input))
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// A folder of files, to run in.
pub struct Files(pub tempfile::TempDir);

impl Files {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let it = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| it.write(name, text));
        it
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn ibwhy(&self, args: &[&str]) -> Run {
        Run::of(command().current_dir(&self.0).args(args))
    }
}
