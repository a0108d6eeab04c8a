//! `plot`: each kind makes a `Picture`, which is then shown or saved.

mod clusters;
mod laws;
mod links;
mod precision;

use std::path::{Path, PathBuf};

use crate::engine::OutputFile;
use crate::error::{Error, Result};
use crate::interp::{Call, Check, Command, Given, Input, Kind, Param, Style, Text, Theme, Value, record};
use crate::plot::{Ink, Picture};

struct PlotKind {
    name: &'static str,
    /// The options that mean something to it.
    options: &'static [&'static str],
    draw: fn(&Call) -> Result<Picture>,
}

const KINDS: [PlotKind; 5] = [
    PlotKind { name: "clusters", options: &[], draw: clusters::draw },
    PlotKind { name: "links", options: &["pages"], draw: links::draw },
    PlotKind { name: "zipf", options: &[], draw: laws::zipf },
    PlotKind { name: "heaps", options: &[], draw: laws::heaps },
    PlotKind { name: "precision", options: &["qrels"], draw: precision::draw },
];

const NAMES: [&str; KINDS.len()] = {
    let (mut names, mut kind) = ([""; KINDS.len()], 0);
    while kind < KINDS.len() {
        names[kind] = KINDS[kind].name;
        kind += 1;
    }
    names
};

pub(super) const PLOT: Command = Command::new("plot", Theme::Teaching, "Draw a picture, in the terminal or as SVG", plot)
    .input(Input::Optional)
    .arguments(&[
        Param::new("KIND", Kind::Choice(&NAMES), "what to draw"),
        Param::new("FILE", Kind::Path, "an .svg file to save it in").optional(),
    ])
    .options(&[
        Param::new("pages", Kind::Integer(1, 99), "for links, how many pages to show").default("20"),
        Param::new("qrels", Kind::Value, "for precision, the judgements: a file or a table"),
    ])
    .check(CHECK)
    .details(
        "- `clusters`: the piped or all clustered pages, on their first two principal components.\n\
         - `links`: the links among the piped or all pages that have the highest PageRank.\n\
         - `zipf`: each term's frequency against its rank, with Zipf's law.\n\
         - `heaps`: the vocabulary's growth with the text, with Heaps' law.\n\
         - `precision`: interpolated precision against recall for the piped run, or for each run of a piped record.",
    )
    .examples(&[
        "crawl sample:zoo; cluster; plot clusters; plot zipf; plot heaps heaps.svg",
        "load sample:web7; plot links",
        r#"load sample:shakespeare
run ["brutus caesar"] { rank $topic.text } | plot precision qrels=[{topic: 1, id: "hamlet"}]"#,
    ]);

const CHECK: Check = |given| {
    if let Given::Text(name) = given("KIND")
        && let Some(kind) = KINDS.iter().find(|kind| kind.name.eq_ignore_ascii_case(&name))
        && let Some(&option) = KINDS
            .iter()
            .flat_map(|other| other.options)
            .find(|option| given(option).is_present() && !kind.options.contains(option))
    {
        return Err((option, Error::input(format!("`plot {name}` has no option `{option}`"))));
    }
    match given("FILE") {
        Given::Text(file) => require_svg(Path::new(&file)).map_err(|error| ("FILE", error)),
        _ => Ok(()),
    }
};

fn plot(call: &mut Call) -> Result<Value> {
    let name: String = call.get("KIND")?;
    let kind = KINDS.iter().find(|kind| kind.name == name);
    let kind = kind.ok_or_else(|| Error::input(format!("there is no plot of {name}")))?;
    let Some(file) = call.get::<Option<PathBuf>>("FILE")? else {
        let pieces = (kind.draw)(call)?.to_terminal(call.width());
        return Ok(Text::styled(pieces.into_iter().map(|(text, ink)| (text, style(ink)))).into());
    };
    OutputFile::save(&file, &(kind.draw)(call)?.to_svg())?;
    let path = file.display().to_string();
    Ok(call.report(&format!("saved the plot in {path}"), record! { "path" => path }))
}

fn require_svg(file: &Path) -> Result<()> {
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        return Ok(());
    }
    let help = format!("name it {}", file.with_extension("svg").display());
    Err(Error::input(format!("a plot is saved as SVG, which {} is not", file.display())).with_help(help))
}

fn style(ink: Ink) -> Option<Style> {
    match ink {
        Ink::Plain => None,
        Ink::Strong => Some(Style::Heading),
        Ink::Faint => Some(Style::Dim),
        Ink::Colour(number) => Some(Style::Series(number)),
    }
}
