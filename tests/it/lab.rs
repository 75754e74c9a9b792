//! A simulated subnet: ibsim, run by a real OpenSM.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::command::Run;
use crate::tree::Tree;

/// A process that ends with its owner.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        match found() {
            Some(found) => return found,
            None => {
                assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}")
            }
        }
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub struct Lab {
    /// The simulator, then OpenSM.
    programs: Vec<Running>,
    pub folder: tempfile::TempDir,
}

impl Lab {
    pub fn start(tree: &Tree) -> Self {
        Self::of(&tree.ibnetdiscover())
    }

    /// `topology` must have the adapter that is `Tree`'s first host.
    pub fn of(topology: &str) -> Self {
        let mut lab = Self { programs: Vec::new(), folder: tempfile::tempdir().unwrap() };
        std::fs::write(lab.path("fabric"), topology).unwrap();
        std::fs::write(lab.path("opensm.conf"), "force_log_flush TRUE\n").unwrap();
        lab.spawn(
            lab.command("ibsim").env_remove("LD_PRELOAD").args(["-s", "fabric"]),
            "ibsim.out",
            "simulator ready",
        );
        lab.spawn(
            lab.command("opensm").args([
                "-F",
                "opensm.conf",
                "-f",
                "opensm.log",
                "--dump_files_dir",
                ".",
                "-s",
                "0",
            ]),
            "opensm.log",
            "SUBNET UP",
        );
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn await_text(&self, file: &str, text: &str) {
        wait_for(text, || {
            std::fs::read_to_string(self.path(file)).ok().filter(|all| all.contains(text))
        });
    }

    fn spawn(&mut self, command: &mut Command, file: &str, ready: &str) {
        let out =
            std::fs::File::create(self.path(&format!("{}.out", command.get_program().display())))
                .unwrap();
        self.programs.push(Running(
            command
                .stdin(Stdio::piped())
                .stdout(out.try_clone().unwrap())
                .stderr(out)
                .spawn()
                .unwrap(),
        ));
        self.await_text(file, ready);
    }

    /// A program that sees the subnet from the first host.
    pub fn command(&self, program: &str) -> Command {
        let shim = format!("/usr/lib/{}-linux-gnu/umad2sim/libumad2sim.so", std::env::consts::ARCH);
        let mut command = Command::new(program);
        command
            .current_dir(&self.folder)
            .env("LD_PRELOAD", shim)
            .env("IBSIM_SOCKNAME", self.folder.path().file_name().unwrap());
        command
            .env("SIM_HOST", Tree::id(1))
            .env("IBWHY_CONFIG", "/dev/null")
            .env("OSM_CACHE_DIR", self.folder.path())
            .env("OSM_TMP_DIR", self.folder.path());
        command
    }

    pub fn tool(&self, line: &str) -> String {
        let (program, args) = line.split_once(' ').unwrap_or((line, ""));
        String::from_utf8(
            self.command(program).args(args.split_whitespace()).output().unwrap().stdout,
        )
        .unwrap()
    }

    pub fn ibwhy(&self, args: &str) -> Run {
        Run::of(
            assert_cmd::Command::from_std(self.command(env!("CARGO_BIN_EXE_ibwhy")))
                .args(args.split(' ')),
        )
    }

    pub fn console(&mut self, command: &str) {
        let mark = format!("#done{}", std::fs::metadata(self.path("ibsim.out")).unwrap().len());
        writeln!(self.programs[0].0.stdin.as_ref().unwrap(), "{command}\n{mark}").unwrap();
        self.await_text("ibsim.out", &mark);
    }
}
