//! The list of commands.

mod clustering;
mod crawling;
mod loading;
mod ranking;
mod searching;
mod teaching;
