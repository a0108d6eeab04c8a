//! Charsets, line ends and compression.

use std::io::Read;

use encoding_rs::{Encoding, KOI8_R, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

use super::{file_of, gzip, public_data, reader};
use crate::ingest::charset::{self, Hints};
use crate::ingest::textfile::{self, Doubt};

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn html5libs_cases_pass() {
    let Some(folder) = public_data("encoding") else { return };
    let mut count = 0;
    let shape = regex::bytes::Regex::new(r"(?s-u)#data\n(.*?)\n#encoding\n(\S+)").unwrap();
    for name in ["tests1.dat", "tests2.dat", "test-yahoo-jp.dat"] {
        let cases = std::fs::read(folder.join(name)).unwrap();
        for (_, [page, label]) in shape.captures_iter(&cases).map(|case| case.extract()) {
            // The cases expect windows-1252 where a browser would otherwise guess.
            let found = Hints::default()
                .encoding_of(page)
                .or_else(|| charset::declared(page))
                .unwrap_or(WINDOWS_1252);
            assert_eq!(Some(found), Encoding::for_label(label), "{}", String::from_utf8_lossy(page));
            count += 1;
        }
    }
    assert!(count > 80);
    let big5 = std::fs::read(folder.join("test_big5.txt")).unwrap();
    assert_eq!(charset::guess(&big5), encoding_rs::BIG5);
}

#[test]
fn each_source_of_a_charset_yields_to_the_one_before() {
    let decodes = |page: &[&[u8]], forced, content_type| {
        charset::decode_html(page.concat(), Hints { forced, content_type }).ends_with("привет мир")
    };
    let (utf8, koi8, cp1251) =
        ("привет мир".as_bytes(), KOI8_R.encode("привет мир").0, WINDOWS_1251.encode("привет мир").0);
    let (meta, header) = (b"<meta charset=windows-1251>", Some("text/html; Charset=\"koi8-r\""));
    assert!(decodes(&[b"\xEF\xBB\xBF", meta, utf8], Some(KOI8_R), header));
    assert!(decodes(&[meta, utf8], Some(encoding_rs::UTF_8), header));
    assert!(decodes(&[meta, &koi8], None, header));
    assert!(decodes(&[meta, &cp1251], None, Some("text/html; charset=nonsense")));
    assert!(decodes(&[b"<?xml version='1.0' encoding='koi8-r'?>", &koi8], None, None));
    assert!(decodes(&[utf8], None, None));
    assert!(decodes(&[&cp1251], None, None));
}

#[test]
fn a_text_reads_the_same_however_it_was_saved() {
    let text = "rød grød med fløde\n\npå en tallerken\n";
    let (crlf, marked) = (text.replace('\n', "\r\n"), format!("\u{FEFF}{text}"));
    let saved = [
        marked.clone().into_bytes(),
        format!("{crlf}\x1A").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&crlf, u16::to_le_bytes),
        WINDOWS_1252.encode(text).0.into_owned(),
    ];
    for bytes in saved {
        assert_eq!(textfile::read(file_of(&bytes).path()).unwrap(), text, "{bytes:?}");
        assert_eq!(textfile::read(file_of(gzip(&bytes)).path()).unwrap(), text, "{bytes:?}");
    }
}

#[test]
fn characters_and_line_ends_may_straddle_chunks() {
    for shift in 0..6 {
        let text = format!("{}{}", "x".repeat(shift), "😀\r\n".repeat(40_000));
        for bytes in [utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes), text.clone().into_bytes()] {
            assert!(reader(bytes).rest().unwrap() == text.replace('\r', ""));
        }
    }
}

#[test]
fn the_guess_waits_for_the_first_byte_that_tells() {
    let text = format!("{}東京都立図書館は、東京都が設置する公共図書館です。", "plain\n".repeat(50_000));
    let mut file = reader(SHIFT_JIS.encode(&text).0);
    assert!(file.rest().unwrap() == text);
    assert_eq!(file.doubt(), Some(Doubt::Guessed(SHIFT_JIS)));
}

#[test]
fn one_stray_byte_does_not_spoil_utf8() {
    let mut file = reader([b"\xFF ", "blåbærgrød".as_bytes()].concat());
    assert_eq!(file.rest().unwrap(), "\u{FFFD} blåbærgrød");
    assert_eq!(file.doubt(), Some(Doubt::Invalid(encoding_rs::UTF_8)));
}

#[test]
fn a_cut_gzip_file_gives_its_text_and_then_says_so() {
    let packed = gzip((0..5000).map(|number| format!("{number}\n")).collect::<String>().as_bytes());
    let mut text = Vec::new();
    let failure = reader(&packed[..packed.len() / 2]).read_to_end(&mut text).unwrap_err();
    assert!(text.starts_with(b"0\n1\n") && failure.to_string().contains("cut short"), "{failure}");
}

#[test]
fn what_is_not_text_is_named() {
    let refusal = |bytes: &[u8]| textfile::read(file_of(bytes).path()).unwrap_err().to_string();
    assert_eq!(textfile::read(file_of(b"a stray\0").path()).unwrap(), "a stray\0");
    assert!(refusal(b"PK\x03\x04 a workbook").contains("save it as CSV"));
    let mut random = fastrand::Rng::with_seed(1);
    assert!(
        refusal(&std::iter::repeat_with(|| random.u8(..)).take(500).collect::<Vec<_>>()).contains("binary")
    );
}
