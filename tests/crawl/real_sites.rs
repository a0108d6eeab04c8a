//! The main job on real documentation, served from the folders that Debian installs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use regex::Regex;
use serde_json::Value;

use super::server::{Server, html, status, typed};
use crate::common::{Sandbox, installed_site};

fn serve(folder: PathBuf) -> Server {
    Server::start(move |request| {
        let path = request.target.split('?').next().unwrap();
        match std::fs::read(folder.join(&path[1..])) {
            Ok(body) if path.ends_with(".html") => html(body),
            Ok(body) => typed("application/octet-stream", body),
            Err(_) => status(404),
        }
    })
}

const MAIN_JOB: &str =
    r#"crawl seeds.txt limit 500; find (cat AND dog) NOT fish; rank cosine "..."; cluster k=5"#;

struct Probes {
    /// For `(a OR b) NOT c`. They inflect regularly, so a scan needs no stemmer.
    words: [&'static str; 3],
    query: &'static str,
    best_page: &'static str,
}

fn do_the_main_job(folder: PathBuf, Probes { words, query, best_page }: Probes) {
    let (server, sandbox) = (serve(folder.clone()), Sandbox::new());
    sandbox.write("seeds.txt", server.url("/index.html"));
    let [a, b, c] = words;
    let questions = format!("docs; find ({a} OR {b}) NOT {c}; rank cosine {query:?} | top 2");
    let ask = |statements: &str| -> Vec<Vec<Value>> {
        let stdout = sandbox.run(&["-i", "idx", "-f", "json", "-e", statements]).ok();
        stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let answers = ask(&format!("{MAIN_JOB}; {questions}"));
    assert_eq!(ask(&questions), answers[3..], "a second process answers otherwise");
    let [_, wordless, clusters, docs, found, ranked] = &answers[..] else {
        panic!("{} answers", answers.len())
    };
    let path = |row: &Value| row["id"].as_str().unwrap().replace(&server.url("/"), "");

    assert_eq!((docs.len(), wordless.len()), (500, 0));
    assert!(ranked.iter().any(|row| path(row) == best_page), "{ranked:?}");
    let labels: BTreeSet<&str> = clusters.iter().map(|row| row["label"].as_str().unwrap()).collect();
    assert!(labels.len() == 5 && !labels.contains(""), "{clusters:?}");

    let markup = Regex::new(r"(?s)<script.*?</script>|<style.*?</style>|<!--.*?-->|<[^>]*>").unwrap();
    let [a, b, c] =
        words.map(|word| Regex::new(&format!("(?i)(^|[^a-z0-9]){word}(s|ed|ing)?([^a-z0-9]|$)")).unwrap());
    let matches = |path: &String| {
        let source = std::fs::read(folder.join(path.split('?').next().unwrap())).unwrap();
        let source = String::from_utf8_lossy(&source);
        let text = markup.replace_all(&source, " ");
        (a.is_match(&text) || b.is_match(&text)) && !c.is_match(&text)
    };
    let expected: Vec<String> = docs.iter().map(path).filter(matches).collect();
    assert!(expected.len() > 5);
    assert_eq!(found.iter().map(path).collect::<Vec<_>>(), expected);
}

#[test]
fn the_main_job_on_sqlites_documentation() {
    let Some(page) = installed_site("/usr/share/doc/sqlite3/index.html", "sqlite3-doc") else { return };
    let probes =
        Probes { words: ["deadlock", "unix", "pragma"], query: "json functions", best_page: "json1.html" };
    do_the_main_job(page.parent().unwrap().to_owned(), probes);
}

#[test]
fn the_main_job_on_pythons_documentation() {
    let Some(folder) = installed_site("/usr/share/doc/python3.11/html", "python3.11-doc") else { return };
    let probes = Probes {
        words: ["deadlock", "lambda", "socket"],
        query: "heap queue",
        best_page: "library/heapq.html",
    };
    do_the_main_job(folder, probes);
}
