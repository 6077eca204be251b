//! The loop that picks an input, mutates it, tries it and keeps what failed.
//!
//! Half of the readers are PatLang, where machine coverage says little. So the guide is what a reader says: a mutant
//! that draws a message never seen before joins the corpus.
//!
//! Everything is kept in `target/tmp/fuzz/READER/`. `current/` has the input being tried, and so is the culprit after a
//! signal or a hang. Each `fault-*/` has an input that failed. Those are tried first, and are removed once they pass.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, fs, process, thread};

use fastrand::Rng;
use regex::Regex;

use crate::mutation;

/// Files, by name.
pub type Input = BTreeMap<String, Vec<u8>>;

pub struct Reader {
    pub name: &'static str,
    pub corpus: fn() -> Vec<Input>,
    /// Gives what the reader said, and panics at a fault.
    pub read: fn(&Input) -> String,
    /// How many mutants an ordinary test run tries.
    pub quick_rounds: usize,
}

/// The processor time after which one input counts as a hang.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn fuzz(reader: &Reader) {
    let seconds = env::var("PAT_FUZZ_SECONDS").ok().map(|text| text.parse().expect("PAT_FUZZ_SECONDS is a number"));
    let mut campaign = Campaign::new(reader, seconds.map_or(1, |_| fastrand::u64(..)));
    match seconds {
        Some(seconds) => campaign.run_for(Duration::from_secs_f64(seconds)),
        None => (0..reader.quick_rounds).for_each(|_| campaign.try_mutant()),
    }
    assert!(campaign.messages.len() > 2, "the mutants for {} all meet the same end", reader.name);
    assert!(campaign.faults.is_empty(), "these inputs fail: {:#?}", campaign.faults);
}

struct Campaign<'r> {
    reader: &'r Reader,
    folder: PathBuf,
    random: Rng,
    originals: Vec<Input>,
    novelties: Vec<Input>,
    messages: HashSet<u64>,
    faults: HashSet<PathBuf>,
    heartbeat: Sender<()>,
}

impl Campaign<'_> {
    fn new(reader: &Reader, seed: u64) -> Campaign<'_> {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz").join(reader.name);
        fs::create_dir_all(&folder).unwrap();
        let mut campaign = Campaign {
            reader,
            heartbeat: watch_for_hangs(folder.join("current")),
            folder,
            random: Rng::with_seed(seed),
            originals: (reader.corpus)(),
            novelties: Vec::new(),
            messages: HashSet::new(),
            faults: HashSet::new(),
        };
        for path in entries(&campaign.folder).into_iter().filter(|path| !path.ends_with("current")) {
            let input = load(&path);
            fs::remove_dir_all(path).unwrap();
            campaign.try_input(input);
        }
        campaign
    }

    fn run_for(&mut self, time: Duration) {
        let (start, mut count) = (processor_time(), 0);
        while processor_time() - start < time {
            self.try_mutant();
            count += 1;
        }
        let (name, messages, faults) = (self.reader.name, self.messages.len(), self.faults.len());
        println!("{name}: {count} inputs in {time:.0?}, {messages} kinds of message, {faults} of fault");
    }

    fn try_mutant(&mut self) {
        let is_novel = !self.novelties.is_empty() && self.random.u8(..3) == 0;
        let parent = self.random.choice(if is_novel { &self.novelties } else { &self.originals }).unwrap();
        let donor = self.random.choice(&self.originals).unwrap();
        let mutant = mutation::mutant(parent, donor, &mut self.random);
        self.try_input(mutant);
    }

    fn try_input(&mut self, input: Input) {
        save(&input, &self.folder.join("current"));
        self.heartbeat.send(()).unwrap();
        match panic::catch_unwind(AssertUnwindSafe(|| (self.reader.read)(&input))) {
            Ok(message) if self.messages.insert(kind_of(&message)) => self.novelties.push(input),
            Ok(_) => {}
            Err(panic) => {
                let message = panic.downcast_ref().map(String::as_str).or(panic.downcast_ref().copied());
                let path = self.folder.join(format!("fault-{:016x}", kind_of(message.unwrap_or_default())));
                if self.faults.insert(path.clone()) {
                    println!("that input is in {}", path.display());
                    save(&input, &path);
                }
            }
        }
    }
}

/// The same for messages whose first lines differ only in what they quote and count.
fn kind_of(message: &str) -> u64 {
    static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"`[^`]*`|"[^"]*"|\w*[0-9A-Z_]\w*"#).unwrap());
    let headline = PARTICULARS.replace_all(message.lines().next().unwrap_or_default(), "");
    BuildHasherDefault::<DefaultHasher>::new().hash_one(headline)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn load(folder: &Path) -> Input {
    let file = |path: PathBuf| (path.file_name().unwrap().display().to_string(), fs::read(path).unwrap());
    entries(folder).into_iter().map(file).collect()
}

/// All of a reader's inputs have the same names, so this leaves nothing of the last.
fn save(input: &Input, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for (name, bytes) in input {
        fs::write(folder.join(name), bytes).unwrap();
    }
}

/// Ends the process if the sender stays silent for too long, until it is dropped.
fn watch_for_hangs(culprit: PathBuf) -> Sender<()> {
    let (heartbeat, beats) = mpsc::channel();
    thread::spawn(move || {
        let mut latest = processor_time();
        loop {
            match beats.recv_timeout(Duration::from_secs(1)) {
                Ok(()) => latest = processor_time(),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if processor_time() - latest < PATIENCE => {}
                Err(RecvTimeoutError::Timeout) => {
                    eprintln!("the input in {} hangs", culprit.display());
                    process::exit(1);
                }
            }
        }
    });
    heartbeat
}

/// Unlike wall time, it does not depend on what else the machine is doing.
fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
