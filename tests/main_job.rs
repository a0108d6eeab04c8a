//! From a site to answers in one line, in each way of running it.

use crate::common::{Sandbox, project_file};

const LINE: &str =
    r#"crawl seeds.txt limit 500; find (cat AND dog) NOT fish; rank cosine "..."; cluster k=5"#;

#[test]
fn the_line_gives_the_same_from_a_file_an_argument_and_stdin() {
    let sandbox = Sandbox::new();
    sandbox.write("seeds.txt", "sample:zoo\n");
    sandbox.write("job.wiq", LINE);
    let printed = sandbox.run(&["-f", "json", "-e", LINE]).ok();
    assert_eq!(sandbox.run(&["-f", "json", "job.wiq"]).ok(), printed);
    assert_eq!(sandbox.pipe(&["-f", "json"], LINE).ok(), printed);

    let tables: Vec<Vec<serde_json::Value>> =
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let [found, ranked, clusters] = tables.as_slice() else { panic!("{printed}") };
    assert!(ranked.is_empty() && clusters.len() == 5);

    let pages = sandbox.json("crawl seeds.txt; for page in (docs) { show $page.id }");
    let has = |page: &serde_json::Value, pattern: &str| {
        let text = format!("{} {}", page["title"].as_str().unwrap(), page["text"].as_str().unwrap());
        regex::Regex::new(&format!(r"(?i)\b{pattern}\b")).unwrap().is_match(&text)
    };
    let pages = pages.as_array().unwrap().iter();
    let expected =
        pages.filter(|page| has(page, "cats?") && has(page, "dogs?") && !has(page, "fish(es|ing|ed)?"));
    assert!(found.len() > 1 && found.iter().map(|row| &row["id"]).eq(expected.map(|page| &page["id"])));
}

#[test]
fn the_tour_runs_from_any_folder_and_fits_about_one_screen() {
    let tour = project_file("scripts/tour.wiq");
    let printed = Sandbox::new().run(&["-f", "table", tour.to_str().unwrap()]).ok();
    assert!(printed.contains("zoo.test/animals/"), "{printed}");
    assert!((20..45).contains(&printed.lines().count()), "{printed}");
}
