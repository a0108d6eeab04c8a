//! Counting a word, or several in set places, in every document.

use crate::error::Result;
use crate::index::{Cursor, DocId, END, Segment, Snapshot, Zone};
use crate::text::Term;

/// Terms, each with its distance from the first.
pub(super) type Pattern<'a> = [(&'a Term, u32)];

/// How often each live document has `pattern` in `zone`, in load order and without the zeros.
pub(super) fn occurrences(snapshot: &Snapshot, zone: Zone, pattern: &Pattern) -> Result<Vec<(DocId, u32)>> {
    let mut counts = Vec::new();
    for segment in snapshot.segments() {
        let mut found = |doc, count| counts.push((segment.base() + doc, count));
        match &mut cursors(segment, zone, pattern)?[..] {
            [] => {}
            [(cursor, _)] => {
                while cursor.doc() != END {
                    found(cursor.doc(), cursor.tf());
                    cursor.advance();
                }
            }
            cursors => count_together(cursors, found),
        }
    }
    if snapshot.len() < snapshot.doc_limit().into() {
        counts.retain(|&(doc, _)| snapshot.live().contains(doc));
    }
    Ok(counts)
}

/// The rarest first, or none at all if the segment lacks one of the terms.
fn cursors<'a>(segment: &'a Segment, zone: Zone, pattern: &Pattern) -> Result<Vec<(Cursor<'a>, u32)>> {
    let mut entries = Vec::with_capacity(pattern.len());
    for &(term, offset) in pattern {
        let Some(entry) = segment.term_info(zone, term)? else { return Ok(Vec::new()) };
        entries.push((entry, offset));
    }
    entries.sort_by_key(|(entry, _)| entry.cf);
    let open = if pattern.len() > 1 { Segment::cursor_with_positions } else { Segment::cursor };
    entries.iter().map(|(entry, offset)| Ok((open(segment, entry)?, *offset))).collect()
}

fn count_together(cursors: &mut [(Cursor, u32)], mut found: impl FnMut(u32, u32)) {
    let Some(((lead, lead_offset), others)) = cursors.split_first_mut() else { return };
    let (mut candidates, mut positions) = (Vec::new(), Vec::new());
    while lead.doc() != END {
        let doc = lead.doc();
        if let Some(later) = others.iter_mut().map(|(cursor, _)| cursor.seek(doc)).find(|&at| at != doc) {
            lead.seek(later);
            continue;
        }
        lead.positions(&mut candidates);
        for (cursor, offset) in &mut *others {
            if candidates.is_empty() {
                break;
            }
            cursor.positions(&mut positions);
            let mut rest = &positions[..];
            candidates.retain(|&at| {
                let Some(wanted) = at.saturating_add(*offset).checked_sub(*lead_offset) else { return false };
                rest = &rest[rest.iter().take_while(|&&position| position < wanted).count()..];
                rest.first() == Some(&wanted)
            });
        }
        if !candidates.is_empty() {
            found(doc, candidates.len() as u32);
        }
        lead.advance();
    }
}
