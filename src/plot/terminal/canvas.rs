//! A grid of characters, in which lines are drawn with the 2 × 4 dots of Braille patterns.

use super::Piece;
use crate::plot::Ink;

const BRAILLE: u32 = 0x2800;
/// The bit of each dot in a Braille pattern, by row and column.
const DOTS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

#[derive(Clone, Copy)]
enum Cell {
    Blank,
    Dots(u8, Ink),
    Character(char, Ink),
}

pub(super) struct Canvas {
    columns: usize,
    rows: Vec<Vec<Cell>>,
}

impl Canvas {
    pub fn new(columns: usize, rows: usize) -> Self {
        Self { columns, rows: vec![vec![Cell::Blank; columns]; rows] }
    }

    /// The column and row of a place in the unit square, with y upward.
    pub fn cell(&self, place: [f64; 2]) -> [usize; 2] {
        let [x, y] = self.dot(place);
        [x as usize / 2, y as usize / 4]
    }

    fn dot(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [(x * (2 * self.columns - 1) as f64).round(), ((1.0 - y) * (4 * self.rows.len() - 1) as f64).round()]
    }

    /// Draws every dot between two places for which `inked` holds of its column and row.
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], ink: Ink, inked: impl Fn(usize, usize) -> bool) {
        let (from, to) = (self.dot(from), self.dot(to));
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).max(1.0);
        for step in 0..=steps as usize {
            let [x, y] = [0, 1]
                .map(|axis| (from[axis] + (to[axis] - from[axis]) * step as f64 / steps).round() as usize);
            let Some(cell) = self.rows.get_mut(y / 4).and_then(|row| row.get_mut(x / 2)) else { continue };
            *cell = match *cell {
                _ if !inked(x, y) => continue,
                Cell::Blank => Cell::Dots(DOTS[y % 4][x % 2], ink),
                Cell::Dots(dots, _) => Cell::Dots(dots | DOTS[y % 4][x % 2], ink),
                Cell::Character(..) => continue,
            };
        }
    }

    /// Writes a character of one column's width, unless the cell has one or lies outside.
    pub fn put(&mut self, [column, row]: [usize; 2], character: char, ink: Ink) -> bool {
        let cell = self.rows.get_mut(row).and_then(|row| row.get_mut(column));
        let free = cell.filter(|cell| !matches!(cell, Cell::Character(..)));
        free.map(|cell| *cell = Cell::Character(character, ink)).is_some()
    }

    /// The rows from the top, without trailing blanks.
    pub fn into_lines(self) -> impl Iterator<Item = Vec<Piece>> {
        self.rows.into_iter().map(|row| {
            let end = row.iter().rposition(|cell| !matches!(cell, Cell::Blank)).map_or(0, |last| last + 1);
            let mut pieces: Vec<Piece> = Vec::new();
            for &cell in &row[..end] {
                let (character, ink) = match cell {
                    Cell::Blank => (' ', Ink::Plain),
                    Cell::Dots(dots, ink) => (char::from_u32(BRAILLE + u32::from(dots)).unwrap_or(' '), ink),
                    Cell::Character(character, ink) => (character, ink),
                };
                match pieces.last_mut() {
                    Some((text, last)) if *last == ink => text.push(character),
                    _ => pieces.push((character.into(), ink)),
                }
            }
            pieces
        })
    }
}
