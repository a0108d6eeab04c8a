//! Lists, records, and tables: lists of records that share one set of column names.

use std::any::Any;
use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use indexmap::IndexSet;

use super::compare::Members;
use super::operators::check_length;
use super::value::Value;
use crate::error::{Error, Result};
use crate::syntax::{Name, advice};

/// The cells of a row for `Table::push`, from anything that converts to a `Value`.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($crate::interp::Value::from($cell)),*] };
}

/// A `Record`: `record! { "indexed" => 3, "ok" => true }`.
macro_rules! record {
    ($($name:expr => $value:expr),* $(,)?) => {
        $crate::interp::Record::from_iter([$(($name, $crate::interp::Value::from($value))),*])
    };
}

pub(crate) use {record, row};

type Columns = Rc<[Name]>;

fn depth_around(values: &[Value]) -> u16 {
    values.iter().map(Value::depth).max().unwrap_or(0).saturating_add(1)
}

#[derive(Debug, Clone)]
pub(crate) struct List(Rc<Items>);

#[derive(Debug, Clone)]
struct Items {
    items: Vec<Value>,
    /// Set where they are known without looking, so that a table with no rows keeps its header.
    columns: Option<Columns>,
    depth: u16,
    /// Made by the first `in`.
    members: OnceCell<Box<Members>>,
    tag: Option<Rc<dyn Any>>,
}

impl List {
    pub fn new(items: Vec<Value>) -> Self {
        Self::under(None, items)
    }

    fn under(columns: Option<Columns>, items: Vec<Value>) -> Self {
        Self(Rc::new(Items {
            depth: depth_around(&items),
            items,
            columns,
            members: OnceCell::new(),
            tag: None,
        }))
    }

    /// Attaches what a later command should know of this very list, such as the topics that a run
    /// tried. Variables and pipes keep it; any list made from this one goes without.
    pub fn with_tag(mut self, tag: impl Any) -> Self {
        Rc::make_mut(&mut self.0).tag = Some(Rc::new(tag));
        self
    }

    pub fn tag<T: Any>(&self) -> Option<&T> {
        self.0.tag.as_deref()?.downcast_ref()
    }

    /// Some of this list's items, under the same header.
    pub fn pick(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.pick_under(self.columns(), positions)
    }

    pub(super) fn pick_under(
        &self,
        columns: Option<Columns>,
        positions: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self::under(columns, positions.into_iter().filter_map(|at| self.get(at).cloned()).collect())
    }

    pub(super) fn members(&self) -> Result<&Members> {
        if let Some(members) = self.0.members.get() {
            return Ok(members);
        }
        let mut members = Box::<Members>::default();
        members.extend(self)?;
        Ok(self.0.members.get_or_init(|| members))
    }

    pub fn is_table(&self) -> bool {
        self.0.columns.is_some()
            || (!self.is_empty() && self.iter().all(|item| matches!(item, Value::Record(_))))
    }

    /// Every name that a row has, in order of first appearance; `None` unless this is a table.
    pub fn columns(&self) -> Option<Columns> {
        if self.0.columns.is_some() || self.is_empty() {
            return self.0.columns.clone();
        }
        let (mut names, mut previous) = (IndexSet::<Name, foldhash::fast::RandomState>::default(), None);
        for item in self.iter() {
            let Value::Record(record) = item else { return None };
            if previous.replace(record.names()) != Some(record.names()) {
                names.extend(record.names().iter().cloned());
            }
        }
        Some(names.into_iter().collect())
    }

    /// Appends in place unless the list is shared.
    pub fn append(&mut self, more: &Self) -> Result<()> {
        check_length(self.len() + more.len())?;
        let list = Rc::make_mut(&mut self.0);
        list.members.get_mut().map_or(Ok(()), |members| members.extend(more))?;
        list.items.extend_from_slice(more);
        list.tag = None;
        list.depth = list.depth.max(more.0.depth);
        if !more.is_empty() && list.columns != more.0.columns {
            list.columns = None;
        }
        Ok(())
    }

    pub(super) fn depth(&self) -> u16 {
        self.0.depth
    }
}

impl Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0.items
    }
}

/// Named values, in order.
#[derive(Debug, Clone)]
pub(crate) struct Record(Rc<Fields>);

#[derive(Debug, Clone)]
struct Fields {
    names: Columns,
    values: Box<[Value]>,
    depth: u16,
    sections: bool,
}

impl Record {
    fn new(names: Columns, mut values: Vec<Value>) -> Self {
        values.resize(names.len(), Value::Null);
        Self(Rc::new(Fields { names, depth: depth_around(&values), values: values.into(), sections: false }))
    }

    /// Makes it print as a page, for a person to read: each field in full under its name, and null
    /// fields left out. Pipes, variables and JSON still see a record.
    pub fn in_sections(mut self) -> Self {
        Rc::make_mut(&mut self.0).sections = true;
        self
    }

    pub fn has_sections(&self) -> bool {
        self.0.sections
    }

    pub fn names(&self) -> &[Name] {
        &self.0.names
    }

    pub fn values(&self) -> &[Value] {
        &self.0.values
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.names().iter().zip(self.values())
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find(|(known, _)| ***known == *name).map(|(_, value)| value)
    }

    /// As `get`, trying `position` first, so that reading a wide row in order takes linear time.
    pub fn get_near(&self, position: usize, name: &str) -> Option<&Value> {
        match self.names().get(position) {
            Some(known) if **known == *name => self.values().get(position),
            _ => self.get(name),
        }
    }

    pub fn no_field(&self, name: &str) -> Error {
        Error::input(format!("the record has no field `{name}`")).with_help(advice(
            name,
            "fields",
            self.names(),
        ))
    }

    pub(super) fn depth(&self) -> u16 {
        self.0.depth
    }
}

/// A name that comes again replaces the earlier value.
impl<N: Into<Name>> FromIterator<(N, Value)> for Record {
    fn from_iter<I: IntoIterator<Item = (N, Value)>>(fields: I) -> Self {
        let fields: indexmap::IndexMap<Name, Value, foldhash::fast::RandomState> =
            fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        Self::new(fields.keys().cloned().collect(), fields.into_values().collect())
    }
}

/// A table being built: `Table::new(["word", "df"]).with_rows(words.map(|w| row![w.text, w.df])).into()`.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    columns: Columns,
    rows: Vec<Value>,
}

impl Table {
    /// A name that comes again is numbered (`id`, `id_2`), so that no column hides another.
    pub fn new<N: Into<Name>>(columns: impl IntoIterator<Item = N>) -> Self {
        let mut names = IndexSet::<Name, foldhash::fast::RandomState>::default();
        for name in columns.into_iter().map(Into::into) {
            let numbered = (2..).map(|number| Name::from(format!("{name}_{number}")));
            names.extend(std::iter::once(name.clone()).chain(numbered).find(|name| !names.contains(name)));
        }
        Self { columns: names.into_iter().collect(), rows: Vec::new() }
    }

    /// One cell for each column; missing ones are null.
    pub fn push(&mut self, cells: Vec<Value>) {
        self.rows.push(Record::new(self.columns.clone(), cells).into());
    }

    pub fn with_rows(mut self, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        rows.into_iter().for_each(|cells| self.push(cells));
        self
    }
}

impl From<Table> for List {
    fn from(table: Table) -> Self {
        Self::under(Some(table.columns), table.rows)
    }
}
