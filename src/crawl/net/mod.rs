//! HTTP, one request at a time: no redirect is followed and nothing is retried here.

mod address;
mod clients;
mod failure;
mod runtime;
mod tls;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use percent_encoding::{CONTROLS, percent_encode};
use reqwest::StatusCode;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use tokio::time::{Instant, timeout_at};
use url::Url;

pub(super) use address::is_loopback;
use clients::Clients;
pub(super) use failure::{Cause, Failure};
pub(super) use runtime::Runtime;

use super::job::UrlParts;
use super::options::Connection;
use super::zoo;
use crate::error::{Error, Result};
use crate::ingest::coding;

const ACCEPT: &str = "text/html, application/xhtml+xml, text/plain;q=0.8, */*;q=0.5";

/// An unwanted body is still read if it is this small and this quick, to keep the connection.
const DRAIN_BYTES: usize = 64 << 10;
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// What to do with a body, once its headers are known.
#[derive(Debug, Clone, Copy)]
pub(super) enum Appetite {
    /// Read it, unless it is larger than this.
    Whole(usize),
    /// Read this much of its start.
    Start(usize),
    Nothing,
}

#[derive(Debug)]
pub(super) struct Response {
    /// The request's headers, less the user's own, which are never stored.
    pub sent: HeaderMap,
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Decompressed.
    pub body: Vec<u8>,
    pub truncated: bool,
}

pub(super) struct Fetcher {
    connection: Connection,
    agent: HeaderValue,
    seed_origins: foldhash::HashSet<String>,
    clients: Clients,
}

/// Whether a host is on this machine, where nobody needs a rest.
pub(super) fn is_local(host: &str) -> bool {
    host == zoo::HOST || is_loopback(host)
}

impl Fetcher {
    /// `seeds` unlock addresses and receive the user's headers. `hosts` connections are kept open.
    pub(super) fn new<'a>(
        connection: &Connection,
        seeds: impl IntoIterator<Item = &'a str>,
        hosts: usize,
    ) -> Result<Self> {
        let agent = HeaderValue::from_str(&connection.agent)
            .map_err(|_| Error::input("agent= must be one line of text, with no control characters"))?;
        let seeds: Vec<UrlParts<'_>> = seeds.into_iter().map(UrlParts::of).collect();
        let guard = Arc::new(address::AddressGuard::new(seeds.iter().map(|seed| seed.host)));
        Ok(Self {
            clients: Clients::new(connection, guard, hosts)?,
            seed_origins: seeds.iter().map(|seed| seed.origin.to_owned()).collect(),
            connection: connection.clone(),
            agent,
        })
    }

    pub(super) async fn get(
        &self,
        url: &Url,
        mut sent: HeaderMap,
        appetite: impl FnOnce(StatusCode, &HeaderMap) -> Appetite,
    ) -> Result<Response, Failure> {
        let parts = UrlParts::of(url.as_str());
        let client = self.clients.for_origin(parts)?;
        sent.insert(header::USER_AGENT, self.agent.clone());
        sent.insert(header::ACCEPT, HeaderValue::from_static(ACCEPT));
        let request = client.get(url.clone()).headers(sent.clone()).headers(self.own_headers(parts));

        let timeout = self.connection.timeout;
        let deadline = Instant::now() + timeout.min(Duration::from_secs(86_400));
        let mut incoming =
            timeout_at(deadline, request.send()).await.map_err(|_| Failure::silence(timeout))??;
        let (status, headers) = (incoming.status(), std::mem::take(incoming.headers_mut()));
        let mut response = Response { sent, status, headers, body: Vec::new(), truncated: true };

        let fits = |most: usize| incoming.content_length().is_none_or(|length| length <= most as u64);
        match appetite(status, &response.headers) {
            Appetite::Whole(most) if !fits(most) => {}
            Appetite::Whole(most) | Appetite::Start(most) => {
                let body = timeout_at(deadline, response.read(incoming, most));
                body.await.map_err(|_| Failure::slowness(timeout))??;
                response.unpack(most)?;
            }
            Appetite::Nothing if fits(DRAIN_BYTES) => {
                let deadline = deadline.min(Instant::now() + DRAIN_TIME);
                // The status is the answer, whatever becomes of the body.
                let _ = timeout_at(deadline, response.read(incoming, DRAIN_BYTES)).await;
            }
            Appetite::Nothing => {}
        }
        Ok(response)
    }

    /// The user's headers go where a seed is, and follow it to https but never back.
    fn own_headers(&self, to: UrlParts<'_>) -> HeaderMap {
        let is_seed = |origin: &str| self.seed_origins.contains(origin);
        let trusted = is_seed(to.origin) || is_seed(&to.origin.replacen("https:", "http:", 1));
        let headers = self.connection.headers.iter().filter(|_| trusted);
        headers.map(|header| (header.name.clone(), header.value.clone())).collect()
    }
}

impl Response {
    async fn read(&mut self, mut incoming: reqwest::Response, most: usize) -> reqwest::Result<()> {
        self.body.reserve(incoming.content_length().map_or(0, |length| length.min(1 << 20) as usize));
        while let Some(chunk) = incoming.chunk().await? {
            let room = most - self.body.len();
            self.body.extend_from_slice(&chunk[..chunk.len().min(room)]);
            if chunk.len() > room {
                return Ok(());
            }
        }
        self.truncated = false;
        Ok(())
    }

    /// reqwest undoes only a single coding in its usual spelling, and takes that out of the headers.
    fn unpack(&mut self, most: usize) -> Result<(), Failure> {
        let Some(codings) = self.header(header::CONTENT_ENCODING) else { return Ok(()) };
        if let Some(unknown) = coding::unknown(&codings) {
            return Err(Failure::new(
                Cause::BadAnswer,
                format!("its content encoding, {unknown}, is unknown"),
            ));
        }
        self.body = coding::unpack(std::mem::take(&mut self.body), &codings, most)
            .map_err(|cause| Failure::new(Cause::BadAnswer, cause))?;
        self.truncated |= self.body.len() > most;
        self.body.truncate(most);
        self.headers.remove(header::CONTENT_ENCODING);
        Ok(())
    }

    pub(super) fn header(&self, name: HeaderName) -> Option<String> {
        self.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).trim().to_owned())
    }

    pub(super) fn is_redirect(&self) -> bool {
        self.status.is_redirection() && self.status != StatusCode::NOT_MODIFIED
    }

    /// Where a redirect leads, or why it leads nowhere.
    pub(super) fn location(&self, from: &str) -> Result<Url, String> {
        let location = self.headers.get(header::LOCATION).ok_or("it redirects, but names no location")?;
        // A path in a legacy encoding must be asked for in the same bytes.
        let location: Cow<'_, str> = match str::from_utf8(location.as_bytes()) {
            Ok(text) => text.into(),
            Err(_) => percent_encode(location.as_bytes(), CONTROLS).into(),
        };
        crate::ingest::address::resolve(Url::parse(from).ok().as_ref(), &location)
            .map_err(|cause| format!("it redirects to a bad location: {cause}"))
    }

    /// How long the server asks to be left alone. A date is read against its own clock, if it tells it.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        const YEAR: f64 = 365.0 * 86_400.0;
        let value = self.header(header::RETRY_AFTER)?;
        if let Ok(seconds) = value.parse::<f64>() {
            return Duration::try_from_secs_f64(seconds.clamp(0.0, YEAR)).ok();
        }
        let date = |text: &str| httpdate::parse_http_date(text).ok();
        let now = self.header(header::DATE).as_deref().and_then(date).unwrap_or_else(SystemTime::now);
        date(&value)?.duration_since(now).ok()
    }

    /// As in "404 Not Found".
    pub(super) fn status_line(&self) -> String {
        let reason = self.status.canonical_reason().unwrap_or_default();
        format!("HTTP {} {reason}", self.status.as_u16()).trim_end().to_owned()
    }
}
