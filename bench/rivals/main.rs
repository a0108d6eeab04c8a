//! wiq and tantivy in one process, for the timings that are too short to take from outside.
//! bench/search.py runs it.

mod corpus;
mod race;
mod rival;
mod workload;

use std::path::Path;

/// The allocator of the wiq program, so that tantivy has it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["zipf", documents, out] => corpus::write_zipf(documents.parse()?, Path::new(out)),
        ["index", corpus, folder] => rival::Rival::build(Path::new(corpus), Path::new(folder)),
        ["race", corpus, wiq, tantivy, ref only @ ..] => {
            race::run(Path::new(corpus), Path::new(wiq), Path::new(tantivy), only)
        }
        _ => {
            Err("usage: zipf N OUT | index CORPUS DIR | race CORPUS WIQ_DIR TANTIVY_DIR [WORKLOAD...]".into())
        }
    }
}
