//! Web archives: ISO 28500, with Common Crawl's WET files of extracted text.

mod http;
mod reader;
mod writer;

pub(super) use http::{Headers, Response};
pub(super) use reader::{Defect, Reader};
pub(crate) use writer::{Exchange, Verdict, Writer};

/// Fields of wiq's own on a response, which let an archive load as the crawl indexed it.
pub(super) const INDEXED: &str = "WIQ-Indexed";
pub(super) const SAME_AS: &str = "WIQ-Same-As";
