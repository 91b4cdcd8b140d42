//! What fifty entities add to `cargo check`.
//!
//! It runs the compiler as `cargo check` does for one crate, against the libraries that this
//! program was built from, so that the SDK need not be checked first.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    Result,
    measure::median,
    report::{Report, Target, duration},
};

const ENTITIES: usize = 50;
/// The unit of the CPU times in `/proc`.
const TICKS_A_SECOND: f64 = 100.0;

pub fn run(report: &mut Report) -> Result {
    report.group("Compile time", &["dynamo-entity and serde", "serde alone"]);
    let name = "`cargo check` of 50 entities with two indexes each";
    if !report.wants(name) {
        return Ok(());
    }
    let program = std::env::current_exe()?;
    let (libraries, folder) = (program.with_file_name("deps"), program.with_file_name("fifty-entities"));
    let (mut ours, mut serde) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        ours.push(check(&source(true), &libraries, &folder)?);
        serde.push(check(&source(false), &libraries, &folder)?);
    }
    let seconds = [median(ours), median(serde)];
    report.row(name, &seconds.map(duration), seconds[0] / seconds[1], Target::AtMost(2.0));
    Ok(())
}

fn source(with_entities: bool) -> String {
    let mut source = "use serde::{Deserialize, Serialize};\n".to_owned();
    for n in 0..ENTITIES {
        source += "#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]\n";
        if with_entities {
            source += &format!(
                r#"#[derive(dynamo_entity::Entity)]
#[entity(pk = "E{n}#<id>", sk = "ITEM#<date>#<number>")]
#[entity(index(by_owner, on = "GSI1", pk = "OWNER{n}#<owner>", sk = "<date>#<id>"))]
#[entity(index(by_status, on = "GSI2", pk = "STATUS{n}#<status>", sk = "<created>"))]
"#
            );
        }
        source += &format!(
            "pub struct E{n} {{ id: String, date: jiff::civil::Date, number: u32, owner: String, status: String, \
             created: jiff::Timestamp, cents: u64, note: Option<String> }}\n"
        );
    }
    let variants: Vec<String> = (0..ENTITIES).map(|n| format!("E{n}(E{n})")).collect();
    let derives = if with_entities { "Debug, dynamo_entity::Schema" } else { "Debug" };
    source + &format!("#[derive({derives})]\npub enum All {{ {} }}\n", variants.join(", "))
}

/// The compiler's CPU seconds for `source`, with nothing cached.
fn check(source: &str, libraries: &Path, folder: &Path) -> Result<f64> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir(folder)?;
    fs::write(folder.join("lib.rs"), source)?;
    let mut rustc = Command::new("rustc");
    rustc.current_dir(folder).arg("-L").arg(libraries);
    rustc.args(["lib.rs", "--edition=2024", "--crate-type=lib", "--emit=metadata", "-Cincremental=cache"]);
    for name in ["dynamo_entity", "jiff", "serde"] {
        rustc.arg(format!("--extern={name}={}", newest_library(libraries, name)?.display()));
    }
    let before = cpu_of_children()?;
    if !rustc.status()?.success() {
        return Err("the fifty entities do not compile".into());
    }
    Ok(cpu_of_children()? - before)
}

fn newest_library(libraries: &Path, name: &str) -> Result<PathBuf> {
    let prefix = format!("lib{name}-");
    let builds = fs::read_dir(libraries)?.flatten().filter(|file| {
        file.file_name().to_str().is_some_and(|file| file.starts_with(&prefix) && file.ends_with(".rlib"))
    });
    let newest = builds.max_by_key(|file| file.metadata().and_then(|file| file.modified()).ok());
    Ok(newest.ok_or_else(|| format!("`{name}` is not built in {}", libraries.display()))?.path())
}

fn cpu_of_children() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, after_name) = stat.rsplit_once(')').ok_or("`/proc/self/stat` has no program name")?;
    // `cutime` and `cstime`.
    let ticks = after_name.split_whitespace().skip(13).take(2).map(|ticks| Ok(ticks.parse::<f64>()?));
    Ok(ticks.sum::<Result<f64>>()? / TICKS_A_SECOND)
}
