//! Values to and from JSON.

use serde_json::Value as Json;

use super::collections::Record;
use super::value::{Value, as_integer};
use crate::error::Result;

impl Value {
    pub fn to_json(&self) -> Result<Json> {
        Ok(match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Number(number) => as_integer(*number).map_or_else(|| (*number).into(), Json::from),
            Self::String(text) => (**text).into(),
            Self::Query(query) => query.to_string().into(),
            Self::List(_) | Self::Documents(_) => {
                Json::Array(self.to_list()?.iter().map(Self::to_json).collect::<Result<_>>()?)
            }
            Self::Record(record) => {
                let fields = record.iter().map(|(name, value)| Ok((name.to_string(), value.to_json()?)));
                Json::Object(fields.collect::<Result<_>>()?)
            }
        })
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => {
                let rounded = number.as_f64();
                let exact = number.as_i128().is_none_or(|whole| rounded.is_some_and(|n| n as i128 == whole));
                // An integer too long for a number is usually an id, so it keeps its digits.
                if exact { rounded.into() } else { number.to_string().into() }
            }
            Json::String(text) => text.into(),
            Json::Array(items) => items.iter().collect(),
            Json::Object(fields) => {
                fields.iter().map(|(name, value)| (name.as_str(), value.into())).collect::<Record>().into()
            }
        }
    }
}
