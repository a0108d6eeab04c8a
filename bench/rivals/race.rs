//! Times each workload on both engines, compares their answers, and prints a JSON line for it.

use std::path::Path;

use wiq::{Engine, Model};

use crate::Result;
use crate::rival::Rival;
use crate::workload::{Query, Words};

const ROUNDS: usize = 3;
/// A workload that takes this long is steady enough after one round.
const ENOUGH_SECONDS: f64 = 10.0;
const TOP: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// Each round opens the index anew.
    Cold,
    /// Each round follows a pass over the same queries.
    Warm,
}

struct Race<'a> {
    wiq: &'a Path,
    tantivy: &'a Path,
    only: &'a [&'a str],
}

pub fn run(corpus: &Path, wiq: &Path, tantivy: &Path, only: &[&str]) -> Result<()> {
    let (engine, rival) = (Engine::open(wiq)?, Rival::open(tantivy)?);
    let mut words = Words::sample(corpus, |word| Ok(engine.count(word)? == rival.count(word)?))?;
    eprintln!("{} words are left out because the analyzers differ on them", words.left_out);
    let race = Race { wiq, tantivy, only };
    for (name, queries, start) in [
        ("counts, warm", words.boolean(), Start::Warm),
        ("counts, first touch", words.boolean_without_repeats(), Start::Cold),
        ("phrases", words.phrases(), Start::Warm),
    ] {
        race.time(
            (name, &queries, start),
            |engine, query| Ok(engine.count(query)?),
            Rival::count,
            |ours, theirs| Ok(f64::from(ours == theirs)),
        )?;
    }
    let stop_words = stop_words::get("en");
    race.time(
        ("BM25 top 10", &words.ranked(|word| stop_words.contains(&word)), Start::Warm),
        |engine, query| Ok(engine.rank(Model::Bm25, query, TOP)?),
        |rival, query| rival.top(query, TOP),
        |ours, theirs| {
            let theirs: Vec<String> =
                theirs.iter().map(|&address| rival.id(address)).collect::<Result<_>>()?;
            let shared = ours.iter().filter(|hit| theirs.contains(&hit.id)).count();
            Ok(shared as f64 / ours.len().max(theirs.len()) as f64)
        },
    )
}

impl Race<'_> {
    fn time<A, B>(
        &self,
        (name, queries, start): (&str, &[Query], Start),
        ours: impl Fn(&Engine, &str) -> Result<A>,
        theirs: impl Fn(&Rival, &str) -> Result<B>,
        agreement: impl Fn(&A, &B) -> Result<f64>,
    ) -> Result<()> {
        if !self.only.is_empty() && !self.only.iter().any(|wanted| name.contains(wanted)) {
            return Ok(());
        }
        let (mut our_times, mut their_times, mut agreed) = (Vec::new(), Vec::new(), 0.0);
        while our_times.len() < ROUNDS && their_times.first() < Some(&ENOUGH_SECONDS) {
            let (engine, rival) = (Engine::open(self.wiq)?, Rival::open(self.tantivy)?);
            let a = timed(start, &mut our_times, || {
                queries.iter().map(|query| ours(&engine, &query.wiq)).collect()
            })?;
            let b = timed(start, &mut their_times, || {
                queries.iter().map(|query| theirs(&rival, &query.tantivy)).collect()
            })?;
            agreed = a.iter().zip(&b).map(|(a, b)| agreement(a, b)).sum::<Result<f64>>()?;
        }
        let per_query = |mut times: Vec<f64>| {
            times.sort_by(f64::total_cmp);
            1e6 * times[times.len() / 2] / queries.len() as f64
        };
        let line = serde_json::json!({
            "workload": name,
            "queries": queries.len(),
            "wiq_us": per_query(our_times),
            "tantivy_us": per_query(their_times),
            "agreement": agreed / queries.len() as f64,
        });
        println!("{line}");
        Ok(())
    }
}

fn timed<T>(start: Start, times: &mut Vec<f64>, pass: impl Fn() -> Result<Vec<T>>) -> Result<Vec<T>> {
    if start == Start::Warm {
        pass()?;
    }
    let before = cpu_seconds();
    let answers = pass()?;
    times.push(cpu_seconds() - before);
    Ok(answers)
}

fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
