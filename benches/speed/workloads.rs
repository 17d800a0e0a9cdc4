//! The output that floods a pane: four made-up kinds, and that of four real programs. Also trees of files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, ensure};
use fastrand::Rng;
use tempfile::TempDir;

use crate::terminal::{COLUMNS, ROWS};

/// Is in the name of a tree's first file.
pub const LISTED: char = '\u{1400}';
/// Is in the name of its last file, the only one to hold `module_r`.
pub const SOUGHT: char = '\u{1401}';
const SIZE: usize = 16_000_000;
const WORDS: &str = "request worker cache upstream connection finished retrying in after the of queue \
    src/server/mod.rs 200 404 id=7f3a9c 12.5ms bytes timeout accepted";
const WIDE_WORDS: &str =
    "接続 完了しました 请求 缓存未命中 서버 시작됨 エラー 再試行 数据库 🚀 ✅ 🔥 📦 id=7f3a9c 200";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Plain,
    Coloured,
    Wide,
    Redraws,
    Seq,
    Cargo,
    Git,
    Gcc,
}

pub struct Workloads(TempDir);

impl Workloads {
    pub fn new() -> io::Result<Self> {
        tempfile::tempdir().map(Self)
    }

    /// About 16 MB of the workload, made on first use.
    pub fn file(&self, workload: Workload) -> anyhow::Result<PathBuf> {
        let path = self.0.path().join(format!("{workload:?}"));
        if !path.exists() {
            let sample = workload.sample(self.0.path())?;
            let mut text = sample.repeat(SIZE.div_ceil(sample.len()));
            text.truncate(memchr::memrchr(b'\n', &text[..SIZE]).map_or(SIZE, |end| end + 1));
            if workload == Workload::Redraws {
                text.extend(b"\x1b[m\x1b[?1049l");
            }
            fs::write(&path, text)?;
        }
        Ok(path)
    }

    /// A project with this many source files, made on first use.
    pub fn tree(&self, files: usize) -> io::Result<PathBuf> {
        let root = self.0.path().join(files.to_string());
        if !root.exists() {
            let module = |number| {
                format!("crates/part{}/src/area{}/module_{number}.rs", number / 1_000, number / 50 % 20)
            };
            let marked = [format!("module_{LISTED}.rs"), format!("crates/z/src/z/module_r{SOUGHT}.rs")];
            for path in (0..files).map(module).chain(marked).map(|name| root.join(name)) {
                path.parent().map(fs::create_dir_all).transpose()?;
                fs::File::create(path)?;
            }
        }
        Ok(root)
    }

    /// The same, with a few lines in each file, and all committed.
    pub fn repository(&self, files: usize) -> anyhow::Result<PathBuf> {
        let root = self.0.path().join(format!("git-{files}"));
        if !root.exists() {
            fs::rename(self.tree(files)?, &root)?;
            for file in ignore::Walk::new(&root).flatten().filter(|entry| entry.path().is_file()) {
                fs::write(file.path(), format!("//! {}\n", file.path().display()).repeat(20))?;
            }
            let commit = "-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0 commit -qm Start";
            ["init -q", "add -A", commit].iter().try_for_each(|line| git(&root, line))?;
        }
        Ok(root)
    }
}

pub fn git(folder: &Path, line: &str) -> anyhow::Result<()> {
    let output = Command::new("git")
        .args(line.split(' '))
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        .output()?;
    anyhow::ensure!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

impl Workload {
    fn sample(self, scratch: &Path) -> anyhow::Result<Vec<u8>> {
        let mut random = Rng::with_seed(1);
        Ok(match self {
            Self::Plain => log(|| phrase(&mut random, WORDS, 4..18)),
            Self::Wide => log(|| phrase(&mut random, WIDE_WORDS, 4..18)),
            Self::Coloured => log(|| (0..4).map(|_| coloured(&mut random, WORDS, 1..5)).collect()),
            Self::Redraws => (0..200).flat_map(|_| screenful(&mut random).into_bytes()).collect(),
            Self::Seq => output(Command::new("seq").arg("2200000"))?,
            Self::Git => {
                output(Command::new("git").args(["-C", env!("CARGO_MANIFEST_DIR"), "log", "-p", "--color"]))?
            }
            Self::Cargo => cargo_log(scratch)?,
            Self::Gcc => gcc_log(scratch)?,
        })
    }
}

fn log(mut message: impl FnMut() -> String) -> Vec<u8> {
    let line = |n: u32| format!("12:{:02}:{:02}.{:03} {}\n", n / 600, n / 10 % 60, n * 37 % 1000, message());
    (0..20_000).map(line).collect::<String>().into()
}

fn phrase(random: &mut Rng, words: &str, length: std::ops::Range<usize>) -> String {
    let words: Vec<_> = words.split(' ').collect();
    (0..random.usize(length)).flat_map(|_| [words[random.usize(..words.len())], " "]).collect()
}

fn coloured(random: &mut Rng, words: &str, length: std::ops::Range<usize>) -> String {
    let pen = match random.u8(..3) {
        0 => format!("{}", random.u8(31..38)),
        1 => format!("1;{}", random.u8(31..38)),
        _ => format!("38;5;{}", random.u8(16..)),
    };
    format!("\x1b[{pen}m{}\x1b[0m", phrase(random, words, length))
}

/// A program on the alternate screen that draws each of its rows anew, as `top` does.
fn screenful(random: &mut Rng) -> String {
    let longest_word = WORDS.split(' ').map(str::len).max().unwrap_or(0) + 1;
    let mut screen = String::from("\x1b[?1049h");
    for row in 1..ROWS - 4 {
        screen += &format!("\x1b[{row};1H");
        screen.extend((0..usize::from(COLUMNS) / longest_word / 2).map(|_| coloured(random, WORDS, 2..3)));
        screen += "\x1b[K";
    }
    screen + "\n"
}

fn cargo_log(scratch: &Path) -> anyhow::Result<Vec<u8>> {
    let manifest = "[package]\nname = 'noisy'\nedition = '2024'\n[lib]\npath = 'noisy.rs'\n[workspace]\n";
    let function = |n| format!("fn Step{n}(input: u32) -> u32 {{\n    let mut spare = ({n});\n    {n}\n}}\n");
    fs::write(scratch.join("Cargo.toml"), manifest)?;
    fs::write(scratch.join("noisy.rs"), (0..200).map(function).collect::<String>())?;
    let cargo = Path::new(env!("CARGO"));
    output(
        Command::new(cargo)
            .args(["build", "--offline", "--verbose", "--color=always", "--target-dir=target"])
            .env("RUSTC", cargo.with_file_name("rustc"))
            .current_dir(scratch),
    )
}

fn gcc_log(scratch: &Path) -> anyhow::Result<Vec<u8>> {
    let function =
        |n| format!("int step{n}(unsigned a, int b) {{\n  int spare;\n  printf(\"%s\", a < b);\n}}\n");
    let source = String::from("#include <stdio.h>\n") + &(0..200).map(function).collect::<String>();
    fs::write(scratch.join("noisy.c"), source)?;
    let args = ["-Wall", "-Wextra", "-fdiagnostics-color=always", "-c", "noisy.c"];
    output(Command::new("gcc").args(args).current_dir(scratch))
}

fn output(command: &mut Command) -> anyhow::Result<Vec<u8>> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let all = [output.stdout, output.stderr].concat();
    ensure!(output.status.success() && !all.is_empty(), "{name} failed: {}", String::from_utf8_lossy(&all));
    Ok(all)
}
