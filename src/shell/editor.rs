//! The line editor: history, hints, highlighting, completion and multi-line input.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use colored::{ColoredString, Colorize};
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hinter, HistoryHinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, ColorMode, CompletionType, Config, Context};

use super::complete;
use super::lines::Pending;
use super::repl::Entry;
use crate::error::{Error, ErrorKind, Result, Source};
use crate::interp::Interpreter;
use crate::syntax::{self, Declared, Role};

pub(super) const PROMPT: &str = "wiq> ";
const HISTORY_LINES: usize = 10_000;

pub(super) struct Editor {
    editor: RefCell<rustyline::Editor<Helper, FileHistory>>,
}

#[derive(Default)]
struct Helper {
    interpreter: Weak<RefCell<Interpreter>>,
    /// The line is the answer to a question, and no statement.
    is_asking: bool,
}

impl Editor {
    pub fn new(color: bool) -> Result<Self> {
        let config = Config::builder()
            .max_history_size(HISTORY_LINES)
            .map_err(failure)?
            .history_ignore_space(true)
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .color_mode(if color { ColorMode::Forced } else { ColorMode::Disabled })
            // With stdout in a file, the prompt must still reach the terminal and stay out of the results.
            .behavior(if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                Behavior::Stdio
            } else {
                Behavior::PreferTerm
            })
            .build();
        let mut editor = rustyline::Editor::with_history(config.clone(), FileHistory::with_config(&config))
            .map_err(failure)?;
        editor.set_helper(Some(Helper::default()));
        Ok(Self { editor: editor.into() })
    }

    /// Turns on the help with statements, and loads the history.
    pub fn attach(&self, interpreter: &Rc<RefCell<Interpreter>>) {
        let mut editor = self.editor.borrow_mut();
        editor.set_helper(Some(Helper { interpreter: Rc::downgrade(interpreter), is_asking: false }));
        // A history is a convenience: a missing or unreadable one is no reason to stop.
        drop(history_file().map(|file| editor.load_history(&file)));
    }

    /// Whole statements; `None` at the end of the input.
    pub fn read(&self, prompt: &str) -> Result<Option<String>> {
        let text = self.read_line(prompt, false)?;
        // A crawl's `header` carries passwords and cookies, which are never stored.
        let is_secret =
            |text: &str| text.to_lowercase().split_once("header").is_some_and(|(_, rest)| rest.contains(':'));
        if let Some(text) = text.as_deref().filter(|text| !is_secret(text)) {
            let mut editor = self.editor.borrow_mut();
            drop(editor.add_history_entry(text.trim_end()));
            if let Some(file) = history_file() {
                drop(file.parent().map(std::fs::create_dir_all));
                drop(editor.append_history(&file));
            }
        }
        Ok(text)
    }

    pub fn ask(&self, prompt: &str) -> Result<Option<String>> {
        self.read_line(prompt, true)
    }

    fn read_line(&self, prompt: &str, is_asking: bool) -> Result<Option<String>> {
        let mut editor = self.editor.borrow_mut();
        editor.helper_mut().into_iter().for_each(|helper| helper.is_asking = is_asking);
        match editor.readline(prompt) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Eof) => Ok(None),
            Err(ReadlineError::Interrupted) => Err(Error::interrupted()),
            // A byte that is no UTF-8 costs the line, and not the session.
            Err(ReadlineError::Io(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => {
                Ok(Some(String::new()))
            }
            Err(cause) => Err(failure(cause)),
        }
    }
}

fn failure(cause: ReadlineError) -> Error {
    Error::of(ErrorKind::Io, format!("cannot read from the terminal: {cause}"))
}

fn history_file() -> Option<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(state.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("wiq/history"))
}

impl Helper {
    fn with_interpreter<T>(&self, work: impl FnOnce(&Interpreter) -> T) -> Option<T> {
        let interpreter = self.interpreter.upgrade().filter(|_| !self.is_asking)?;
        interpreter.try_borrow().ok().map(|interpreter| work(&interpreter))
    }
}

/// `text` cut as running it would cut it, with names carried from each entry to the next.
fn entries(text: &str, interpreter: &Interpreter) -> Vec<Entry> {
    let (mut pending, mut declared) = (Pending::new("", 1, true), Declared::default());
    let mut parse = |source: &Arc<Source>| syntax::parse(source, None, interpreter, &mut declared);
    let mut parsed: Vec<_> = text.split('\n').filter_map(|line| pending.push(line, &mut parse)).collect();
    parsed.extend(pending.finish(parse));
    parsed.into_iter().map(|(source, parse)| Entry { source, parse }).collect()
}

fn colored(text: &str, role: Role) -> ColoredString {
    match role {
        Role::Keyword => text.magenta().bold(),
        Role::Command => text.cyan().bold(),
        Role::Option => text.blue(),
        Role::Operator => text.yellow(),
        Role::Variable | Role::Number => text.magenta(),
        Role::String => text.green(),
        Role::Comment => text.dimmed(),
        Role::Unknown => text.red(),
    }
}

fn highlighted(entry: &Entry, interpreter: &Interpreter) -> String {
    let search = entry.as_search(interpreter);
    let (Entry { source, parse }, mut end) =
        search.as_ref().map_or((entry, 0), |search| (search, Entry::SEARCH_OFFSET));
    let mut painted = String::new();
    for (span, role) in parse.roles.iter().skip(search.is_some().into()) {
        painted += &source.text[end..span.start];
        painted += &colored(source.text[span.clone()].trim_end_matches('\n'), *role).to_string();
        end = span.start + source.text[span.clone()].trim_end_matches('\n').len();
    }
    painted + &source.text[end..]
}

impl rustyline::Helper for Helper {}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let paint = |interpreter: &Interpreter| {
            let mut painted: String =
                entries(line, interpreter).iter().map(|entry| highlighted(entry, interpreter)).collect();
            // The newline that ended the last entry.
            painted.pop();
            painted
        };
        self.with_interpreter(paint).map_or(line.into(), Cow::Owned)
    }

    fn highlight_prompt<'b, 's: 'b, 'p: 'b>(&'s self, prompt: &'p str, _: bool) -> Cow<'b, str> {
        prompt.green().bold().to_string().into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        hint.dimmed().to_string().into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Hinter for Helper {
    type Hint = String;

    fn hint(&self, line: &str, position: usize, context: &Context<'_>) -> Option<String> {
        HistoryHinter::new()
            .hint(line, position, context)
            .filter(|hint| !self.is_asking && !hint.contains('\n'))
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_unfinished = |interpreter: &Interpreter| {
            entries(context.input(), interpreter).last().is_some_and(|it| it.parse.unfinished)
        };
        Ok(if self.with_interpreter(is_unfinished) == Some(true) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        position: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let found = self.with_interpreter(|interpreter| complete::candidates(&line[..position], interpreter));
        let (start, candidates) = found.unwrap_or_default();
        let pair = |replacement: String| Pair { display: replacement.trim_end().to_owned(), replacement };
        Ok((start, candidates.into_iter().map(pair).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::Session;

    #[test]
    fn every_keystroke_is_highlighted_without_changing_the_text() {
        let interpreter = &Session::new().interpreter;
        let colour = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
        for typed in [
            "let é = find title:(“crème brûlée” OR c*t) -fish # 東京\n$é | where (rank) < 2 or id ~ '\\d' | top 1",
            "def f(a) {\n  print \"${a.b[0]}\n\" 1e3 }\nf x=“y\nexplain steps find (a\n/3 b)",
            "  (cat AND \"dög\") NOT $last | select a=(count), b; crawl ~/é limit = 5 $",
        ] {
            for (end, _) in typed.char_indices() {
                let line = &typed[..end];
                let painted: String =
                    entries(line, interpreter).iter().map(|entry| highlighted(entry, interpreter)).collect();
                assert_eq!(colour.replace_all(&painted, ""), format!("{line}\n"));
                assert!(line.is_char_boundary(complete::candidates(line, interpreter).0));
            }
        }
    }
}
