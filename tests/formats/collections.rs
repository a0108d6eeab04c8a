//! The classic test collections as they are downloaded, and the textbook's samples.

use serde_json::{Value, json};

use crate::common::{Sandbox, public_data};

/// The original files give the ids, titles and words of the collection's converted form.
fn assert_loads_as_converted(collection: &str, original: &str) {
    let Some(folder) = public_data(&format!("collections/{collection}")) else { return };
    let script =
        format!("load \"{}\"; docs | select id title text", folder.join("original").join(original).display());
    let outcome = Sandbox::new().run(&["-f", "jsonl", "-e", &script]);
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
    let summary = |line: &str, id: &str| {
        let record: Value = serde_json::from_str(line).unwrap();
        [id, "title", "text"]
            .map(|key| record[key].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let (loaded, converted) = (outcome.ok(), std::fs::read_to_string(folder.join("corpus.jsonl")).unwrap());
    assert_eq!(loaded.lines().count(), converted.lines().count());
    for (found, expected) in loaded.lines().zip(converted.lines()) {
        assert_eq!(summary(found, "id"), summary(expected, "_id"));
    }
}

#[test]
fn cranfield() {
    assert_loads_as_converted("cranfield", "cran.all.1400");
}

#[test]
fn cisi() {
    assert_loads_as_converted("cisi", "CISI.ALL");
}

#[test]
fn cacm() {
    assert_loads_as_converted("cacm", "cacm.all");
}

#[test]
fn npl() {
    assert_loads_as_converted("npl", "doc-text.trec");
}

#[test]
fn the_samples_have_the_books_counts() {
    let plays = Sandbox::new().ids("load sample:shakespeare; find Brutus AND Caesar AND NOT Calpurnia");
    assert_eq!(plays, ["antony-and-cleopatra", "hamlet"]);
    let frequencies = "load sample:insurance; for word in [\"auto\", \"best\", \"car\", \"insurance\"] { find $word | count }";
    assert_eq!(Sandbox::new().json(frequencies), json!([5, 50, 10, 1]));
    assert_eq!(Sandbox::new().json("load sample:novels; postings jealous | get tf"), json!([10, 7, 11]));
    let targets = Sandbox::new().json("load sample:web7; links | where from == \"d6\" | get to");
    assert_eq!(targets, json!(["d3", "d4", "d6"]));
}
